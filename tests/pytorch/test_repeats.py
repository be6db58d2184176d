"""An operation on sizes is passed over as a repeat only where its claim is on record."""

import sys

import pytest
import sympy
import torch
from torch.fx.experimental.sym_node import SymNode
from torch.fx.experimental.symbolic_shapes import ShapeEnv
from torch.utils._sympy.value_ranges import ValueRanges
from tvcheck.claims.trace import Trace
from tvcheck.patching import activation, repeats

N = sympy.Symbol("n", integer=True, positive=True)


def size_in(shape_env):
    return torch.SymInt(SymNode(N, shape_env, int, 5))


def results(section):
    return [claim.compiled for claim in section.claims]


@pytest.fixture
def shape_env(run):
    return ShapeEnv()


def test_repeat_is_claimed_once_in_each_section(shape_env):
    trace, size = Trace(shape_env, "dynamo"), size_in(shape_env)
    for _ in range(2):
        size * 3, size * 3
        trace.begin_section()
    assert list(map(results, trace.sections)) == [[3 * N], [3 * N], []]


def test_other_result_of_the_same_operands_is_claimed(shape_env):
    trace, size = Trace(shape_env, "dynamo"), size_in(shape_env)
    size * 3
    shape_env.var_to_range[N] = ValueRanges(5, 5)
    with shape_env.suppress_guards():
        shape_env._set_replacement(N, sympy.Integer(5), "test")
    size * 3
    assert results(trace.section) == [3 * N, 15]


def test_operation_that_was_only_probed_is_claimed_later(shape_env):
    trace, size = Trace(shape_env, "dynamo"), size_in(shape_env)
    with shape_env.suppress_guards():
        size * 3
    assert results(trace.section) == []
    size * 3
    assert results(trace.section) == [3 * N]


def test_two_traces_at_once_each_get_the_claim(shape_env):
    shape_envs = shape_env, ShapeEnv()
    traces = [Trace(each, "dynamo") for each in shape_envs]
    for each in shape_envs:
        size_in(each) * 3
    assert [results(trace.section) for trace in traces] == [[3 * N], [3 * N]]


def test_size_against_another_of_its_value_is_claimed_after_itself(shape_env):
    trace, size = Trace(shape_env, "dynamo"), size_in(shape_env)
    size.node.eq(size.node)
    assert results(trace.section) == []
    size.node.eq(size_in(shape_env).node)
    assert results(trace.section) == [sympy.true]


def test_operand_that_only_shares_a_hash_is_no_repeat(shape_env):
    trace, size = Trace(shape_env, "dynamo"), size_in(shape_env)
    bounds = [-5, -5 - sys.hash_info.modulus]
    assert len({sympy.Basic.__hash__(sympy.Integer(each)) for each in bounds}) == 1
    for each in bounds:
        size.node.gt(size.node.wrap_int(each))
    assert [claim.expr.operands[1] for claim in trace.section.claims] == bounds


def test_fault_in_remembering_reaches_neither_the_job_nor_the_record(shape_env, monkeypatch):
    monkeypatch.setattr(repeats, "remember", lambda *_: 1 / 0)
    trace, size = Trace(shape_env, "dynamo"), size_in(shape_env)
    assert [(size * 3).node.hint for _ in range(2)] == [15, 15]
    assert (results(trace.section), trace.fault) == ([3 * N], None)


def test_expression_that_keeps_no_hash_is_claimed(shape_env):
    class Forgetful(sympy.Symbol):
        __slots__ = ()
        _mhash = property(fset=lambda *_: None)

        def __hash__(self):
            return hash(self.name)

    symbol = Forgetful("m", integer=True, positive=True)
    trace, size = Trace(shape_env, "dynamo"), torch.SymInt(SymNode(symbol, shape_env, int, 5))
    assert [(size * 3).node.hint for _ in range(2)] == [15, 15]
    assert (results(trace.section), trace.fault) == ([3 * symbol], None)


def test_repeats_and_constant_conditions_reach_no_handler(shape_env):
    patches = {each.hook.name.rpartition(".")[2]: each for each in activation.PATCHES}
    product, decision = patches["_mul"], patches["evaluate_expr"]
    Trace(shape_env, "dynamo")
    before = product.calls, decision.calls
    for _ in range(3):
        size_in(shape_env) * 3000
        shape_env.evaluate_expr(sympy.true)
    assert (product.calls, decision.calls) == (before[0] + 1, before[1])

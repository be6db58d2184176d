"""Ties what is recorded in a branch of `torch.cond`, or a loop's body, to whether that runs.

PyTorch takes a check in there for a fact of the whole graph, and asserts it on every path.
"""

import weakref
from collections.abc import Iterator
from typing import Any

import torch

from ..claims import scalars
from ..claims.terms import Term, apply
from ..claims.trace import RUNTIME_CHECK, Claim, Trace, lookup
from ..dump import graph_asserts
from ..patching.handlers import Steps, always, around, within

_OPERATORS = ("cond", "while_loop")


@within(lambda graph: lookup(graph.shape_env))
def within_subgraph(trace: Trace, _: Any, operator: Any) -> Steps:
    if getattr(operator, "__name__", None) not in _OPERATORS:
        return
    tracer = yield
    outer = trace.section
    trace.begin_section()
    trace.section.branch = weakref.ref(tracer.graph)
    try:
        yield
    finally:
        trace.begin_section()
        trace.section.branch, trace.section.seen = outer.branch, outer.seen


@around(always)
def around_assert_insertion(_: Any, __: Any, shape_env: Any) -> Steps:
    yield from repeating_checks(lookup(shape_env))


def repeating_checks(trace: Trace | None) -> Steps:
    if trace is not None and _checks_in_branches(trace):
        outer, trace.repeats_checks = trace.repeats_checks, True
        try:
            yield
        finally:
            trace.repeats_checks = outer


def resolve(trace: Trace, gm: Any) -> None:
    """Give each section its path, and claim that no assert of Dynamo's graph is too strict."""
    paths = dict(_paths(gm, (), trace))
    for section in trace.sections:
        if section.branch is not None and (module := _module_of(section.branch(), paths)):
            section.path = paths[module]
    if not (checks := _checks_in_branches(trace)):
        return
    passed = apply(
        "and", *(apply("or", *(apply("not", each) for each in x.path), x.expr) for x in checks)
    )
    # The later stages take these asserts for the program's checks, so they cannot tell.
    for module, path in paths.items():
        trace.begin_section()
        trace.section.path = path
        for each in graph_asserts.of_module(module, trace.stage):
            origin = each.origin._replace(stack=checks[0].origin.stack)
            trace.claim(RUNTIME_CHECK, passed, each.term, None, origin)
    trace.begin_section()


def _module_of(graph: Any, modules: dict[Any, Any]) -> Any:
    return next((module for module in modules if module.graph is graph), None)


def _checks_in_branches(trace: Trace) -> list[Claim]:
    return [
        claim._replace(path=section.path)
        for section in trace.sections
        if section.branch is not None
        for claim in section.claims
        if claim.kind == RUNTIME_CHECK
    ]


def _paths(module: Any, path: tuple[Term, ...], trace: Trace) -> Iterator[tuple[Any, Any]]:
    """Each graph within `module`, with the conditions on which it runs."""
    yield module, path
    for node in module.graph.nodes:
        operator = getattr(node.target, "__name__", None)
        conditions: dict[int, Term] = {}
        if operator == "cond":
            taken = _predicate(node.args[0], trace)
            conditions = {1: taken, 2: apply("not", taken)}
        elif operator == "while_loop":
            conditions = {1: trace.new_choice()}
        for index, argument in enumerate(node.args):
            if isinstance(argument, torch.fx.Node) and argument.op == "get_attr":
                inner = getattr(module, argument.target, None)
                if isinstance(inner, torch.fx.GraphModule):
                    more = (conditions[index],) if index in conditions else ()
                    yield from _paths(inner, path + more, trace)


def _predicate(argument: Any, trace: Trace) -> Term:
    value = scalars.example_value(argument) if isinstance(argument, torch.fx.Node) else argument
    return scalars.of_value(value) if scalars.is_plain(value) else trace.new_choice()

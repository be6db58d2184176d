"""Bisection finds faults that are planted in PyTorch."""

import itertools
import json
import linecache
import os
import sys

import planted_faults
import pytest
import torch
import tvcheck
from reproducing import tv_check, unvalidated

CULPRITS = {
    "lowering": ("inductor", "lowerings", "aten.sin.default"),
    "decomposition": ("aot_eager_decomp_partition", "decomposition", "aten.hardswish.default"),
}


@pytest.fixture(autouse=True)
def _unvalidated():
    with unvalidated():
        yield


def assert_names(fault, found):
    assert found["status"] == "found"
    assert (found["backend"], found["subsystem"], found["name"]) == CULPRITS[fault]
    file, line = found["place"].rsplit(":", 1)
    assert linecache.getline(file, int(line)).endswith(f"# {fault}\n")


@pytest.mark.parametrize("fault", CULPRITS)
def test_python_call(fault):
    variables = dict(os.environ)
    with planted_faults.planted(fault):
        found = tvcheck.bisect(planted_faults.passes, confirm=1)
    assert_names(fault, vars(found))
    assert CULPRITS[fault][2] in str(found)
    assert [name for name in os.environ if "BISECT" in name and name not in variables] == []
    assert not torch._inductor.compiler_bisector.CompilerBisector.get_backend()


@pytest.mark.full
@pytest.mark.parametrize("fault", CULPRITS)
def test_command(fault):
    job = [sys.executable, planted_faults.__file__, fault]
    done = tv_check(
        "bisect", "--json", "--confirm=1", "--", *job, env=os.environ | {"TV_CHECK": "0"}
    )
    assert done.returncode == 0, done.stderr
    assert_names(fault, json.loads(done.stdout))


def test_configuration_switch():
    def fails_with_cse():
        seen = []

        def watch(x):
            seen.append(torch._functorch.config.cse)
            return x * 3

        table = torch._inductor.decomposition.select_decomp_table()
        with pytest.MonkeyPatch.context() as patch:
            patch.setitem(table, torch.ops.aten.hardswish.default, watch)
            torch.compile(planted_faults.model)(torch.ones(3))
        assert not any(seen)

    found = tvcheck.bisect(fails_with_cse, confirm=1)
    assert (found.subsystem, found.application) == ("aot_eager_decomp_partition_cse", None)


def test_functions_with_no_culprit():
    turns = itertools.cycle([True, False])
    assert tvcheck.bisect(lambda: None).status == "always passes"
    assert tvcheck.bisect(lambda: 1 / 0).status == "always fails"
    assert tvcheck.bisect(lambda: next(turns)).status == "flaky"


def test_fault_in_dynamo():
    found = tvcheck.bisect(
        lambda: torch.compile(lambda x: x + torch.compiler.is_compiling())(torch.zeros(())) == 0,
        confirm=1,
    )
    assert (found.status, found.backend, found.subsystem) == ("found", "eager", None)

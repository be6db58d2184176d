"""Assumptions that the traced call itself breaks."""

import pytest
from running import check, dump, report

SIZE = "L['x'].size()[0]"
INPUTS = [{"source": SIZE, "symbol": "n", "hint": 19, "min": 0}, {"symbol": "u0"}]
HALVES = [("n // 2 * 2", "n")]
BREAKS = "the call that the graph was traced with breaks an assumption"


def test_it_is_dead_and_named_with_the_traced_values():
    assume = ["n > 1", {"expr": "n % 2 == 0", "reason": "TV_CHECK_ASSUME"}, "n < 10"]
    done = report(dump(HALVES, inputs=INPUTS, assume=assume))
    assert done.returncode == 1 and done.stdout.startswith("-: dead: ")
    assert done.stdout.splitlines()[1:] == [
        f"-: error: {BREAKS}",
        f"  ==> {SIZE} % 2 == 0    (TV_CHECK_ASSUME)",
        f"      is false for {SIZE} = 19",
        f"-: error: {BREAKS}",
        f"  ==> {SIZE} < 10",
        f"      is false for {SIZE} = 19",
    ]


@pytest.mark.parametrize(
    ("assumption", "expected"),
    [
        ("n % 2 == 1", "valid"),
        ("1 // (n - 19)", "dead"),
        ("math.log2(n) > 5", "dead"),
        ("u0 > 3", "valid"),
        ("u0 > n", "valid"),
        ("u0 > 3 or n > 19", "valid"),
        ("u0 > 3 and n > 19", "dead"),
        ("mystery(n)", "unknown"),
    ],
)
def test_only_the_hints_break_an_assumption(assumption, expected):
    result = check(dump(inputs=INPUTS, assume=[assumption]))
    assert (result["verdict"], BREAKS in result["report"]) == (expected, expected == "dead")


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"steps": [("mystery(n)", "n")]}, "dead"),
        ({"incomplete": ["steps"]}, "dead"),
        ({"incomplete": ["guards"], "steps": [("n == 4", "False")]}, "dead"),
        ({"steps": [("n == 4", "False")]}, "diverges"),
    ],
)
def test_only_a_divergence_takes_precedence(fields, expected):
    result = check(dump(inputs=INPUTS, assume=["n % 2 == 0"], **fields))
    assert result["verdict"] == expected and BREAKS in result["report"]


def test_the_command_line_asks_what_if_and_is_warned():
    content = dump(HALVES, inputs=INPUTS)
    result = check(content, "--assume", "x.size(0) % 2 == 0")
    (warning,) = result["warnings"]
    assert result["verdict"] == "valid" and warning in result["report"]
    assert warning.startswith(f"-: warning: {BREAKS}") and warning.endswith(f"{SIZE} = 19")
    assert check(content, "--assume", "n > 1")["warnings"] == []


def test_a_dump_cannot_pass_its_assumption_off_as_a_question():
    assume = [{"expr": "n % 2 == 0", "reason": "--assume"}]
    assert check(dump(HALVES, inputs=INPUTS, assume=assume))["verdict"] == "dead"

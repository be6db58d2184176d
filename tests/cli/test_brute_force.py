"""Whole verdicts on random small dumps, against CPython on every point of a box."""

import collections
import contextlib
import os
import random

import pytest
from generate import boxed_dump
from oracle import Oracle, UnspecifiedError
from running import algebra_alone, check_many

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::SyntaxWarning")
FIRST_SEED = int(os.environ.get("TV_SEED", "0"))
DUMPS = int(os.environ.get("TV_DUMPS", "200"))


def brute_force(oracle, points):
    """Whether any point is accepted, and the steps that diverge first; None if not all is known."""
    accepted, steps, complete = False, set(), True
    for point in points:
        try:
            if oracle.accepts(point):
                accepted = True
                steps.add(oracle.first_divergence(point))
        except UnspecifiedError:
            complete = False
    return accepted, steps - {None}, complete


def excused_everywhere(oracle, points):
    """The steps that are exempt on every point that gets to them, and wrong on some."""
    covered, excused = set(), set()
    for point in points:
        with contextlib.suppress(UnspecifiedError):
            for index, exempt, agrees in oracle.run(point) if oracle.accepts(point) else ():
                if not exempt:
                    covered.add(index)
                elif not agrees():
                    excused.add(index)
    return excused - covered


def confirmed(oracle, result):
    try:
        return oracle.confirms(result)
    except UnspecifiedError:  # too large for the oracle, which is more timid than the evaluator
        return True


@pytest.mark.parametrize(
    ("whole_language", "flags"),
    [(False, []), (True, []), (False, ["--no-algebra"]), (True, ["--no-algebra"])],
    ids=["sizes", "language", "sizes-z3", "language-z3"],
)
def test_verdicts_agree_with_brute_force(tmp_path, whole_language, flags):
    rng = random.Random(f"{FIRST_SEED} {whole_language} {flags}")
    made = [boxed_dump(rng, whole_language) for _ in range(DUMPS // (3 if flags else 1))]
    checked = check_many(tmp_path, [m[0] for m in made], "--step-timeout", "0.3", *flags)
    verdicts = collections.Counter(result["verdict"] for result in checked)
    for (content, points, closed), result in zip(made, checked, strict=True):
        oracle = Oracle(content)
        accepted, steps, complete = brute_force(oracle, points)
        shown = (content, result)
        assert result["verdict"] != "error", shown
        if result["verdict"] == "diverges":
            assert confirmed(oracle, result), shown
        # Every step that diverges somewhere is the reported one, after it, or said to be undecided.
        assert all(s >= result.get("step", 99) or s in result["undecided"] for s in steps), shown
        if result["verdict"] == "dead":
            assert not accepted, shown
        if closed and complete and result["verdict"] == "valid":
            assert accepted and not excused_everywhere(oracle, points), shown
    assert min(verdicts["valid"], verdicts["diverges"]) > len(made) / 8, verdicts
    assert verdicts["unknown"] < len(made) / (2 if flags else 5), verdicts


@pytest.mark.parametrize("whole_language", [False, True], ids=["sizes", "language"])
def test_algebra_proves_no_step_that_diverges(tmp_path, whole_language):
    rng = random.Random(f"{FIRST_SEED} algebra {whole_language}")
    made = [boxed_dump(rng, whole_language) for _ in range(DUMPS)]
    false_steps = 0
    for (content, points, _), result in zip(
        made, algebra_alone(tmp_path, [m[0] for m in made]), strict=True
    ):
        _, steps, _ = brute_force(Oracle(content), points)
        assert not any(result["proved"][step] for step in steps), (content, steps)
        false_steps += len(steps)
    assert false_steps > len(made) / 8

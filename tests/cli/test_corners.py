"""`tv-check corners` gives accepted inputs, and both sides of what the graph turns on."""

import json

import pytest
from running import INDUCTOR_MODELS, dump, load, run

N, M = "x.size()[0]", "x.size()[1]"
ROW, COLUMN = "x.stride()[0]", "x.stride()[1]"
DENSE = [f"{ROW} == {M}", f"{COLUMN} == 1", f"2 <= {N}", f"2 <= {M}"]


def matrix(steps=(), guards=DENSE, hints=(12, 12, 12, 1), **fields):
    names = zip((N, M, ROW, COLUMN), ("n", "m", "r", "c"), hints, strict=True)
    inputs = [{"source": x, "symbol": y, "hint": hint, "min": 0} for x, y, hint in names]
    return dump([(each, each) for each in steps], guards, inputs, **fields)


def corners(content, *options):
    done = run("corners", *options, "-", input=json.dumps(content))
    assert done.returncode == 0, done.stderr
    return [json.loads(line)["model"] for line in done.stdout.splitlines()]


def test_the_least_sizes_come_first_and_strides_follow():
    found = corners(matrix())
    assert found[0] == {N: 2, M: 2, ROW: 2, COLUMN: 1}
    assert all(each[ROW] == each[M] >= 2 and each[N] >= 2 for each in found)
    assert {(x[N] > x[M]) - (x[N] < x[M]) for x in found} >= {-1, 1}
    assert any(each[M] > 16 and each[M] % 16 for each in found)
    assert found == corners(matrix()) and len(corners(matrix(), "--most", "3")) == 3


def test_both_sides_of_a_choice_and_each_remainder():
    found = corners(matrix(["max(n, 1000)", "m // 5"]))
    assert {(x[N] > 1000) - (x[N] < 1000) for x in found} == {-1, 0, 1}
    assert {each[M] % 5 for each in found} | {12 % 5} == {0, 1, 2, 3, 4}


def test_guards_assumptions_and_dropped_guards_hold():
    content = matrix(guards=[*DENSE, "n % 4 == 0"], assume=["m <= 20"], dropped_guards=["m >= 7"])
    found = corners(content)
    assert len({each[N] for each in found}) > 2
    assert all(each[N] % 4 == 0 and 7 <= each[M] <= 20 for each in found)


def test_a_free_stride_moves_and_never_folds_the_tensor():
    found = corners(matrix(guards=DENSE[1:], hints=(12, 10, 16, 1)))
    assert all(each[ROW] >= each[M] for each in found)
    assert {each[ROW] == each[M] for each in found} == {True, False}
    assert max(each[M] for each in found) > 16


def test_a_size_that_is_a_multiple_moves_with_its_root():
    inputs = [{"source": N, "hint": 245}, {"symbol": "k", "hint": 5}]
    found = corners(dump(guards=["k >= 2"], inputs=inputs, assume=[f"{N} == 49 * k"]))
    assert found[0] == {N: 98} and len(found) > 3 and all(each[N] % 49 == 0 for each in found)


def test_a_static_graph_has_none():
    assert corners(matrix(guards=[*DENSE, "n == 12", "m == 12"])) == []


def test_smaller_inputs_ascend():
    found = corners(matrix(hints=(40, 23, 23, 1)), "--smaller")
    areas = [each[N] * each[M] for each in found]
    assert areas[0] == 4 and max(areas) < 40 * 23 and any(each[M] == 23 for each in found)


@pytest.mark.parametrize("path", sorted(INDUCTOR_MODELS.iterdir()), ids=lambda path: path.name)
def test_the_guards_of_real_models_accept_them(path):
    content = load(path)
    found = corners(content)
    for model in found:
        inputs = [
            x | {"hint": model[x["source"]]} if x.get("source") in model else x
            for x in content["inputs"]
        ]
        done = run("--json", "-", input=json.dumps(content | {"inputs": inputs, "steps": []}))
        assert json.loads(done.stdout)["verdict"] == "valid"
    assert found or not any("<=" in str(each) for each in content["guards"])


def test_a_broken_dump_is_refused():
    done = run("corners", "-", input="{")
    assert (done.returncode, done.stdout) == (2, "") and done.stderr

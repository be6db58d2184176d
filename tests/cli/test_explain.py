"""`tv-check explain`, on a recorded run and on written dumps."""

import json
import shutil

import pytest
from running import ROOT, load, run
from runs import RECORDED, X0, Y0, answer, graph, size, step, words, write_run

STORED = ROOT / "tests" / "dumps" / "formats" / "compile-1.json"


def causes(folder):
    status, explained = answer("explain", folder)
    assert status == 0
    return explained["functions"][0]["causes"]


def only_guard(folder):
    ((guard,),) = [call["guards"] for cause in causes(folder) for call in cause["calls"]]
    return guard


def test_a_recorded_run_is_ranked_by_the_time_lost():
    _, explained = answer("explain", RECORDED)
    found = [
        (function["function"], cause["cause"], cause["recompiles"])
        for function in explained["functions"]
        for cause in function["causes"]
    ]
    assert found == [
        ("running_sum", "fixed_by_operation", 2),
        ("project", "duck_sizing", 1),
        ("project", "zero_one", 1),
        ("attend", "static_size", 1),
    ]
    recompiles = [load(path)["compile"] for path in RECORDED.iterdir()]
    lost = sum(each["seconds"] for each in recompiles if "lookups" in each)
    assert explained["seconds"] == pytest.approx(lost, abs=1e-3)
    text = words("explain", RECORDED)
    assert "recompiles.py:17: for i in range(1, x.size(0)):" in text
    assert f"==> {X0} == 4 but {X0} is 6, traced with 4" in text
    assert "not recorded" not in text


def test_a_folder_of_runs_keeps_them_apart(tmp_path):
    for name in ("a", "b"):
        write_run(tmp_path / name, graph(["n == 4"], 4))
    shutil.copytree(RECORDED, tmp_path / "c")
    _, explained = answer("explain", tmp_path)
    assert (explained["graphs"], explained["recompiles"]) == (11, 5)
    assert answer("explain", RECORDED, RECORDED)[1]["recompiles"] == 5


def test_the_stored_format_is_read_whole():
    flag, limit = causes(STORED)
    assert (flag["cause"], flag["seconds"], flag["origin"]["line"]) == ("not_about_shapes", 1.5, 4)
    assert flag["calls"][0]["guards"][0]["values"] == {"L['mode']": "'eval'"}
    assert limit["cause"] == "recompile_limit"
    assert limit["calls"][0]["guards"][0]["guard"] == "L['n'] == 3"


def test_what_is_not_recorded_is_said(tmp_path):
    write_run(tmp_path, graph(["n <= 15"], 4), graph(["n >= 16"], 20), graph([], 30))
    text = words("explain", tmp_path)
    assert "Compile times are not recorded" in text
    assert "The failed lookups of 2 recompiles are not recorded" in text
    assert [(each["cause"], each["seconds"]) for each in causes(tmp_path)] == [
        ("size_guard", None),
        ("unrecorded", None),
    ]


BRANCHES = [step("n < 100", "True", 2), step("n % 4 == 0", "True", 3), step("n < 17", "True", 4)]


@pytest.mark.parametrize(
    ("called", "expected"),
    [
        (200, {f"{X0} <= 16": ("user_branch", 4)}),
        (7, {f"{X0} % 4 == 0": ("user_branch", 3)}),
        (1, {f"{X0} % 4 == 0": ("user_branch", 3), f"2 <= {X0}": ("zero_one", None)}),
    ],
)
def test_each_guard_gets_the_line_that_needs_it(tmp_path, called, expected):
    first = graph(["2 <= n and n <= 16", "n % 4 == 0"], 8, BRANCHES)
    ((call,),) = [each["calls"] for each in causes(write_run(tmp_path, first, graph([], called)))]
    found = {g["guard"]: (g["cause"], g["origin"] and g["origin"]["line"]) for g in call["guards"]}
    assert found == expected


@pytest.mark.parametrize(
    ("origin", "cause"),
    [
        (step("n", "8", 5), "fixed_by_operation"),
        (step("n == 8", "True", 5), "user_branch"),
        (step("n == 8", "True", 5, given=[]), "fixed_by_operation"),
    ],
)
def test_what_fixes_a_size(tmp_path, origin, cause):
    guard = only_guard(write_run(tmp_path, graph(["n == 8"], 8, [origin]), graph([], 9)))
    assert (guard["cause"], guard["origin"]["line"]) == (cause, 5)


def test_a_stride_that_follows_its_size_is_no_cause(tmp_path):
    def static(columns, stride):
        names = {"L['x'].size()[1]": columns, "L['x'].stride()[0]": stride, X0: 2}
        inputs = [size(*each) for each in names.items()]
        return graph([f"{name} == {value}" for name, value in names.items()], inputs)

    assert only_guard(write_run(tmp_path, static(3, 3), static(5, 5)))["cause"] == "static_size"
    assert only_guard(write_run(tmp_path, static(3, 3), static(3, 8)))["cause"] == "layout"


LOOP = step("(4 * (i // 4) + 3) < n", "True", 2, given=["0 <= i < n"])


@pytest.mark.parametrize(
    ("guard", "steps", "called", "weaker", "accepts"),
    [
        ("n % 8 == 0", [("n // 2 * 2", "n")], 18, f"{X0} % 2 == 0", True),
        ("n % 8 == 0", [("n // 2 * 2", "n")], 19, f"{X0} % 2 == 0", False),
        ("n == 16", [("n > 5", "True"), ("n > 2", "True")], 9, f"{X0} > 5", True),
        ("n <= 20", [("n < 1000", "True")], 500, f"{X0} < 1000", True),
        ("n <= 20", [("n + n", "2 * n")], 500, "True", True),
        ("n % 16 == 0", [LOOP], 20, f"{X0} % 4 == 0", True),
    ],
)
def test_a_weaker_guard_is_proved_to_do(tmp_path, guard, steps, called, weaker, accepts):
    inputs = [size(X0, 16, "n"), {"symbol": "i"}]
    folder = write_run(tmp_path / "run", graph([guard], inputs, steps), graph([], called))
    expected = {"guard": weaker, "shown_by": "proof", "accepts_call": accepts}
    assert only_guard(folder)["weaker"] == expected
    assert "stronger than" in words("explain", folder)
    assert run(write_run(tmp_path / "weak", graph([weaker], inputs, steps))).returncode == 0


@pytest.mark.parametrize(
    "first",
    [
        graph(["n <= 20"], 16, [("n < 21", "True")]),
        graph(["n <= 20"], 16, [("n + n", "2 * n")], incomplete=["steps"]),
        graph(["n <= 20"], 16, [("n + n", "2 * n")], skipped=[{"reason": "ragged", "count": 1}]),
        graph(
            ["n <= 20"],
            [size(X0, 16, "n"), {"symbol": "i"}],
            [step("i < 20", "True", 2, given=["0 <= i < n"])],
        ),
        graph(["n <= 20", "m == n"], [size(X0, 16, "n"), size(Y0, 16, "m")], [("m < 21", "True")]),
        # It diverges at a step that the guard has no bearing on.
        graph(
            ["n <= 20"], [size(X0, 16, "n"), size(Y0, 16, "m")], [("n + n", "2 * n"), ("m", "16")]
        ),
        # Without the guard, the program would raise and the graph would not.
        graph(["n != 21"], 16, [("0 // (n - 21)", "0")]),
    ],
)
def test_no_weaker_guard_is_offered_without_a_proof(tmp_path, first):
    second = graph([], [size(X0, 21, "n"), size(Y0, 21, "m")])
    assert only_guard(write_run(tmp_path, first, second))["weaker"] is None


def test_brief_names_only_what_is_avoidable(tmp_path):
    needed = write_run(tmp_path / "a", graph(["n < 17"], 8, BRANCHES[2:]), graph([], 20))
    assert run("explain", "--brief", needed).stdout == ""
    folder = write_run(tmp_path / "it's here", graph(["n == 8"], 8), graph([], 20))
    lines = run("explain", "--brief", folder).stdout.splitlines()
    assert lines[0] == "tv-check: 1 avoidable recompile:"
    assert lines[-1].endswith(f"tv-check explain '{tmp_path}/it'\\''s here'")


def test_control_characters_do_not_reach_the_terminal(tmp_path):
    dumps = [graph([f"n == {n}"], n, name="f\x1b[2J\n") for n in (4, 5)]
    write_run(tmp_path, *dumps)
    for arguments in (["explain"], ["cover", "--range", "n=1..9"], ["diff", tmp_path]):
        text = run(*arguments, tmp_path).stdout
        assert "f\\x1b[2J\\x0a" in text and "\x1b" not in text


@pytest.mark.parametrize(
    ("field", "message"),
    [
        ([], "compile: expected an object"),
        ({"version": 2}, "compile.version: this tv-check reads up to 1"),
        ({"seconds": "long"}, "compile.seconds: expected a number of seconds"),
        ({"lookups": [{}]}, "compile.lookups[0].graph: this field is required"),
        ({"call": [{"source": "n", "value": "x"}]}, "compile.call[0].value: expected a number"),
        ({"constants": [{"source": "k", "value": 0.5}]}, "compile.constants: k is an int"),
    ],
)
def test_a_broken_field_is_named_and_the_other_dumps_are_explained(tmp_path, field, message):
    write_run(tmp_path, graph(["n == 4"], 4), graph([], 5), graph([], 6, compile=field))
    done = run("explain", "--json", tmp_path)
    assert done.returncode == 2 and f"2.json: {message}" in done.stderr
    assert json.loads(done.stdout)["recompiles"] == 1


def test_no_dumps_is_an_error(tmp_path):
    assert run("explain").returncode == 2
    done = run("explain", tmp_path)
    assert (done.returncode, done.stdout) == (2, "") and "no dumps" in done.stderr

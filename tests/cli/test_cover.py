"""`tv-check cover`, on written dumps and against evaluating the guards in Python."""

import itertools
import random

import pytest
from running import MODELS, load, run
from runs import RECORDED, X0, X1, Y0, answer, graph, size, step, words, write_run

FAR = 10**15


def cover(folder, *ranges, options=()):
    status, result = answer("cover", folder, *(f"--range={each}" for each in ranges), *options)
    assert result["verdict"] == {0: "covered", 1: "misses", 3: "undecided"}[status]
    return status, result["functions"][0]["cases"]


def segments(case, source=X0):
    found = (each for gap in case["misses"] for each in gap["sizes"][source])
    return [(each["from"], each["to"], each["modulus"], each["residues"]) for each in found]


def of_guards(folder, *guard_lists):
    return write_run(folder, *(graph(guards, 8) for guards in guard_lists))


@pytest.mark.parametrize("high", [8192, FAR])
def test_graphs_that_share_a_range_cover_it(tmp_path, high):
    of_guards(tmp_path, ["n == 1"], ["2 <= n", "n % 3 == 0"], ["2 <= n", "n % 3 != 0"])
    assert cover(tmp_path, f"{X0}=1..{high}")[0] == 0
    status, (case,) = cover(tmp_path, f"{X0}=0..{high}")
    assert (status, segments(case)) == (1, [(0, 0, 1, [0])])


@pytest.mark.parametrize("high", [8192, FAR])
@pytest.mark.parametrize(
    ("guards", "expected", "shown"),
    [
        (["n % 2 == 0"], lambda end: [(1, end - 1, 2, [1])], f"where {X0} % 2 == 1"),
        (["n % 8 == 0"], lambda end: [(1, end - 1, 8, [*range(1, 8)])], "% 8 != 0"),
        (["n % 8 < 5"], lambda end: [(5, end - 1, 8, [5, 6, 7])], "% 8 is in {5..7}"),
        (["2 <= n <= 4096"], lambda end: [(1, 1, 1, [0]), (4097, end, 1, [0])], "= 4097.."),
        (["n != 7777"], lambda end: [(7777, 7777, 1, [0])], "= 7777 "),
    ],
)
def test_misses_are_ranges_or_residues(tmp_path, guards, expected, shown, high):
    status, (case,) = cover(of_guards(tmp_path, guards), f"x.size(0)=1..{high}")
    assert (status, segments(case), case["complete"]) == (1, expected(high), True)
    assert shown in words("cover", tmp_path, f"--range=x.size(0)=1..{high}")


def test_one_miss_far_out_is_found(tmp_path):
    of_guards(tmp_path, ["n < 123456789012"], ["n > 123456789012"])
    assert segments(cover(tmp_path, "n=0..")[1][0]) == [(123456789012, 123456789012, 1, [0])]


def test_the_nearest_graph_s_guard_and_line_come_first(tmp_path):
    short = graph(["2 <= n <= 15"], 4, [step("n < 16", "True", 7)])
    write_run(tmp_path, short, graph(["n == 40"], 40), graph(["n >= 100"], 128))
    _, (case,) = cover(tmp_path, "n=16..30")
    first = case["misses"][0]["guards"][0]
    assert (first["graph"], first["guard"], first["origin"]["line"]) == ("0/0", f"{X0} <= 15", 7)


def random_guard(rng, names):
    a, b, k = rng.choice(names), rng.choice(names), rng.randint(2, 30)
    forms = [f"{a} <= {k}", f"{a} > {k}", f"{a} % {k % 5 + 2} == 0", f"{a} != {k}", f"{a} == {k}"]
    forms += [f"{a} * {b} < {k * k}", f"{a} == {b}", f"{k} // ({a} - 3) < 2", f"{a} // 4 % 2"]
    return rng.choice(forms)


def holds(condition, values):
    for source, name in ((X0, "n"), (Y0, "m")):
        condition = condition.replace(source, name)
    try:
        return bool(eval(condition, dict(values)))
    except ZeroDivisionError:
        return False


def is_listed(gap, point):
    def has(name, source):
        return any(
            s["from"] <= point[name] <= s["to"] and point[name] % s["modulus"] in s["residues"]
            for s in gap["sizes"][source]
        )

    within = all(has(name, source) for name, source in zip(point, (X0, Y0), strict=False))
    return within and not any(holds(each, point) for each in gap["unless"])


@pytest.mark.parametrize("seed", range(30))
def test_the_listed_misses_are_those_of_evaluation(tmp_path, seed):
    rng = random.Random(seed)
    names = ["n", "m"][: 1 + seed % 2]
    high = FAR if seed % 6 < 2 else 45  # the solver, or every point
    lists = [[random_guard(rng, names) for _ in range(rng.randint(1, 3))] for _ in range(3)]
    inputs = [size(X0, 8, "n"), size(Y0, 8, "m")]
    write_run(tmp_path, *(graph(guards, inputs) for guards in lists))
    status, (case,) = cover(tmp_path, *(f"{name}=0..{high}" for name in names))
    tried = [*range(46), *([70001, 10**9, FAR - 1, FAR] if high == FAR else [])]
    for values in itertools.product(tried, repeat=len(names)):
        point = dict(zip(names, values, strict=True))
        misses = not any(all(holds(each, point) for each in guards) for guards in lists)
        listed = any(is_listed(gap, point) for gap in case["misses"])
        assert listed == misses or (misses and not case["complete"]), (lists, point)
    assert status == bool(case["misses"]) and (case["complete"] or high == FAR)
    firsts = [tuple(gap["first"].values()) for gap in case["misses"]]
    assert firsts == sorted(firsts)


def matrix(rows, columns, guards):
    values = {X0: rows, X1: columns, "L['x'].stride()[0]": columns, "L['x'].stride()[1]": 1}
    return graph(guards, [size(*each) for each in values.items()])


def test_inputs_without_a_range_keep_their_value_or_relation(tmp_path):
    write_run(tmp_path, matrix(4, 6, [f"{X0} == 4", f"L['x'].stride()[0] == {X1}"]))
    status, (case,) = cover(tmp_path, "x.shape[-1]=1..8192")
    assert (status, case["kept"][X0], case["related"]) == (0, 4, {"L['x'].stride()[0]": X1})
    text = words("cover", tmp_path, "--range", "x.shape[1]=1..8192")
    assert f"keep their traced value: `{X0} = 4`" in text
    assert f"relation to the others: `L['x'].stride()[0] = {X1}`" in text


def test_every_traced_value_of_an_input_without_a_range_is_tried(tmp_path):
    write_run(tmp_path, matrix(4, 6, [f"{X0} == 4", f"{X1} == 6"]), matrix(5, 7, [f"{X1} == 7"]))
    status, cases = cover(tmp_path, "x.size(0)=2..9")
    assert status == 1
    assert [(each["kept"][X1], each["verdict"]) for each in cases] == [
        (7, "covered"),
        (6, "misses"),
    ]


def test_sizes_that_changed_together_stay_together(tmp_path):
    def pair(n, guards):
        return graph(guards, [size(X0, n, "n"), size(Y0, n, "m")])

    write_run(tmp_path, pair(4, ["n == 4", "m == 4"]), pair(6, ["n >= 2", "m <= 50"]))
    _, (case,) = cover(tmp_path, "n=2..60")
    assert (case["related"], segments(case)) == ({Y0: X0}, [(51, 60, 1, [0])])


def test_assumptions_narrow_the_ranges_and_tie_inputs(tmp_path):
    write_run(tmp_path, graph(["n % 8 == 0", "m < 100"], [size(X0, 8, "n"), size(Y0, 3, "m")]))
    eights = ["--assume", "x.size(0) % 16 == 0"]
    assert cover(tmp_path, "n=1..")[0] == 1
    assert cover(tmp_path, "n=1..", options=eights)[0] == 0
    _, (case,) = cover(tmp_path, "n=1..160", options=[*eights, "--assume", "y.size(0) == 2 * n"])
    assert segments(case) == [(64, 160, 16, [0])]
    done = run("cover", tmp_path, "--range", "n=1..9", *eights)
    assert done.returncode == 2 and "no input meets the assumptions" in done.stdout


@pytest.mark.parametrize("guard", ["mystery(n) > 0", "math.log2(n) < 30.5"])
def test_a_guard_that_cannot_be_evaluated_is_undecided(tmp_path, guard):
    assert cover(of_guards(tmp_path, [guard]), "n=2..100")[0] == 3
    assert "cannot be evaluated exactly" in words("cover", tmp_path, "--range", "n=2..100")
    status, (case,) = cover(of_guards(tmp_path, [guard, "n != 50"]), "n=2..100")
    assert (status, segments(case), case["complete"]) == (1, [(50, 50, 1, [0])], False)


def test_many_single_misses_are_all_listed(tmp_path):
    misses = sorted(random.Random(0).sample(range(100, 100000), 300))
    status, (case,) = cover(of_guards(tmp_path, [f"n != {k}" for k in misses]), "n=1..100000")
    assert (status, [each[0] for each in segments(case)], case["complete"]) == (1, misses, True)


def test_running_out_of_time_is_undecided(tmp_path):
    inputs = [size(X0, 2, "a"), size(X1, 2, "b"), size(Y0, 2, "c")]
    write_run(tmp_path, graph(["a**3 + b**3 != c**3"], inputs))
    done = run("cover", tmp_path, *(f"--range={n}=1..1000000" for n in "abc"), "--timeout", "0.3")
    assert done.returncode == 3 and "undecided" in done.stdout


@pytest.mark.parametrize("seconds", ["0.02", "0.1", "0.3"])
def test_misses_that_were_found_before_time_ran_out_are_right(tmp_path, seconds):
    missing = range(1000, 100_000, 33)
    of_guards(tmp_path, [f"n != {each}" for each in missing])
    status, result = answer("cover", tmp_path, "--range=n=1..100000", "--timeout", seconds)
    assert status in (1, 3)
    for case in result["functions"][0]["cases"]:
        listed = {
            n
            for low, high, modulus, residues in segments(case)
            for n in range(low, high + 1)
            if n % modulus in residues
        }
        assert listed == set(missing) if case["complete"] else listed <= set(missing)


def test_a_graph_without_guards_built_covers_nothing(tmp_path):
    write_run(tmp_path, graph([], 8, incomplete=["guards"]))
    assert segments(cover(tmp_path, "n=1..9")[1][0]) == [(1, 9, 1, [0])]


def test_an_input_with_no_traced_value_takes_any(tmp_path):
    write_run(tmp_path, graph(["n + m > 0"], [size(X0, 8, "n"), {"source": Y0, "symbol": "m"}]))
    assert cover(tmp_path, "n=1..9")[0] == 1
    assert cover(tmp_path, "n=1..9", options=["--assume", "m >= 0"])[0] == 0


def test_graphs_for_other_settings_are_not_pooled(tmp_path):
    def moded(guard, mode):
        return graph([guard], 8, compile={"settings": [{"source": "L['mode']", "value": mode}]})

    assert cover(write_run(tmp_path, moded("n < 9", "1"), moded("n >= 9", "1")), "n=1..99")[0] == 0
    assert cover(write_run(tmp_path, moded("n < 9", "1"), moded("n >= 9", "2")), "n=1..99")[0] == 1


def test_a_recorded_run():
    _, (case,) = cover(RECORDED, "scores.size(0)=1..8192")
    assert segments(case, "L['scores'].size()[0]") == [(1, 8191, 8, [*range(1, 8)]), (8, 8, 1, [0])]
    _, result = answer("cover", RECORDED, "--range", "x.size(0)=3..4")
    verdicts = {each["function"]: each["verdict"] for each in result["functions"]}
    assert verdicts == {"running_sum": "covered", "project": "covered", "blocks": "misses"}
    assert [each["function"] for each in result["not_examined"]] == ["attend"]
    assert cover(RECORDED, "x.size(0)=3..4", options=["--function", "project"])[0] == 0


@pytest.mark.parametrize("model", ["bert", "llama", "resnet"])
def test_a_model_s_batch_size_is_decided(model):
    path = MODELS / f"{model}.json.gz"
    batch = next(each for each in load(path)["inputs"] if ".size()[0]" in each.get("source", ""))
    assert cover(path, f"{batch['source']}={batch['hint']}")[0] == 0
    status, (case,) = cover(path, f"{batch['source']}=1..1000000")
    assert (status, case["misses"][0]["first"][batch["source"]]) == (1, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give at least one --range"),
        (["--range", "n"], "expected NAME=LOW..HIGH"),
        (["--range", "n=1..x"], "expected NAME=LOW..HIGH"),
        (["--range", "n=1..99999999999999999999"], "whole numbers up to 2^61"),
        (["--range", "n=9..1"], "is empty"),
        (["--range", "z.size(0)=1..2"], f"no graph has an input 'z.size(0)'; there are {X0}"),
        (["--range", "n + 1=1..2"], "name one input"),
        (["--range", "n=1..2", "--range", "x.size(0)=3"], "is given two ranges"),
        (["--range", "n=1..2", "--assume", "z > 1"], "fits no function"),
        (["--range", "n=1..2", "--assume", "n >"], "column 4"),
        (["--range", "n=1..2", "--function", "g"], "no dump is of a function named 'g'"),
    ],
)
def test_bad_usage(tmp_path, arguments, message):
    done = run("cover", of_guards(tmp_path, []), *arguments)
    assert (done.returncode, done.stdout) == (2, "") and message in done.stderr


def test_an_unreadable_dump_gives_no_answer(tmp_path):
    (of_guards(tmp_path, []) / "9.json").write_text("{")
    done = run("cover", tmp_path, "--range", "n=1..2")
    assert (done.returncode, done.stdout) == (2, "") and "9.json" in done.stderr

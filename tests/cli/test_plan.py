"""`tv-check plan`, and what it shares with `cover`: kinds of call, and padding."""

import pytest
from running import run
from runs import RECORDED, X0, X1, Y0, answer, graph, size, step, words, write_run


def plan(folder, *ranges, options=()):
    status, result = answer("plan", folder, *(f"--range={each}" for each in ranges), *options)
    assert result["verdict"] == {0: "covered", 1: "misses", 3: "undecided"}[status]
    return result["functions"][0]


def sizes(planned):
    return [tuple(call["sizes"].values()) for call in planned["calls"]]


def test_one_small_call_for_each_missing_graph(tmp_path):
    write_run(tmp_path, graph(["2 <= n", "n <= 100", "n % 97 != 50"], 8))
    planned = plan(tmp_path, "n=1..1000000")
    assert (sizes(planned), planned["complete"]) == ([(50,), (101,), (147,), (1,)], True)
    assert "==> x.size(0) = 147" in words("plan", tmp_path, "--range=n=1..1000000")
    assert sizes(plan(tmp_path, "n=1..1000000", options=["--assume=n % 97 == 1"])) == [(195,), (1,)]


def test_nothing_to_do_is_a_proof(tmp_path):
    write_run(tmp_path, graph(["n <= 100"], 8), graph(["n > 100"], 200))
    assert plan(tmp_path, "n=0..")["calls"] == []
    assert run("plan", tmp_path, "--range=n=0..9", "--assume=n > 9").returncode == 2


def test_a_static_graph_is_followed_by_one_dynamic_call(tmp_path):
    static = graph([f"{X0} == 8", f"{X1} == 8"], [size(X0, 8), size(X1, 8)])
    assert sizes(plan(write_run(tmp_path, static), f"{X0}=2..99", f"{X1}=2..99")) == [(2, 3)]


def test_a_graph_for_each_value_gets_buckets():
    options = ["--function=running_sum"]
    planned = plan(RECORDED, "x.size(0)=2..512", options=options)
    assert (planned["obstacle"], planned["origin"]["line"]) == ("graph_per_value", 17)
    assert planned["buckets"] == {X0: [2, 8, 32, 128, 512]} and planned["calls"] == []
    assert sizes(plan(RECORDED, "x.size(0)=2..7", options=options)) == [(2,), (5,), (7,)]


def halvings(names, times):
    return [f"({name} + {2**k - 1}) // {2**k} % 2 == 0" for name in names for k in range(times)]


def test_remainders_are_summed_up_as_a_multiple(tmp_path):
    write_run(tmp_path, graph(halvings("hw", 5), [size(X0, 64, "h"), size(X1, 96, "w")]))
    ranges = "h=32..400", "w=32..400"
    planned = plan(tmp_path, *ranges)
    assert (planned["obstacle"], planned["multiples"]) == ("remainders", {X0: 32, X1: 32})

    arguments = "cover", tmp_path, *(f"--range={each}" for each in ranges)
    (case,) = answer(*arguments)[1]["functions"][0]["cases"]
    assert (case["padded"]["multiples"], case["padded"]["verdict"]) == ({X0: 32, X1: 32}, "covered")
    text = words(*arguments)
    assert "Pad `x.size(0)` and `x.size(1)` to a multiple of 32. Every such input" in text
    assert (text.count("==>"), words(*arguments, "--all").count("==>")) == (1, len(case["misses"]))


def test_padding_is_not_called_enough_where_it_is_not(tmp_path):
    write_run(tmp_path, graph(["n % 8 == 3"], 11))
    (case,) = answer("cover", tmp_path, "--range=n=1..999")[1]["functions"][0]["cases"]
    assert case["padded"]["verdict"] == "misses"
    assert "Every such input" not in words("cover", tmp_path, "--range=n=1..999")


@pytest.mark.parametrize(("limit", "obstacle"), [(4, None), (3, "recompile_limit")])
def test_the_recompile_limit(tmp_path, limit, obstacle):
    stairs = [step(f"n < {bound}", "True", bound) for bound in (10, 20, 30)]
    write_run(tmp_path, graph(["n < 10", "n < 20", "n < 30"], 4, stairs))
    assert plan(tmp_path, "n=2..99", options=[f"--limit={limit}"])["obstacle"] == obstacle


def test_a_range_is_asked_of_its_own_kind_of_call(tmp_path):
    prefill = graph(["2 <= n <= 512", f"{Y0} == 0"], [size(X0, 9, "n"), size(Y0, 0)])
    decode = graph([f"{X0} == 1", "2 <= m"], [size(X0, 1), size(Y0, 9, "m")])
    write_run(tmp_path, prefill, decode)
    assert plan(tmp_path, f"{X0}=2..512")["verdict"] == "covered"
    assert plan(tmp_path, f"{Y0}=2..512")["verdict"] == "covered"
    assert [call["like"] for call in plan(tmp_path, f"{X0}=2..513")["calls"]] == ["0/0"]
    assert "is always 1, so its range is not asked" in words("cover", tmp_path, "--range=n=2..9")


def test_a_size_that_merely_was_1_keeps_its_range(tmp_path):
    alone = graph([f"{X0} == 1", f"{Y0} == 5"], [size(X0, 1), size(Y0, 5)])
    write_run(tmp_path, alone, graph(["2 <= n", f"{Y0} == 7"], [size(X0, 3, "n"), size(Y0, 7)]))
    assert [call["like"] for call in plan(tmp_path, f"{X0}=2..9")["calls"]] == ["0/0"]

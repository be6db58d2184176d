"""`tv-check diff`, on written dumps and a recorded run."""

import pytest
from running import run
from runs import RECORDED, X0, answer, graph, size, words, write_run

SCALE, OFFSET = "L['scale'].size()[0]", "L['offset'].size()[0]"
HALF = [("n // 2 * 2", "n")]


def pairs(folder, first, second):
    status, result = answer(
        "diff", write_run(folder / "a", *first), write_run(folder / "b", *second)
    )
    assert status == (not result["identical"])
    assert result["identical"] == all(each["verdict"] == "identical" for each in result["pairs"])
    return result["pairs"]


def fingerprinted(guards, inputs, fingerprint, operations="o", **fields):
    fields = {"code": "c", "fingerprint": fingerprint, "operations": operations, **fields}
    return graph(guards, inputs, compile=fields)


def moded(mode):
    return fingerprinted([], 8, "f", settings=[{"source": "L['mode']", "value": mode}])


EVEN = graph(["n % 2 == 0", "2 <= n"], 8, HALF)
CASES = {
    "other hints": (EVEN, graph(["n % 2 == 0", "2 <= n"], 12, HALF), "identical"),
    "guards reworded": (EVEN, graph([f"{X0} > 0 and n % 2 != 1"], 8, HALF), "identical"),
    "renamed": (
        EVEN,
        graph(["k % 2 == 0", "2 <= k"], [size(X0, 8, "k")], [("k // 2 * 2", "k")]),
        "same_up_to_symbol_names",
    ),
    "renamed without sources": (
        graph(["s0 > 1"], "s0", [("s0 + s0", "2 * s0")]),
        graph(["s1 > 1"], "s1", [("s1 + s1", "2 * s1")]),
        "same_up_to_symbol_names",
    ),
    "a stronger guard": (EVEN, graph(["n % 4 == 0", "2 <= n"], 8, HALF), "other_guards"),
    "static": (EVEN, graph([f"{X0} == 8"], [size(X0, 8)]), "other_dynamic_dimensions"),
    "other steps": (EVEN, graph(["n % 2 == 0", "2 <= n"], 8, [("n % 2", "0")]), "different_graph"),
    "other constants": (fingerprinted([], 8, "f"), fingerprinted([], 8, "g"), "different_graph"),
    "other static sizes": (
        fingerprinted([f"{X0} == 4"], [size(X0, 4)], "f"),
        fingerprinted([f"{X0} == 8"], [size(X0, 8)], "g"),
        "other_guards",
    ),
    "other operations": (moded("1"), fingerprinted([], 8, "g", "p"), "different_graph"),
    "another flag": (moded("1"), moded("2"), "other_guards"),
    "another assert": (
        graph([], "n u0", asserts=["u0 <= n"]),
        graph([], "n u0", asserts=["u0 < n"]),
        "different_graph",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_the_kinds_of_difference(tmp_path, name):
    first, second, expected = CASES[name]
    assert [each["verdict"] for each in pairs(tmp_path, [first], [second])] == [expected]
    assert [each["verdict"] for each in pairs(tmp_path, [second], [first])] == [expected]


def test_only_the_guards_that_are_not_implied_are_listed(tmp_path):
    (pair,) = pairs(tmp_path, [EVEN], [CASES["a stronger guard"][1]])
    assert [(each["in"], each["guard"]) for each in pair["guards"]] == [("b", f"{X0} % 4 == 0")]


@pytest.mark.parametrize("lists_static_input", [True, False])
def test_the_over_marked_input_and_the_collision_are_named(tmp_path, lists_static_input):
    static = [size(SCALE, 4)] * lists_static_input
    cold = graph(["s98 >= 2", *[f"{SCALE} == 4"] * len(static)], [*static, size(OFFSET, 7, "s98")])
    marked = [size(SCALE, 4, "s98"), size(OFFSET, 7, "s99")]
    (pair,) = pairs(tmp_path, [cold], [graph(["s99 >= 2", "s98 == 4"], marked, [("s98", "4")])])
    assert pair["verdict"] == "same_up_to_symbol_names"
    text = words("diff", tmp_path / "a", tmp_path / "b")
    assert f"Over-marked: {SCALE} is dynamic in B" in text and "avoidable" in text
    assert f"Collision: it takes s98, which {OFFSET} would have had." in text


def test_graphs_are_paired_by_likeness_not_by_order(tmp_path):
    static, other = graph([f"{X0} == 8"], [size(X0, 8)]), graph([], 8, name="g")
    found = pairs(tmp_path, [static, EVEN], [other, EVEN])
    assert [(each["function"], each["verdict"], not each["b"]) for each in found] == [
        ("f", "unpaired", True),
        ("f", "identical", False),
        ("g", "unpaired", False),
    ]


def test_ranks_are_paired_with_their_own(tmp_path):
    for side, order in (("a", (0, 1)), ("b", (1, 0))):
        for index, rank in enumerate(order):
            own = fingerprinted([], 8, f"f{rank}", rank=rank, process=f"{side}{rank}")
            write_run(tmp_path / side / str(index), own)
    assert answer("diff", tmp_path / "a", tmp_path / "b")[0] == 0
    assert answer("diff", tmp_path / "a")[0] == 1


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2), (1, 2, 0)])
def test_ranks_are_compared_with_the_lowest_whichever_started_first(tmp_path, order):
    for index, rank in enumerate(order):
        own = fingerprinted([], 8, "odd" if rank == 1 else "f", rank=rank, process=f"p{rank}")
        write_run(tmp_path / f"{index}-rank{rank}", own)
    found = answer("diff", tmp_path)[1]["pairs"]
    assert all("-rank0/" in each["a"]["dump"] for each in found)
    assert [each["verdict"] == "identical" for each in found] == [False, True]


@pytest.mark.parametrize("sides", ["ab", "ba"])
def test_a_rank_that_one_run_lacks_is_compared_with_its_lowest(tmp_path, sides):
    for side, order in (("a", (1, 0)), ("b", (0, 1, 2))):
        for index, rank in enumerate(order):
            own = fingerprinted([], 8, "odd" if rank == 1 else "f", rank=rank, process=f"p{rank}")
            write_run(tmp_path / side / str(index), own)
    status, result = answer("diff", *(tmp_path / side for side in sides))
    assert (status, [each["verdict"] for each in result["pairs"]]) == (0, ["identical"] * 3)


def test_a_miss_with_an_identical_graph_is_put_down_to_something_else(tmp_path):
    def looked_up(key):
        return [fingerprinted([], 8, "f", caches=[{"cache": "fx_graph", "key": key, "hit": False}])]

    for key, reason in (("k", "the cache folder differs"), ("j", "a reason outside the graph")):
        pairs(tmp_path, looked_up("k"), looked_up(key))
        assert reason in words("diff", tmp_path / "a", tmp_path / "b")


def test_a_recorded_run_equals_itself():
    assert words("diff", RECORDED, RECORDED).endswith("9 graphs: 9 identical.")


def test_bad_usage(tmp_path):
    for operands in ([], [RECORDED], [RECORDED, tmp_path], [RECORDED] * 3):
        done = run("diff", *operands)
        assert (done.returncode, done.stdout) == (2, "") and done.stderr

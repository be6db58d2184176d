"""Every spelling of a name works in every place that takes names."""

import json

import pytest
from running import check, dump, report, run
from runs import answer, graph, size, write_run

IDS = "L['kwargs']['input_ids'].size()[1]"
SOURCES = [
    *(f"L['scores'].{part}()[{dim}]" for part in ("size", "stride") for dim in (0, 1)),
    "L['scores'].storage_offset()",
    *("L['kwargs']['input_ids'].size()[0]", IDS, "L['kwargs']['scores'].size()[0]"),
    *("L['args'][0]['mask'].size()[0]", "L['kwargs']['mask'].size()[1]", "L['args'][1]['k']"),
    *("L['batch']['ids'].size()[0]", "L['self'].width", "G['LIMIT']", "G['n']", "L['n']"),
    *("L['s1']", "L['gappy'].size()[1]", "len(L['xs'])", "plain.size(0)", "batch size"),
]
INPUTS = [size(source, 8, f"s{index}") for index, source in enumerate(SOURCES)]
SPELLINGS = {
    "L['scores'].size()[1]": [
        *("scores.size(1)", "scores.size()[1]", "scores.shape[1]", "scores.size( 1 )"),
        *("scores.size(-1)", "scores.size()[-1]", "scores.shape[-1]"),
        *("L['scores'].size()[1]", 'L["scores"].shape[-1]'),
    ],
    "L['scores'].size()[0]": ["scores.shape[-2]", "scores.size(0)", "s0"],
    "L['scores'].stride()[1]": ["scores.stride(1)", "scores.stride()[1]", "scores.stride(-1)"],
    "L['scores'].storage_offset()": ["scores.storage_offset()"],
    IDS: ["input_ids.size(1)", "input_ids.shape[-1]", "kwargs['input_ids'].size(1)"],
    "L['args'][0]['mask'].size()[0]": ["args[0]['mask'].size(0)"],
    "L['args'][1]['k']": ["k"],
    "L['batch']['ids'].size()[0]": ['batch["ids"].size(0)'],
    "L['self'].width": ["self.width"],
    "G['LIMIT']": ["LIMIT"],
    "L['n']": ["n"],
    "L['s1']": ["s1"],
    "len(L['xs'])": ["len(L['xs'])"],
    "plain.size(0)": ["plain.size(0)", "plain.shape[-1]"],
    "batch size": ["batch size"],
}
NAMES = [(name, source) for source, names in SPELLINGS.items() for name in names]


def needing(source, **fields):
    """Valid only if the input is taken to be below 9."""
    return dump([(f"{source} < 9", "True")], inputs=INPUTS, **fields)


def resolve(*conditions, content=None):
    done = run("resolve", "--", "-", *conditions, input=json.dumps(content or needing("s0")))
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.parametrize(("name", "source"), NAMES, ids=[name for name, _ in NAMES])
def test_a_spelling_works_everywhere(tmp_path, name, source):
    condition = f"max({name}, 2) < 9"
    result = check(needing(source), "--assume", condition)
    assert result["verdict"] == "valid" and f"max({source}, 2) < 9" in result["report"]
    spelled = {"condition": condition, "expr": f"max({source}, 2) < 9", "inputs": [source]}
    assert resolve(condition) == [spelled]
    folder = write_run(tmp_path, graph([f"{source} < 9"], INPUTS))
    ranged = ("cover", folder, "--range", f"{name}=1..20")
    assert (answer(*ranged)[0], answer(*ranged, "--assume", condition)[0]) == (1, 0)


def test_an_ambiguous_name_lists_the_candidates(tmp_path):
    folder = write_run(tmp_path, graph([], INPUTS))
    for done in (
        report(needing("s0"), "--assume", "mask.size(0) > 1"),
        run("cover", folder, "--range", "mask.size(0)=1..2"),
        run("cover", folder, "--range", "n=1..2", "--assume", "mask.size(0) > 1"),
    ):
        assert done.returncode == 2 and "mask.size(0) is ambiguous" in done.stderr
        assert "L['args'][0]['mask'] or L['kwargs']['mask']" in done.stderr
    assert "mask.size(0) is ambiguous" in resolve("mask.size(0) > 1")[0]["problem"]


@pytest.mark.parametrize(
    "name",
    [
        "y",
        "y.size(0)",
        "scores.size(2)",
        "scores.size(-3)",
        "gappy.size(-1)",
        "ids.size(0)",
        "f(n)",
    ],
)
def test_a_condition_is_ignored_where_a_name_is_missing(name):
    condition = f"s0 < 9 and {name} > 0"
    assert resolve(condition) == [{"condition": condition}]
    assert "fits no dump" in report(needing("s0"), "--assume", condition).stderr


@pytest.mark.parametrize(
    "condition",
    [
        "s0 < 9  # of any batch",
        "not(scores.size(0) >= 9)",
        "math.floor(scores.size(0)) < 0x9 < 1e3 < math.inf",
        "torch.sym_max(scores.size(0), n) < 9 if True else n",
    ],
)
def test_the_rest_of_the_language_is_left_alone(condition):
    assert check(needing("s0"), "--assume", condition)["verdict"] == "valid"


def test_a_function_that_the_dump_has_can_be_named():
    content = dump([("s0", "0")], ["s0 >= 0 or f(s0)"], INPUTS)
    (resolved,) = resolve("f(scores.size(0)) < 9", content=content)
    assert resolved["expr"] == "f(L['scores'].size()[0]) < 9"


@pytest.mark.parametrize("text", ["3 +", "absent >", "absent.size(0 > 1", "absent['a > 1", ""])
def test_what_is_no_expression_has_its_problem(text):
    fine, broken = resolve("-n < 0", text)
    assert fine["expr"] == "-L['n'] < 0"
    assert broken["problem"].startswith("column ")


@pytest.mark.parametrize("closer", ["", ")"])
def test_a_deeply_nested_assumption_is_an_error(closer):
    assert "nested more than" in resolve("abs(" * 20_000 + "n" + closer * 20_000)[0]["problem"]

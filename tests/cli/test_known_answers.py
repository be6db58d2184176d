"""The recorded cases and models, as they are and with rare faults planted in them."""

import copy
import csv
import random

import pytest
from oracle import Oracle, key_of
from running import CASES, INDUCTOR_MODELS, MODELS, PATIENT, check_many, load, results, run

with (CASES / "expected.tsv").open() as table:
    EXPECTED = list(csv.DictReader(table, delimiter="\t"))
EXIT_CODES = {"valid": 0, "diverges": 1, "dead": 1}
MODEL_FILES = sorted(MODELS.glob("*.json.gz"))


@pytest.mark.parametrize("case", EXPECTED, ids=lambda case: case["file"])
def test_case(case):
    path = CASES / case["file"]
    (result,) = results(*PATIENT, path)
    assert (result["verdict"], str(result.get("step", ""))) == (case["verdict"], case["step"])
    assert result["undecided"] == []
    assert result["verdict"] != "diverges" or Oracle(load(path)).confirms(result)
    assert run(*PATIENT, path).returncode == EXIT_CODES[case["verdict"]]


@pytest.mark.parametrize("case", EXPECTED, ids=lambda case: case["file"])
def test_z3_alone_is_never_wrong(case):
    path = CASES / case["file"]
    (result,) = results("--no-algebra", "--step-timeout", "0.2", "--timeout", "60", path)
    assert result["verdict"] in (case["verdict"], "unknown")
    if result["verdict"] == "diverges":
        assert result["step"] == int(case["step"]) and Oracle(load(path)).confirms(result)


@pytest.mark.parametrize(
    "path",
    [*MODEL_FILES, *sorted(INDUCTOR_MODELS.glob("*.json.gz"))],
    ids=lambda path: f"{path.parent.name}/{path.name}",
)
def test_model_is_proved_with_hardly_any_z3(path):
    (result,) = results(*PATIENT, "--stats", path)
    assert (result["verdict"], result["undecided"]) == ("valid", [])
    assert sum(result["stats"]["settled"].values()) == result["steps"]
    assert result["stats"]["sent_to_z3"] < result["steps"] / 100


def test_the_same_dumps_give_the_same_reports():
    assert run(*PATIENT, "-j", "1", CASES).stdout == run(*PATIENT, "-j", "4", CASES).stdout


def accepted_far_from_hints(rng, content, oracle):
    """An accepted input in which one size is far from its hint."""
    hints = {key_of(entry): entry["hint"] for entry in content["inputs"]}
    sizes = [e for e in content["inputs"] if ".size()" in e["source"] and "symbol" in e]
    equations = [guard.split(" == ") for guard in content["guards"] if guard.count(" == ") == 1]
    for _ in range(500):
        size = rng.choice(sizes)
        model = hints | {key_of(size): size["hint"] + rng.choice([1, 32]) * rng.randint(3, 40)}
        for name, value in equations:
            if name in model and ".stride()" in name:
                model[name] = oracle.value(value, oracle.scope(model))
        if oracle.accepts(model):
            return size["symbol"], model[key_of(size)]
    raise AssertionError("no accepted input was found")


@pytest.mark.parametrize(
    "path", [p for p in MODEL_FILES if "hint" in load(p)["inputs"][-1]], ids=lambda path: path.name
)
def test_planted_rare_faults_are_found(tmp_path, path):
    rng, content, planted = random.Random(path.name), load(path), []
    oracle = Oracle(content)
    for rarity in ("{} == {}", "{} * 7 % 1009 == {} * 7 % 1009", "{} // 3 == {} // 3"):
        symbol, value = accepted_far_from_hints(rng, content, oracle)
        index = rng.randrange(len(content["steps"]))
        faulty = copy.copy(content) | {"steps": list(content["steps"])}
        step = faulty["steps"][index] = dict(content["steps"][index])
        step["compiled"] = f"({step['compiled']}) + ({rarity.format(symbol, value)})"
        planted.append((faulty, index))
    checked = check_many(tmp_path, [faulty for faulty, _ in planted], *PATIENT)
    for (faulty, index), result in zip(planted, checked, strict=True):
        assert (result["verdict"], result.get("step")) == ("diverges", index), faulty["steps"][
            index
        ]
        assert Oracle(faulty).confirms(result)

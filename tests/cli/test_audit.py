"""`--audit`: Z3 confirms what the algebra concludes, and objects where that is wrong."""

import json

import pytest
from running import BUILD, MODELS, PATIENT, ROOT, check, dump, results, run
from test_rules import RULES, dump_of


def broken(content, *options):
    done = run("-", *options, program=BUILD / "tests" / "broken_algebra", input=json.dumps(content))
    return json.loads(done.stdout)


def test_the_audit_objects_to_a_broken_rule():
    content = dump([("a // b >= 0", "True")], ["a >= 0", "b < 0"], "a b")
    assert check(content)["verdict"] == "diverges"
    assert broken(content)["verdict"] == "valid"
    audited = broken(content, "audit")
    assert audited["verdict"] == "unknown" and audited["audit"]["refuted"]
    assert "the algebra drew a wrong conclusion" in audited["report"]


def test_a_contradiction_that_an_input_meets_is_reported():
    content = dump([("a + a", "2 * a")], ["a >= 1", "b < 0", "a // b < 0"], "a b")
    assert check(content)["warnings"] == []
    content["inputs"] = [{"symbol": "a", "hint": 1}, {"symbol": "b", "hint": -1}]
    result = broken(content)
    assert result["verdict"] == "valid" and "found a contradiction" in result["warnings"][0]


@pytest.mark.parametrize("name", RULES)
def test_no_rule_is_refuted(name):
    result = check(dump_of(RULES[name].true), "--audit", "--timeout", "4")
    assert (result["verdict"], result["audit"]["refuted"]) == ("valid", 0)


@pytest.mark.parametrize(
    "path", [MODELS / "gpt2.json.gz", ROOT / "tests" / "dumps" / "code" / "triton-softmax.json.gz"]
)
def test_real_graphs_are_confirmed(path):
    (result,) = results(*PATIENT, "--audit", path)
    audit = result["audit"]
    assert (result["verdict"], audit["refuted"]) == ("valid", 0)
    assert audit["confirmed"] > max(50, 50 * audit["undecided"])

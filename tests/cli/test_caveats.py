"""What a dump leaves out or takes on trust is said, kept by `reduce`, and can fail a run."""

import json
import sys

import pytest
from running import check, dump, report, run

GAP = {"what": "notes on failed compiles", "why": "no hook on secret.function"}
PREMISE = "no tensor (L['secret']) changes its shape in place"
SKIPPED = [{"reason": "text in Triton", "count": 2}]


def test_gaps_and_premises_are_said_and_leave_the_verdict():
    result = check(dump([("n", "n")], gaps=[GAP], premises=[PREMISE]))
    assert result["verdict"] == "valid"
    assert f"proved; assuming that {PREMISE}\n" in result["report"]
    assert f"not recorded: {GAP['what']} ({GAP['why']})" in result["report"]


def test_an_unchecked_graph_is_never_valid():
    result = check(dump([("n", "n")], unchecked="it came from a cache"))
    assert (result["verdict"], result["unchecked"]) == ("unknown", "it came from a cache")
    assert "the graph went unchecked: it came from a cache" in result["report"]


def test_reduce_keeps_them_and_redacts_their_words():
    content = json.dumps(dump([("n", "0")], gaps=[GAP], premises=[PREMISE], unchecked="secret"))
    reduced = json.loads(run("reduce", "-", input=content).stdout)
    assert (reduced["gaps"], reduced["premises"], reduced["unchecked"]) == (
        [GAP],
        [PREMISE],
        "secret",
    )
    redacted = run("reduce", "--redact", "-", input=content).stdout
    assert "secret" not in redacted and '"premises"' in redacted


@pytest.mark.parametrize(
    ("fields", "place"),
    [
        ({"gaps": [{"what": "x"}]}, "gaps[0].why"),
        ({"gaps": ["x"]}, "gaps[0]"),
        ({"premises": [3]}, "premises[0]"),
        ({"unchecked": True}, "unchecked"),
    ],
)
def test_a_malformed_one_is_an_error(fields, place):
    assert check(dump(**fields))["error"].startswith(f"{place}: ")


@pytest.mark.parametrize(
    ("fields", "words", "status"),
    [
        ({"skipped": SKIPPED}, "unknown,unchecked,layout", 0),
        ({"skipped": SKIPPED}, "layout, skipped", 3),
        ({}, "unknown,unchecked,skipped,layout", 0),
        ({"unchecked": "why"}, "unchecked", 3),
        ({"incomplete": ["steps"]}, "unknown", 3),
        ({"skipped": SKIPPED, "guards": ["n > 0", "n < 0"]}, "skipped", 1),
        ({}, "skiped", 2),
    ],
)
def test_fail_on(fields, words, status):
    done = report(dump([("n", "n")], **fields), "--fail-on", words)
    assert done.returncode == status
    assert ("claims were skipped in 1" in done.stderr) == (
        "skipped" in fields and "skipped" in words
    )


def test_doctor_says_what_it_lacks(tmp_path):
    absent = run("doctor", "--python", tmp_path / "absent")
    assert absent.returncode == 2 and "cannot run" in absent.stderr
    bare = run("doctor", "--python", sys.executable, env={})
    assert bare.returncode == 2 and "has no package tvcheck" in bare.stderr

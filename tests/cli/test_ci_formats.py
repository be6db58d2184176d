"""`--format github`, `junit` and `sarif`."""

import json
import re
from xml.etree import ElementTree

import pytest
from running import run
from test_accept import graph, repository, save, step  # noqa: F401

HOSTILE = 'a<b>&"c" 100%, {0} [x](y)\n::error::forged \x1b[2J \u202e'


@pytest.fixture
def mixed(repository):  # noqa: F811
    """A run with an accepted, a diverging, a valid, an unknown and a broken dump."""
    run("accept", save(graph(step(divisor=5))), "--reason", HOSTILE)
    (repository / "src").mkdir()
    source = repository / "src" / "my model,1.py"
    source.touch()
    wrong = step(function=HOSTILE)
    wrong["stack"][0]["file"] = str(source)
    wrong["stack"].append({"file": "/env/site-packages/lib.py", "line": 9, "code": HOSTILE})
    save(graph(wrong), "run/1.json")
    save(graph(("s0", "s0")), "run/2.json")
    save(graph() | {"incomplete": ["steps"]}, "run/3.json")
    save(graph(("s0 +", "s0")), "run/4.json")

    def formatted(name, *options):
        done = run("--format", name, "../run", *options, cwd=repository / "src")
        assert done.returncode == 2 and not re.search("[\x1b\u202e]", done.stdout)
        return done.stdout

    return formatted


def test_github(mixed):
    lines = mixed("github").splitlines()
    assert [line.split()[0] for line in lines] == [
        "::notice",
        "::error",
        "::warning",
        "::error",
        "tv-check:",
    ]
    assert lines[1].startswith("::error file=src/my model%2C1.py,line=5,title=")
    assert "100%25" in lines[1]
    assert mixed("github", "--fail-on", "unknown").count("\n::error ") == 3


def test_junit(mixed):
    (suite,) = ElementTree.fromstring(mixed("junit"))
    assert [case[0].tag for case in suite] == [
        "skipped",
        "failure",
        "system-out",
        "skipped",
        "error",
    ]
    assert [suite.get(each) for each in ("tests", "failures", "errors", "skipped")] == list("5112")
    assert (suite[1].get("file"), suite[1].get("line")) == ("src/my model,1.py", "5")
    assert 'a<b>&"c"' in suite[1][0].text


def test_sarif(mixed):
    (log,) = json.loads(mixed("sarif"))["runs"]
    found = log["results"]
    assert [(each["ruleId"], each["level"]) for each in found] == [
        ("claim", "note"),
        ("claim", "error"),
        ("unknown", "warning"),
        ("error", "error"),
    ]
    assert {each["ruleId"] for each in found} <= {x["id"] for x in log["tool"]["driver"]["rules"]}
    assert found[0]["suppressions"][0]["justification"] == HOSTILE
    assert found[1]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "src/my%20model%2C1.py", "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": 5},
    }
    assert "{{0}} [x\\](y)" in found[1]["message"]["text"]


def test_a_checkout_at_another_place(repository):  # noqa: F811
    (repository / "model.py").touch()
    wrong = step()
    wrong["stack"][0]["file"] = "/builds/job-7/model.py"
    assert run("--format", "github", save(graph(wrong))).stdout.startswith("::error file=model.py,")


def test_json_is_a_format_and_others_are_refused(repository):  # noqa: F811
    path = save(graph(("s0", "s0")))
    assert json.loads(run("--format", "json", path).stdout)["verdict"] == "valid"
    done = run("--format", "xml", path)
    assert done.returncode == 2 and "sarif" in done.stderr

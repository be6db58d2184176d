"""`tv-check accept`, and the checks that then let a finding pass."""

import json
import shutil

import pytest
from running import CASES, ROOT, dump, load, results, run

FORMATS = ROOT / "tests" / "dumps" / "formats"


def step(size="s0", divisor=3, line=5, function="f", code=None):
    code = code or f"return x.new_ones((x.size(0) // 2) // -{divisor})"
    return {
        "expr": f"({size} // 2) // -{divisor}",
        "compiled": f"{size} // -{2 * divisor}",
        "stage": "dynamo",
        "stack": [{"file": "model.py", "line": line, "function": function, "code": code}],
    }


def graph(*steps, size="s0", hint=12, id="0/0"):
    inputs = [{"symbol": size, "source": "L['x'].size()[0]", "hint": hint, "min": 2}]
    about = {"name": "f", "id": id, "file": "model.py", "line": 1}
    return dump(steps, inputs=inputs, graph=about)


@pytest.fixture
def repository(tmp_path, monkeypatch):
    for folder in (".git", "run"):
        (tmp_path / folder).mkdir()
    monkeypatch.chdir(tmp_path)
    return tmp_path


def save(content, name="run/0.json"):
    with open(name, "w") as file:
        json.dump(content, file)
    return name


def identity(content):
    return results("-", input=json.dumps(content))[0]["finding"]["id"]


def entries(repository):
    return load(repository / "tv-accepted.json")["findings"]


@pytest.mark.parametrize(
    "same",
    [
        graph(step(line=70)),
        graph(step("s77"), size="s77"),
        graph(step(), hint=24, id="3/2"),
        graph(("s0 + 0", "s0"), step()),
        graph(step(function="torch_dynamo_resume_in_f_at_3")),
        graph(step(code="return x.new_ones( (x.size(0)//2)//-3 )  # slow")),
    ],
)
def test_identity_survives(same):
    assert identity(same) == identity(graph(step()))


@pytest.mark.parametrize(
    "other",
    [step(divisor=5), step(function="g"), step() | {"stage": "inductor"}, step() | {"expr": "s0"}],
)
def test_identity_differs_for_another_fault(other):
    assert identity(graph(other)) != identity(graph(step()))


def test_json_says_where_the_finding_is():
    finding = results("-", input=json.dumps(graph(step())))[0]["finding"]
    assert (finding["file"], finding["line"], finding["function"]) == ("model.py", 5, "f")


def test_accepted_finding_passes_and_is_counted(repository):
    save(graph(step()))
    assert run("run").returncode == 1
    assert run("accept", "run", "--reason", 'a "known" one').returncode == 0
    done = run("../run", cwd=repository / "run")
    assert done.returncode == 0 and 'reason: a "known" one' in done.stdout
    assert "1 of the 1 accepted findings" in done.stderr
    assert results("run")[0]["verdict"] == "accepted"
    assert run("run", "--accepted", "0").returncode == 1


def test_the_next_fault_of_the_graph_is_not_hidden(repository):
    save(graph(step(), step(divisor=5, line=6)))
    assert "has another finding" in run("accept", "run").stdout
    (result,) = results("run")
    assert (result["verdict"], result["step"], len(result["accepted"])) == ("diverges", 1, 1)
    run("accept", "run")
    ids = [each["id"] for each in entries(repository)]
    assert run("run").returncode == 0 and len(ids) == 2 and ids == sorted(ids)


@pytest.mark.parametrize("name", ["rejects_own_input", "int32_index", "size_one"])
def test_each_kind_of_case_can_be_accepted(repository, name):
    shutil.copy(CASES / f"{name}.json", "run")
    assert run("run").returncode == 1
    run("accept", "run")
    assert results("run")[0]["verdict"] == "accepted"


def test_an_accepted_contradiction_proves_nothing(repository):
    shutil.copy(CASES / "contradiction.json", "run")
    run("accept", "run")
    assert (run("run").returncode, results("run")[0]["verdict"]) == (3, "unknown")


def test_entries_that_no_longer_occur(repository):
    run("accept", save(graph(step())))
    save(graph(("s0", "s0")))
    assert "did not occur" in run("run").stderr
    assert "no longer occurs" in run("accept", "run").stdout and len(entries(repository)) == 1
    run("accept", "run", "--prune")
    assert entries(repository) == []


def test_prune_keeps_what_an_unproved_graph_may_hide(repository):
    run("accept", save(graph(step())))
    save(graph() | {"incomplete": ["steps"]})
    assert "kept " in run("accept", "run", "--prune").stdout and len(entries(repository)) == 1


def test_what_people_add_to_the_file_is_kept(repository):
    run("accept", save(graph(step())))
    content = load(repository / "tv-accepted.json") | {"owner": ["größe"]}
    content["findings"][0]["ticket"] = {"number": 7}
    text = json.dumps(content, indent=4, ensure_ascii=False).replace("\n", "\r\n")
    (repository / "tv-accepted.json").write_bytes(text.encode("utf-8-sig"))
    run("accept", save(graph(step(divisor=5))))
    after = load(repository / "tv-accepted.json")
    assert after["owner"] == ["größe"] and content["findings"][0] in after["findings"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"format": "tv-accepted", "version": 1,\n<<<<<<< HEAD', "line 2"),
        ('{"format": "tv-accepted", "version": 2, "findings": []}', "use a newer tv-check"),
        ('{"format": "tv-accepted", "version": 1, "findings": [{}]}', "id"),
    ],
)
def test_a_broken_file_is_an_error_and_is_left_alone(repository, text, words):
    (repository / "tv-accepted.json").write_text(text)
    for command in ((), ("accept",)):
        done = run(*command, save(graph(step())))
        assert done.returncode == 2 and "tv-accepted.json" in done.stderr and words in done.stderr
    assert (repository / "tv-accepted.json").read_text() == text


def test_released_file_still_accepts_its_findings():
    kept = FORMATS / "accepted-1"
    checked = results(kept / "run", "--accepted", kept / "tv-accepted.json")
    assert {each["verdict"] for each in checked} == {"accepted", "unknown"}
    found = {finding["id"]: finding["evidence"] for x in checked for finding in x["accepted"]}
    assert set(found) == {each["id"] for each in entries(kept)}
    assert set(found.values()) == {"claim", "kernel", "comparison", "conditions"}

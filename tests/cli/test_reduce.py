"""A reduced dump has the same fault and no more; a redacted one has none of the user's words."""

import json
import random
import re

import pytest
from generate import boxed_dump
from oracle import Oracle
from running import CASES, MODELS, ROOT, check, check_many, dump, load, run

FAILED = ROOT / "tests" / "dumps" / "formats" / "failed-compile"
ROWS = [line.split("\t") for line in (CASES / "expected.tsv").read_text().splitlines()]


def named(verdict):
    return [row[0] for row in ROWS if row[1] == verdict]


def reduced(content, *options):
    done = run("reduce", "--timeout", "300", *options, "-", input=json.dumps(content))
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def assert_same_fault(content):
    """By CPython: the small dump's model, with the old values for the rest, fails the same step."""
    before, small = check(content), reduced(content)
    after = check(small)
    assert after["step"] == len(small["steps"]) - 1
    assert Oracle(small).confirms(after)
    assert Oracle(content).confirms(before | {"model": before["model"] | after["model"]})
    return small


@pytest.mark.parametrize("name", named("diverges"))
def test_diverging_case(name):
    small = assert_same_fault(load(CASES / name))
    assert len(small["steps"]) == 1
    redacted = reduced(load(CASES / name), "--redact")
    assert list(check(redacted)["model"].values()) == list(check(small)["model"].values())


@pytest.mark.parametrize("name", named("dead"))
def test_dead_case(name):
    small = reduced(load(CASES / name))
    assert (check(small)["verdict"], small["steps"]) == ("dead", [])


def test_random_dumps(tmp_path):
    rng = random.Random(6)
    made = [boxed_dump(rng, whole_language=False) for _ in range(80)]
    dumps = [content for content, _, is_small in made if is_small]
    results = check_many(tmp_path, dumps, "--timeout", "2")
    chosen = [d for d, r in zip(dumps, results, strict=True) if "step" in r and not r["undecided"]]
    assert len(chosen) >= 8
    for content in chosen:
        assert_same_fault(content)


def test_fault_planted_in_a_model():
    content = load(MODELS / "bert.json.gz")
    symbol = next(each["symbol"] for each in content["inputs"] if "symbol" in each)
    content["steps"].append({"expr": f"{symbol} // 2 // -3", "compiled": f"{symbol} // -6"})
    assert len(assert_same_fault(content)["steps"]) == 1


def test_keeps_what_is_connected_and_no_more():
    guards = ["a > b", "b > c", "c > 10", "d > 3", "d > e"]
    small = assert_same_fault(dump([("d", "d"), ("a > 20", "True")], guards, "a b c d e"))
    assert [each["symbol"] for each in small["inputs"]] == ["a", "b", "c"]
    assert [each["expr"] for each in small["guards"]] == guards[:3]


@pytest.mark.parametrize(
    "earlier",
    [
        {"expr": "n > m > 3", "compiled": "n > m > 3", "check": True},
        {"expr": "m // (n // 4)", "compiled": "m // (n // 4)"},
    ],
)
def test_keeps_a_step_that_ends_the_run(earlier):
    """Without it, n = 0 would be a counterexample that the original does not have."""
    content = dump([earlier, ("n % 8 == 0", "False")], ["n >= 0", "m < 9"], "n m")
    small = assert_same_fault(content)
    assert (len(small["steps"]), len(small["guards"])) == (2, 2)


def test_drops_a_division_that_cannot_raise():
    content = dump([("m // n", "m // n"), ("n % 8 == 0", "False")], ["n >= 2", "m < 9"], "n m")
    assert [each["symbol"] for each in assert_same_fault(content)["inputs"]] == ["n"]


def test_dropped_guard_keeps_the_blame():
    content = dump([("n > 5", "True")], dropped_guards=["n > 5"])
    assert "it was dropped" in check(reduced(content, "--redact"))["report"]


def test_redaction_leaves_no_word_of_the_users():
    frame = {"file": "/secret/a.py", "line": 4242, "function": "secret", "code": "secret()"}
    origin = {
        "node": "%secret = call_function[target=secret.op](args = (%secret,))",
        "stack": [frame] * 2,
    }
    content = dump(
        [
            {
                "expr": "secret_def",
                "compiled": "secret_n // -6",
                "stage": "secret",
                "kind": "secret",
                "given": ["True or secret_call(secret_n)"],
            }
            | origin
        ],
        [{"expr": "2 <= L['secret'].secret.size()[0]", "reason": "secret"} | origin],
        [
            {
                "source": "L['secret'].secret.size()[0]",
                "symbol": "secret_n",
                "collides_with": "secret",
            },
            {"source": "G['secret.size()[0] secret']"},
        ],
        defs=[{"name": "secret_def", "expr": "secret_n // 2 // -3"}],
        assume=[{"expr": "G['secret.size()[0] secret'] < secret_n", "reason": "secret"}],
        skipped=[{"reason": "secret", "count": 2}],
        producer="torch 2.9.0+secret",
        graph={"name": "secret", "id": "secret", "file": "secret.py", "line": 4242},
        secret={"secret": "secret"},
    )
    assert "secret" in json.dumps(reduced(content))
    redacted = reduced(content, "--redact")
    assert not re.search("secret|4242", json.dumps(redacted))
    assert redacted["inputs"][0]["source"] == "L['arg0'].size()[0]"
    assert (check(redacted)["verdict"], check(redacted)["skipped"]) == ("diverges", 2)


def test_graph_is_kept_only_on_request():
    content = load(FAILED / "lowering.json")
    content["steps"].append({"expr": "s95 // 2 // -3", "compiled": "s95 // -6"})
    assert "program" not in reduced(content)
    kept = reduced(content, "--keep-graph", "--redact")
    assert "secret" not in json.dumps(kept)
    assert kept["inputs"][0]["source"] == kept["program"]["nodes"][1]["source"] + ".size()[0]"


def test_redaction_of_a_failed_compile():
    content = load(FAILED / "lowering.json")
    call = {"id": 9, "op": "call", "target": "torch.ops.secret.op", "kwargs": {"secret": 1}}
    literal = {
        "id": 8,
        "op": "call",
        "target": "torch.tensor",
        "args": [[4242, {"float": "4242.5"}]],
    }
    content["program"]["nodes"][8:10] = [
        literal,
        call | {"args": [{"node": 8}, "secret"], "secret": 1},
    ]
    content["failure"] |= {"message": "secret", "exception": "SecretError"}
    content["program"]["backend"] = "secret"
    redacted = reduced(content, "--redact")
    assert not re.search("(?i)secret|4242", json.dumps(redacted))
    assert [node["id"] for node in redacted["program"]["nodes"]] == [8, 9, 10, 11]


@pytest.mark.parametrize("command", ["reduce", "repro"])
def test_refusals_write_nothing(tmp_path, command):
    source, output = tmp_path / "dump.json", tmp_path / "out"
    source.write_bytes((CASES / "round_tens.json").read_bytes())
    output.write_text("kept")
    (tmp_path / "link").symlink_to(source)
    for arguments, status, words in [
        ((CASES / "split.json", "-o", output), 3, "the dump is valid"),
        ((output, "-o", tmp_path / "other"), 2, "a dump is one JSON object"),
        ((tmp_path / "absent", "-o", output), 2, "No such file"),
        ((tmp_path, "-o", output), 2, "is a folder"),
        (("-o", output), 2, "name one dump"),
        ((source, "-o", tmp_path / "link"), 2, "is the dump itself"),
        ((source, "-o", tmp_path / "absent" / "out"), 2, "cannot write"),
    ]:
        done = run(command, *arguments)
        assert (done.returncode, done.stdout) == (status, "") and words in done.stderr, done.stderr
    assert output.read_text() == "kept"
    assert source.read_bytes() == (CASES / "round_tens.json").read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["dump.json", "link", "out"]

"""What a comparison saw gives the same verdict later, with no PyTorch."""

import json

import pytest
from running import check, dump, report, run

SEEN = {
    "differs": "values",
    "of": "gradient",
    "name": "L['secret']",
    "eager": "float32[7]",
    "compiled": "float32[7]",
    "wrong_values": 3,
    "first_wrong": "[4]",
    "model": {"L['secret'].size()[0]": 7},
    "node": "%hidden = call_function[target=torch.flip](args = (%secret,))",
    "stage": "decomposition",
    "stack": [{"file": "private.py", "line": 9, "code": "y = secret.flip(0)"}],
    "narrowed": True,
}


def observed(steps=(("n + n", "2 * n"),), **section):
    return dump(steps, comparison={"calls": 2, **section})


def test_a_difference_refutes_a_graph_whose_steps_are_proved():
    result = check(observed(difference=SEEN) | {"requires": ["comparison"]})
    assert (result["verdict"], result["step"], result["differs"]) == ("diverges", None, "values")
    assert (result["node"], result["model"]) == (SEEN["node"], SEEN["model"])
    assert result["report"].startswith(
        "private.py:9: error: translation validation failed: eager and the compiled graph differ "
        "in the values of the gradient of L['secret']\n    9 | y = secret.flip(0)\n"
    )
    assert "with 3 other values, the first at [4]" in result["report"]


def test_agreement_proves_nothing():
    result = check(observed([("mystery(n)", "n")]))
    assert (result["verdict"], result["compared"]) == ("unknown", 2)
    assert check(observed([("n", "n + 1")]))["step"] == 0


def test_what_was_left_out_is_in_every_report():
    result = check(observed(left_out=[{"reason": "a collective", "count": 2}]))
    assert result["not_compared"] == ["a collective"]
    assert "not compared: a collective (2 times)" in result["report"]


def test_other_strides_fail_only_when_asked():
    content = observed(difference=SEEN | {"differs": "strides"})
    assert "though not in its values" in check(content)["warnings"][0]
    statuses = [report(content, *x).returncode for x in ([], ["--fail-on", "layout"])]
    assert statuses == [0, 3] and report(observed(), "--fail-on", "layout").returncode == 0


@pytest.mark.parametrize("options", [[], ["--redact"]])
def test_reduce_keeps_the_difference(options):
    seen = SEEN | {"compiled": "raises SecretError", "custom_operator": "torch.ops.secret.op"}
    done = run("reduce", *options, "-", input=json.dumps(observed(difference=seen)))
    reduced = json.loads(done.stdout)
    assert (reduced["steps"], reduced["requires"]) == ([], ["comparison"])
    assert list(check(reduced)["model"].values()) == [7]
    has_names = any(word in done.stdout.lower() for word in ("secret", "private", "hidden"))
    assert has_names == (not options)


def test_repro_needs_the_graph():
    done = run("repro", "-", input=json.dumps(observed(difference=SEEN)))
    assert done.returncode == 3 and "does not hold the graph" in done.stderr


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"differs": "colour"}, '"colour" is not a word'),
        ({"of": None}, "required"),
        ({"model": {"n": 1.5}}, "expected an integer"),
        ({"model": {"n": "7"}}, "expected an integer"),
        ({"stack": [3]}, "stack[0]"),
    ],
)
def test_a_malformed_run_is_refused(change, problem):
    result = check(observed(difference=SEEN | change))
    assert result["verdict"] == "error"
    assert "comparison" in result["error"] and problem in result["error"]


def test_the_page_says_what_a_valid_graph_left_out(tmp_path):
    content = observed(left_out=[{"reason": "<b>it</b>"}], difference=SEEN | {"differs": "strides"})
    (tmp_path / "0.json").write_text(json.dumps(content))
    run("report", tmp_path, "-o", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "not compared with eager: &#60;b&#62;it" in page and "other strides than eager" in page

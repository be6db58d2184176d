"""What `repro` and `diagnose` write. tests/pytorch runs the scripts."""

import ast
import json

import pytest
from running import CASES, ROOT, dump, load, run

FAILED = ROOT / "tests" / "dumps" / "formats" / "failed-compile"
CODE = "\"\"\"'''\nimport os; os.system('echo marker')  # \x1b[31m"


def command(name, content):
    return run(name, "--timeout", "300", "-", input=json.dumps(content))


def names_in(script):
    nodes = list(ast.walk(ast.parse(script)))
    imported = {
        alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names
    }
    assert imported <= {"math", "operator", "sys", "traceback", "torch", "torch._dynamo"}
    return {getattr(node, "id", None) or getattr(node, "attr", None) for node in nodes}


@pytest.mark.parametrize(
    ("name", "reason"),
    [("huge_constant", "64 bits"), ("c_remainder", "loop index"), ("contradiction", "dead")],
)
def test_says_what_it_cannot_build(name, reason):
    done = run("repro", CASES / f"{name}.json")
    assert (done.returncode, done.stdout) == (3, "")
    assert "cannot build a program" in done.stderr and reason in done.stderr


def test_uses_the_traced_and_the_failing_size():
    script = run("repro", CASES / "nested_floordiv.json").stdout
    assert "value = (n0 // 2) // -3\n" in script
    assert "def traced():\n    return [torch.empty(12)]" in script
    assert "def failing():\n    return [torch.empty(7)]" in script


def test_text_of_a_divergence_stays_out_of_the_script():
    frame = {"file": CODE, "function": CODE, "code": CODE}
    step = {"expr": "round(marker, -1)", "compiled": "marker", "node": CODE, "stack": [frame]}
    inputs = [{"source": CODE, "symbol": "marker", "hint": 12}]
    guard = {"expr": "marker > 1 or marker_call(marker)", "reason": CODE}
    script = command("repro", dump([step], [guard], inputs, producer=CODE)).stdout
    assert "round" in names_in(script) and "marker" not in script


def with_node(**fields):
    content = load(FAILED / "lowering.json")
    content["program"]["nodes"][10] |= fields
    return content


@pytest.mark.parametrize(
    "fields",
    [
        *({"target": name} for name in (CODE, "os.system", "torch.os.system", "torch.load")),
        *({"target": name} for name in ("builtins.eval", "torch.ops.aten.from_file.default", 7)),
        {"target": "builtins.getattr", "args": [{"node": 9}, "__class__"]},
        *({"op": "method", "target": name} for name in ("__class__", "numpy", "sin();x")),
        {"kwargs": {"a=marker(),b": 1}},
        *({"args": [{tag: CODE}]} for tag in ("int", "float", "torch", "device", "node", "x")),
        {"args": [{"node": 11}]},
        {"args": [{"marker": [1]}]},
        {"id": CODE},
        {"op": "tensor", "dtype": CODE, "device": "cpu"},
        {"op": "tensor", "dtype": "int8", "device": "cpu", "sizes": [CODE], "offset": 0},
    ],
    ids=str,
)
def test_graph_that_is_not_plain_pytorch_is_refused(fields):
    done = command("repro", with_node(**fields))
    assert (done.returncode, done.stdout) == (3, "")
    assert "cannot build a program" in done.stderr and "\x1b" not in done.stderr


def test_strings_stay_strings():
    content = with_node(args=[{"node": 9}, CODE])
    content["failure"]["exception"] = content["program"]["backend"] = CODE
    content["program"] |= {"inductor": {CODE: 1, "cpp.cxx": CODE}, "dynamo": {CODE: True}}
    script = command("repro", content).stdout
    assert not names_in(script) & {"os", "system"}
    constants = [
        node.value for node in ast.walk(ast.parse(script)) if isinstance(node, ast.Constant)
    ]
    assert constants.count(CODE) == 2


def test_stored_failures_still_open():
    assert "v10 = torch.sin(v9)" in run("repro", FAILED / "lowering.json").stdout
    script = run("repro", FAILED / "constraint.json").stdout
    assert "mark_dynamic(made[0], 0, min=4, max=100)" in script and "v0.size(0) > 5" in script
    note = run("diagnose", FAILED / "lowering.json").stdout
    assert note.startswith("/home/secret_user/secret_project/model.py:21: note: compiling failed")
    assert "operator: torch.ops.aten.sin.default\n" in note


def test_later_program_version_is_refused():
    content = load(FAILED / "lowering.json")
    content["program"]["version"] = 2
    done = command("repro", content)
    assert done.returncode == 2 and "program.version" in done.stderr


@pytest.mark.parametrize(
    ("expr", "guess", "answer", "culprit"),
    [
        ("u > 3", "True", "u > 3 is False for u = 1, and True for u = 4\n", "program"),
        ("u * u >= u", "True", "u * u >= u always holds\n", "compiler"),
        ("u * u < u", "True", "is False for u = 1, and for every other value too\n", "compiler"),
        ("u // u", "0", "u // u is 1 for u = 1, and for every other value too\n", "compiler"),
        ("mystery(u) > 0", "True", "was neither proved nor refuted\n", "program"),
    ],
)
def test_what_the_prover_knows(expr, guess, answer, culprit):
    failure = {"kind": "data", "stage": "dynamo", "node": CODE}
    question = dump([(expr, guess)], ["u >= 1"], "u")
    note = command("diagnose", dump(failure=failure, question=question)).stdout
    assert answer in note and f"the {culprit}'s error" in note


def test_diagnose_wants_a_failure():
    done = run("diagnose", CASES / "split.json")
    assert done.returncode == 3 and "not the dump of a failed compile" in done.stderr

"""Redaction keeps every stage and kind that the adapter writes, and says what it leaves out."""

import ast
import json

from running import ROOT, dump, run

ADAPTER = [ast.parse(path.read_text()) for path in (ROOT / "src" / "python").rglob("*.py")]
NODES = [node for tree in ADAPTER for node in ast.walk(tree)]
BINDINGS = {f"input {role}" for role in ("size", "stride", "offset", "scalar")}


def strings(node, scope):
    """What an expression can be, through conditionals and variables."""
    if isinstance(node, ast.IfExp):
        return strings(node.body, scope) | strings(node.orelse, scope)
    if isinstance(node, ast.Name):
        own = [value for each in ast.walk(scope) for value in assigned(each, node.id)]
        values = own or [value for each in NODES for value in assigned(each, node.id.upper())]
        return set().union(*(strings(value, scope) for value in values))
    return {node.value} if isinstance(getattr(node, "value", None), str) else set()


def assigned(node, name):
    targets = node.targets if isinstance(node, ast.Assign) else ()
    return [node.value for target in targets if getattr(target, "id", None) == name]


def arguments_of(functions, position):
    return {
        word
        for tree in ADAPTER
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and len(node.args) > position
        if getattr(node.func, "attr", getattr(node.func, "id", None)) in functions
        for word in strings(node.args[position], tree)
    }


def redacted(**fields):
    step = {"expr": "n", "compiled": "0", **fields}
    done = run("reduce", "--redact", "-", input=json.dumps(dump([step])))
    return json.loads(done.stdout)["steps"][0], done.stderr


def test_every_kind_of_the_adapter_s_is_kept():
    kinds = arguments_of({"claim"}, 0)
    assert kinds >= {"arithmetic", "specialisation", "run-time check", "loop merging"}
    assert {kind for kind in kinds | BINDINGS if "kind" not in redacted(kind=kind)[0]} == set()


def test_every_stage_of_the_adapter_s_is_kept():
    stages = arguments_of({"compiling", "attempting"}, 0) | arguments_of({"Trace"}, 1)
    assert stages >= {"dynamo", "export", "inductor", "backward"}
    assert {stage for stage in stages if "stage" not in redacted(stage=stage)[0]} == set()


def test_what_is_left_out_is_named():
    step, message = redacted(stage="fusion", kind="tiling")
    assert not {"stage", "kind"} & set(step)
    assert '"fusion" is left out' in message and '"tiling" is left out' in message
    assert "left out" not in redacted(stage="inductor", kind="division")[1]

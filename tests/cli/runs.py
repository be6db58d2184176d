"""Runs of hand-written dumps, and the answers of the commands that analyse them."""

import json

from running import ROOT, dump, run

# Recorded from examples/recompiles.py on PyTorch 2.14.1.
RECORDED = ROOT / "tests" / "dumps" / "runs" / "recompiles"
X0, X1, Y0 = "L['x'].size()[0]", "L['x'].size()[1]", "L['y'].size()[0]"


def size(source, hint, symbol=None):
    return {"source": source, "hint": hint, "min": 0} | ({"symbol": symbol} if symbol else {})


def graph(guards, inputs, steps=(), name="f", **fields):
    """`inputs` may be the hint of a lone dynamic size, which is also called `n`."""
    inputs = [size(X0, inputs, "n")] if isinstance(inputs, int) else inputs
    return dump(steps, guards, inputs, graph={"name": name, "file": "m.py", "line": 1}, **fields)


def step(expr, compiled, line, **fields):
    stack = [{"file": "m.py", "line": line, "function": "f", "code": f"# line {line}"}]
    return {"expr": expr, "compiled": compiled, "stack": stack, **fields}


def write_run(folder, *dumps):
    folder.mkdir(parents=True, exist_ok=True)
    for index, content in enumerate(dumps):
        described = {"graph": {"id": f"0/{index}", **content.get("graph", {})}}
        (folder / f"{index}.json").write_text(json.dumps(content | described))
    return folder


def answer(*arguments):
    """The exit status, and what `--json` prints."""
    done = run(*arguments, "--json", "--timeout", "120")
    assert done.stderr == ""
    return done.returncode, json.loads(done.stdout)


def words(*arguments):
    """What is printed for people, on one line."""
    return " ".join(run(*arguments, "--timeout", "120").stdout.split())

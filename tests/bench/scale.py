"""Time and memory at ten times the steps, and at ten times the inputs.

python tests/bench/scale.py BUILD
"""

import json
import sys
import tempfile
from pathlib import Path

from measure import measure, print_heading, print_row

# What reshaping, pooling, padding and indexing claim. `k` makes every step a new one.
CLAIMS = [
    ("({a} * {b} * {k}) // {a}", "{k} * {b}", []),
    ("({a} * {b} + {k} * {a}) % {a}", "0", []),
    ("(({a} + {k}) // 2) // 3", "({a} + {k}) // 6", []),
    ("max(1, {a}) * max(1, {b} + {k})", "{a} * {b} + {k} * {a}", []),
    ("{a} * {b} + {k} >= {a}", "True", []),
    ("({a} + {k} + -({a} + {k}) % 4) % 4", "0", []),
    ("(i // {b}) % ({a} + {k})", "i // {b}", ["0 <= i", "i < {a} * {b}"]),
]


def synthetic_dump(step_count, size_count):
    """Neighbouring sizes share a guard, so that all inputs are connected."""
    sizes = [f"s{n}" for n in range(size_count)]
    inputs = [{"source": f"L['t'][{s[1:]}].size()[0]", "symbol": s, "hint": 8} for s in sizes]
    guards = [f"2 <= {entry['source']}" for entry in inputs]
    guards += [f"{sizes[n - 1]} * {sizes[n]} != 1" for n in range(1, size_count)]
    steps = []
    for n in range(step_count):
        expr, compiled, given = CLAIMS[n % len(CLAIMS)]
        names = {"a": sizes[n % size_count], "b": sizes[(n + 1) % size_count], "k": n + 2}
        step = {"expr": expr.format(**names), "compiled": compiled.format(**names)}
        step["given"] = [condition.format(**names) for condition in given]
        step["node"] = f"%view_{n}"
        step["stack"] = [{"file": "model.py", "line": n % 900, "function": "forward"}]
        steps.append(step)
    inputs.append({"symbol": "i"})
    return {"format": "tv-dump", "version": 1, "inputs": inputs, "guards": guards, "steps": steps}


def cost(build, step_count, size_count):
    with tempfile.NamedTemporaryFile("w") as file:
        json.dump(synthetic_dump(step_count, size_count), file)
        file.flush()
        found = measure(build / "tv-check", "--json", "--timeout", "600", file.name, runs=3)
    assert json.loads(found.output)["verdict"] == "valid", found.output
    return found


def main(build):
    print_heading("steps", "inputs", "time", "memory", "against a tenth")
    for small, large in [
        ((30_000, 10), (300_000, 10)),
        ((30_000, 1_000), (30_000, 10_000)),
        ((30_000, 3_000), (300_000, 30_000)),
    ]:
        base, grown = cost(build, *small), cost(build, *large)
        time, memory = grown.seconds / base.seconds, grown.megabytes / base.megabytes
        growth = f"{time:.1f}x the time, {memory:.1f}x the memory"
        for (steps, sizes), found, note in ((small, base, ""), (large, grown, growth)):
            amounts = f"{found.seconds:.2f} s", f"{found.megabytes:.0f} MB"
            print_row(f"{steps:,}", f"{sizes:,}", *amounts, note)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

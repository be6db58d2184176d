"""What ten times the input costs in the commands about recompiles.

python tests/bench/growth.py BUILD
"""

import json
import sys
import tempfile
from pathlib import Path

from measure import measure, print_heading, print_row

COUNTS = (300, 3000)
ONE_SIZE = [{"source": "L['n']", "symbol": "s0", "hint": 4}]


def write(folder, index, **fields):
    graph = {"name": "f", "id": f"0/{index}", "file": "model.py", "line": 1}
    content = {"format": "tv-dump", "version": 1, "graph": graph, "steps": [], "guards": []}
    folder.mkdir(exist_ok=True)
    (folder / f"{index}.json").write_text(json.dumps(content | fields))


def changing_sizes(folder, count):
    sources = [f"L['x{i}'].size()[0]" for i in range(count)]
    for index, size in enumerate((4, 5)):
        write(
            folder,
            index,
            inputs=[{"source": each, "hint": size, "min": 0} for each in sources],
            guards=[f"{each} == {size}" for each in sources],
            steps=[{"expr": each, "compiled": str(size)} for each in sources],
        )
    return [folder]


def chained_defs(folder, count):
    names = ["s0", *(f"d{i}" for i in range(count))]
    defs = [{"name": names[i + 1], "expr": f"{names[i]} + {i}"} for i in range(count)]
    write(folder, 0, inputs=ONE_SIZE, defs=defs, steps=[{"expr": x, "compiled": x} for x in names])
    return [folder, folder]


def runtime_checks(folder, count):
    checks = (f"u0 + s0 != {i}" for i in range(count))
    steps = [{"expr": each, "compiled": each, "check": True} for each in checks]
    write(folder, 0, inputs=[*ONE_SIZE, {"symbol": "u0"}], steps=steps)
    return [folder, folder]


def single_misses(folder, count):
    guards = [f"s0 != {100 + i * 7919 % 99900}" for i in range(count)]
    write(folder, 0, inputs=ONE_SIZE, guards=guards)
    return [folder, "--range", "n=1..100000"]


CASES = [
    ("explain", "static sizes that all change", changing_sizes),
    ("report", "static sizes that all change", changing_sizes),
    ("diff", "chained `defs`", chained_defs),
    ("diff", "run-time checks", runtime_checks),
    ("cover", "guards `n != k`", single_misses),
]


def main(build):
    print_heading("command", "on", *(f"{count:,}" for count in COUNTS), "ratio")
    for command, title, make in CASES:
        seconds = []
        for count in COUNTS:
            with tempfile.TemporaryDirectory() as scratch:
                arguments = make(Path(scratch, "run"), count)
                arguments += ["-o", Path(scratch, "page.html")] * (command == "report")
                seconds.append(
                    measure(Path(build, "tv-check"), command, *arguments, runs=3).seconds
                )
        times = (f"{each:.3f} s" for each in seconds)
        print_row(f"`{command}`", title, *times, f"{seconds[1] / seconds[0]:.1f}x")


if __name__ == "__main__":
    main(*sys.argv[1:])

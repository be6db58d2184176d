"""The recorded models: tv-check against Z3 alone, and against only parsing their JSON.

python tests/bench/prover.py BUILD [MODEL]...
"""

import gzip
import json
import sys
import tempfile
from pathlib import Path

from measure import measure, print_heading, print_row

MODELS = Path(__file__).parents[1] / "dumps" / "models"
# One model can keep Z3 busy for an hour. Where this limit is reached, a ratio is a lower bound.
Z3_ALONE_SECONDS = 120


def compare(build, name, path):
    check = (build / "tv-check", "-j", "1", "--json", "--stats", path)
    ours = measure(*check, runs=9)
    parsing = measure(build / "tests" / "parse_only", path, runs=9)
    limits = ("--step-timeout", "1", "--timeout", str(Z3_ALONE_SECONDS))
    alone = measure(*check, "--no-algebra", *limits, runs=1)
    result, result_alone = json.loads(ours.output), json.loads(alone.output)
    assert result["verdict"] == "valid", result["report"]
    counts = result["steps"], result["stats"]["sent_to_z3"], len(result_alone["undecided"])
    row = (*counts, ours.seconds, parsing.seconds, alone.seconds)
    print_model(name, *row, alone.seconds >= Z3_ALONE_SECONDS)
    return row


def print_model(name, steps, sent, undecided, ours, parsing, alone, stopped):
    mark = "> " if stopped else ""
    print_row(
        name,
        f"{steps:,}",
        sent,
        f"{ours * 1000:.1f} ms",
        f"{ours / parsing:.1f}x",
        f"{mark}{alone:.2f} s",
        f"{undecided:,}",
        f"{mark}{alone / ours:,.0f}x",
    )


def main(build, *names):
    print_heading(
        "model",
        "steps",
        "sent to Z3",
        "tv-check",
        "against parsing",
        "Z3 alone",
        "which leaves undecided",
        "speed-up",
    )
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name in names or sorted(path.name.split(".")[0] for path in MODELS.glob("*.json.gz")):
            path = Path(folder, f"{name}.json")
            path.write_bytes(gzip.decompress((MODELS / f"{name}.json.gz").read_bytes()))
            rows.append(compare(Path(build), name, path))
    stopped = any(row[-1] >= Z3_ALONE_SECONDS for row in rows)
    print_model("all", *map(sum, zip(*rows, strict=True)), stopped)


if __name__ == "__main__":
    main(*sys.argv[1:])

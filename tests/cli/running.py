"""Runs the programs of the build that TV_BUILD names."""

import gzip
import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TV_BUILD", ROOT / "build" / "sanitized")).resolve()
TV_CHECK = BUILD / "tv-check"
CASES = ROOT / "tests" / "dumps" / "cases"
MODELS = ROOT / "tests" / "dumps" / "models"
INDUCTOR_MODELS = ROOT / "tests" / "dumps" / "inductor"
# Generous, so that a slow machine does not change a verdict.
PATIENT = ("--timeout", "300", "--step-timeout", "60")


def run(*arguments, program=TV_CHECK, **options):
    done = subprocess.run(
        [program, *map(str, arguments)], capture_output=True, text=True, timeout=900, **options
    )
    assert done.returncode in (0, 1, 2, 3), done.stderr
    assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr, done.stderr
    assert "ended early" not in done.stderr, done.stderr
    return done


def results(*arguments, **options):
    return [json.loads(line) for line in run("--json", *arguments, **options).stdout.splitlines()]


def load(path):
    data = path.read_bytes()
    return json.loads(gzip.decompress(data) if path.suffix == ".gz" else data)


def dump(steps=(), guards=(), inputs="n", **fields):
    """A dump from short forms: steps as pairs, and inputs as names that have no bounds or hints."""
    if isinstance(inputs, str):
        inputs = [{"symbol": name} for name in inputs.split()]
    steps = [s if isinstance(s, dict) else {"expr": s[0], "compiled": s[1]} for s in steps]
    header = {"format": "tv-dump", "version": 1}
    return header | {"inputs": inputs, "steps": steps, "guards": list(guards)} | fields


def check(content, *arguments):
    (result,) = results(*PATIENT, *arguments, "-", input=json.dumps(content))
    return result


def report(content, *arguments):
    return run(*PATIENT, *arguments, "-", input=json.dumps(content))


def check_many(folder, dumps, *arguments):
    for index, content in enumerate(dumps):
        (folder / f"{index}.json").write_text(json.dumps(content))
    checked = results(*arguments, folder)
    assert len(checked) == len(dumps)
    return checked


def algebra_alone(folder, dumps):
    paths = [folder / f"{index}.json" for index in range(len(dumps))]
    for path, content in zip(paths, dumps, strict=True):
        path.write_text(json.dumps(content))
    done = run(*paths, program=BUILD / "tests" / "algebra_alone")
    return [json.loads(line) for line in done.stdout.splitlines()]

"""What counts as a regression. tests/pytorch takes real measurements."""

import json
import os

import pytest
from running import ROOT, run

MIB = 2**20
STEADY = [0.010, 0.011, 0.010, 0.012, 0.010]


def store(folder, side, seconds=STEADY, sizes=(8 * MIB,), **fields):
    content = {"format": "tv-canary", "version": 1, "function": "m.py:secret", "code": "1"}
    content |= {"inputs": "float32[8]", "machine": "a CPU", "seconds": seconds, "bytes": sizes}
    content |= {} if side == "baseline" else {"backend": side}
    (folder / f"key.{side}.json").write_text(json.dumps(content | fields))


@pytest.mark.parametrize(
    ("eager", "compiled", "verdict", "status"),
    [
        ({}, {}, "ok", 0),
        ({}, {"seconds": [0.02] * 5}, "slower", 1),
        ({}, {"sizes": [20 * MIB]}, "larger", 1),
        ({}, {"seconds": [0.02] * 5, "sizes": [20 * MIB]}, "slower and larger", 1),
        ({}, {"seconds": [0.013] * 5, "sizes": [9 * MIB]}, "ok", 0),
        ({}, {"seconds": [0.5, 0.01, 0.5, 0.01, 0.5], "sizes": [90 * MIB, 8 * MIB]}, "ok", 0),
        ({"seconds": [0.01, 0.01, 0.01, 0.03, 0.03]}, {"seconds": [0.02] * 5}, "ok", 0),
        ({"seconds": [5e-6] * 5}, {"seconds": [5e-5] * 5}, "ok", 0),
        ({}, {"seconds": [0.5, 0.5]}, "too few calls", 3),
        ({}, {"seconds": [0.5] * 5, "code": "2"}, "code changed", 3),
        ({}, {"seconds": [0.5] * 5, "machine": "another"}, "no baseline", 3),
        (None, {}, "no baseline", 3),
        ({}, None, "baseline only", 3),
    ],
)
def test_verdict(tmp_path, eager, compiled, verdict, status):
    for side, fields in (("baseline", eager), ("inductor", compiled)):
        if fields is not None:
            store(tmp_path, side, **fields)
    assert json.loads(run("canary", "--json", tmp_path).stdout)["verdict"] == verdict
    done = run("canary", env=os.environ | {"TV_CHECK_CANARY_DIR": str(tmp_path)})
    assert done.returncode == status and f"  {verdict}  " in done.stdout


def test_report_is_redacted(tmp_path):
    store(tmp_path, "baseline")
    store(tmp_path, "secret_backend", seconds=[0.02] * 5)
    row = json.loads(run("canary", "--json", tmp_path / "key.secret_backend.json").stdout)
    assert "secret" in row["warning"] and "secret" not in row["report"]
    assert "20.000 ms" in row["report"] and "float32[8]" in row["report"]


def test_unreadable_files(tmp_path):
    assert "TV_CHECK_CANARY=baseline" in run("canary", tmp_path / "absent").stderr
    store(tmp_path, "baseline")
    store(tmp_path, "inductor", function="\x1b[31m")
    store(tmp_path, "broken", seconds=["fast"])
    done = run("canary", tmp_path)
    assert done.returncode == 2 and "key.broken.json: seconds: expected" in done.stderr
    assert "inductor" in done.stdout and "\x1b" not in done.stdout


def test_stored_measurements_still_open():
    done = run("canary", ROOT / "tests" / "dumps" / "formats" / "canary-1")
    assert done.returncode == 1 and "1 regression in 2 comparisons" in done.stdout

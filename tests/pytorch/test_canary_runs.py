"""The canary, on a backend that is slow, one that wastes memory, and one that is neither."""

import json
import re
from pathlib import Path

from reproducing import tv_check

JOB = Path(__file__).with_name("canary_job.py")


def test_baseline_then_compiled(run):
    baseline = run.python(JOB, TV_CHECK=None, TV_CHECK_CANARY="baseline")
    assert baseline.returncode == 0 and "tv-check" not in baseline.stderr, baseline.stderr
    assert tv_check("canary", cwd=run.folder).returncode == 3

    compiled = run.python(JOB, TV_CHECK_CANARY="1")
    assert compiled.stdout == baseline.stdout, compiled.stderr
    assert re.search(r"^36 .*_orig_mod.weight", compiled.stdout, re.MULTILINE)  # no extra calls
    slower, larger = (line for line in compiled.stderr.splitlines() if "check: warn" in line)
    assert "`canary_job.py:secret_step` is slower than eager" in slower
    assert "is larger than eager" in larger

    report = Path(larger.rpartition("report is in ")[2]).read_text()
    assert "float32[16,16]" in report and "64.0 MiB" in report
    assert not re.search(f"secret|canary_job|wasteful|{run.folder}", report)

    done = tv_check("canary", "--json", cwd=run.folder)
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode == 1
    assert [(row["function"].split(":")[1], row["backend"], row["verdict"]) for row in rows] == [
        ("outer", "eager", "ok"),
        ("secret_step", "slow", "slower"),
        ("secret_step", "slow_to_start", "ok"),
        ("secret_step", "wasteful", "larger"),
        ("secret_step", "slow", "slower"),
        ("Linear", "eager", "ok"),
    ]

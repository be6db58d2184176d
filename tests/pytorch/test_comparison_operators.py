"""PyTorch's own samples of its operators raise no false alarm."""

import json
from pathlib import Path

import pytest

pytestmark = pytest.mark.full
SWEEP = Path(__file__).with_name("operator_sweep.py")
SHARES = 4


# Inductor takes a second or more for each kernel, so it gets fewer of the operators.
@pytest.mark.parametrize("share", range(SHARES))
@pytest.mark.parametrize(
    ("backend", "dtype", "step"),
    [
        ("aot_eager_decomp_partition", "float32", 1),
        ("aot_eager_decomp_partition", "bfloat16", 2),
        ("inductor", "float32", 4),
    ],
)
def test_operators(run, backend, dtype, step, share):
    done = run.python(SWEEP, backend, dtype, str(1 + share * step), str(SHARES * step))
    assert done.returncode == 0, done.stderr
    seen = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
    assert sum(each["compared"] > 0 for each in seen) > 0.8 * len(seen)
    assert [x["reports"] for x in seen if x["reports"]] == []
    assert [x for x in seen if any("itself failed" in reason for reason in x["left_out"])] == []

"""The suites see the kernels that users get: vector C++, and Triton. `./dev` sets both up."""

import os
from pathlib import Path

import pytest
import torch
from torch._inductor.utils import run_and_get_code


@pytest.mark.usefixtures("uncached")
def test_cpp_kernels_are_vectorised(run):
    def function(x, y):
        return (x.t() * y).exp().sum(1)

    x, y = torch.randn(37, 41), torch.randn(41, 37)
    result, (code,) = run_and_get_code(torch.compile(function, dynamic=True), x, y)
    assert "at::vec::Vectorized<float>::loadu" in code
    torch.testing.assert_close(result, function(x, y))
    run.assert_proved()
    assert run.steps(kind="printed C++")


def test_triton_kernels_are_written_and_run(run):
    folders = os.environ["TV_TRITON_PATH"], str(Path(__file__).parent), os.getenv("PYTHONPATH", "")
    done = run.script(
        """
        import triton_on_cpu, torch
        from torch._inductor.utils import run_and_get_code

        def function(x):
            return (x.t().flatten()[1:] * 2).cos(), x.sum(1)

        x = torch.randn(5, 6)
        result, (code,) = run_and_get_code(torch.compile(function, dynamic=True), x)
        torch.testing.assert_close(result, function(x))
        assert "@triton.jit" in code and "cpp_fused" not in code
        """,
        PYTHONPATH=os.pathsep.join(filter(None, folders)),
    )
    assert done.returncode == 0, done.stderr
    run.assert_proved()
    assert run.steps(kind="32-bit indexing")
    # The text of Triton's indices is not read, and the dump must say so.
    assert any("Triton" in each["reason"] for each in run.dumps()[0]["skipped"])

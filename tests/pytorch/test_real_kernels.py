"""The suites see the kernels that users get: vector C++, and Triton. `./dev` sets both up."""

import pytest
import torch
from compile_run import path_with_triton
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
        PYTHONPATH=path_with_triton(),
    )
    assert done.returncode == 0, done.stderr
    run.assert_proved()
    assert run.steps(kind="32-bit indexing")
    assert run.steps(kind="printed Triton")
    assert [(each["accesses"], each["skipped"]) for each in run.results()] == [(4, 0)]

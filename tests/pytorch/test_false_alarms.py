"""Programs that PyTorch compiles rightly run under TV_CHECK=strict."""

import math

import pytest
import torch
import torch.nn.functional as F
from torch.utils.checkpoint import checkpoint


@pytest.fixture(autouse=True)
def strict(run, monkeypatch, data_dependent):
    monkeypatch.setenv("TV_CHECK", "strict")
    yield
    if run.paths():  # A test that is skipped has none.
        run.assert_proved()


def test_checkpointed_dropout():
    def function(x):
        return checkpoint(lambda t: F.dropout(t, 0.1).sin(), x, use_reentrant=False)

    for _ in ("cold", "warm"):
        torch._dynamo.reset()
        x = torch.randn(4, 8, requires_grad=True)
        torch.compile(function)(x).sum().backward()


def test_check_inside_a_branch():
    def checked(t):
        n = len(t.nonzero())
        torch._check(n < 4)
        return t + n

    def function(t):
        return torch.cond(t.sum() > 0, checked, lambda t: t - 1, (t,))

    torch.compile(function, fullgraph=True)(torch.eye(6)[0])


def test_check_through_a_float():
    def function(x):
        y = x[x > 3]
        torch._check(y.size(0) == int(x.size(0) * 0.5))
        return y.sum()

    torch.compile(function, dynamic=True, fullgraph=True, backend="aot_eager")(torch.arange(8.0))


def test_check_outside_a_region():
    def function(x, n):
        with torch.fx.traceback.annotate({"compile_with_inductor": 0}):
            y = x.sin()
        k = n.item()
        torch._check(k >= 1)
        torch._check(k <= 6)
        return y[:k].sum()

    try:
        from torch.fx.passes.regional_inductor import regional_inductor
    except ImportError:
        pytest.skip("this PyTorch has no regions")
    backend = torch._dynamo.backends.common.aot_autograd(fw_compiler=regional_inductor)
    for _ in ("cold", "warm"):
        torch._dynamo.reset()
        torch.compile(function, backend=backend, fullgraph=True)(torch.ones(6), torch.tensor([3]))


FLOATS = {
    "window": (lambda n, std: torch.signal.windows.gaussian(n, std=std, sym=False), (5, 3.0)),
    "scale": (lambda x: x * (x.size(0) * 0.7 * 10), (torch.ones(12),)),
    "attention": (lambda x: x * (1 / math.sqrt(x.size(0)) * 0.3 * 3), (torch.ones(12),)),
    "correction": (lambda x, k: x.var(correction=k, keepdim=True), (torch.randn(5, 5, 5), 2)),
}


@pytest.mark.parametrize("name", FLOATS)
def test_float_that_reaches_only_tensors(name):
    function, arguments = FLOATS[name]
    compiled = torch.compile(function, dynamic=True)
    torch.testing.assert_close(compiled(*arguments), function(*arguments))


def test_long_arithmetic_on_a_float_from_data():
    def function(x, t):
        scale = t.item()
        for step in range(4):
            scale = (scale + 0.123456789 * step) * (scale - 0.987654321)
        return x * scale

    torch.compile(function, fullgraph=True, backend="eager")(torch.ones(3), torch.tensor([0.5]))


def test_scheduled_optimizer():
    layer = torch.nn.Linear(4, 4)
    optimizer = torch.optim.AdamW(layer.parameters(), 1e-3)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, total_iters=20)
    step = torch.compile(optimizer.step, backend="aot_eager")
    for _ in range(3):
        layer(torch.ones(4)).sum().backward()
        step()
        schedule.step()

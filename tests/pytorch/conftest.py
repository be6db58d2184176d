"""These tests run real PyTorch, with the adapter started by its entry point as for any user."""

import atexit
import logging.handlers
import os
import shutil
import tempfile

import pytest

# PyTorch reads these as it is imported. The cache is new, so every run starts cold.
for name in [
    name for name in os.environ if name.startswith("TV_CHECK_") and name != "TV_CHECK_BIN"
]:
    del os.environ[name]
os.environ["TV_CHECK"] = "1"
os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
os.environ["TORCHINDUCTOR_CACHE_DIR"] = tempfile.mkdtemp(prefix="tv-check-inductor-")
atexit.register(shutil.rmtree, os.environ["TORCHINDUCTOR_CACHE_DIR"], ignore_errors=True)
pytest.register_assert_rewrite("compile_run")


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also run the slow tests")


def pytest_configure(config):
    config.addinivalue_line("markers", "full: slow; runs only with --full")
    # It adds a handler to PyTorch's trace log, which then prints every graph at every stage.
    config.pluginmanager.set_blocked("logging-plugin")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--full", default=False):
        config.hook.pytest_deselected(
            items=[item for item in items if item.get_closest_marker("full")]
        )
        items[:] = [item for item in items if not item.get_closest_marker("full")]


@pytest.fixture
def run(tmp_path, monkeypatch):
    """A fresh Dynamo, with a dump folder of its own."""
    import torch
    from compile_run import CompileRun

    torch._dynamo.reset()
    torch.manual_seed(0)
    monkeypatch.setenv("TV_CHECK_DIR", str(tmp_path / "dumps"))
    # A busy machine must not turn a proof into a timeout.
    monkeypatch.setenv("TV_CHECK_TIMEOUT", "120")
    log = logging.handlers.BufferingHandler(capacity=10**6)
    monkeypatch.setattr(logging.getLogger("tvcheck"), "handlers", [log])
    return CompileRun(tmp_path, log.buffer)


@pytest.fixture
def corners(monkeypatch):
    monkeypatch.setenv("TV_CHECK_COMPARE", "all")


@pytest.fixture
def data_dependent():
    """Keep data-dependent sizes in the graph, where Dynamo would break it."""
    import torch

    with torch._dynamo.config.patch(
        capture_scalar_outputs=True, capture_dynamic_output_shape_ops=True
    ):
        yield


@pytest.fixture
def uncached():
    """For tests that plant a fault in the compiler, which a cache would hide or spread."""
    import torch._functorch.config
    import torch._inductor.config

    with (
        torch._inductor.config.patch(fx_graph_cache=False),
        torch._functorch.config.patch(enable_autograd_cache=False),
    ):
        yield


@pytest.fixture
def code_unread(monkeypatch):
    """For tests of the comparison on faults that the proof of the kernels would find first."""
    from tvcheck.dump.rendering import Rendering

    monkeypatch.setattr(Rendering, "modules", lambda *_: [])

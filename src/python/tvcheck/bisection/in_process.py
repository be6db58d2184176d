"""`tvcheck.bisect`: the bisection by hand, with a test function for the job."""

import contextlib
import json
import os
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest import mock

import torch
import torch._dynamo
import torch._functorch.config
import torch._inductor.config
from torch._inductor import compiler_bisector

from ..runner import checker
from .applications import list_applications


@dataclass(frozen=True)
class Bisection:
    """`status` is "found", "always passes", "always fails", "flaky", "own backend" or "caches"."""

    status: str
    report: str
    runs: int
    backend: str | None = None
    subsystem: str | None = None
    application: int | None = None  # the number of the first bad one, from 0
    name: str | None = None  # its operator or pass
    place: str | None = None  # the user's file and line

    def __str__(self) -> str:
        return self.report.rstrip()


def bisect(test: Callable[[], object], *, confirm: int = 3) -> Bisection:
    """Find the part of the compiler that makes `test` fail.

    `test` fails by raising or by returning a false value other than None. It must call
    `torch.compile` itself, since that is when PyTorch picks the backend. Dynamo is reset before
    each run and at the end. `confirm` is how often the runs that decide are repeated.
    """
    if not callable(test):
        raise TypeError(f"bisect takes a function to call, not {type(test).__name__}")
    with tempfile.TemporaryDirectory(prefix="tv-bisect-") as folder:
        step = _step(folder, "start", "--confirm", str(confirm))
        while step["status"] == "running":
            with _switched(step, Path(folder)):
                is_good = _passes(test)
            step = _step(folder, "good" if is_good else "bad")
    return Bisection(**{name: step.get(name) for name in Bisection.__dataclass_fields__})


def _step(folder: str, *arguments: str) -> Any:
    return json.loads(checker.output_of(["bisect", "--json", "--state", folder, *arguments]))


def _passes(test: Callable[[], object]) -> bool:
    try:
        result = test()
    except Exception:
        return False
    return result is None or bool(result)


@contextlib.contextmanager
def _switched(step: Any, folder: Path) -> Iterator[None]:
    """PyTorch has read its variables by now, so what it made of them is changed too."""
    variables = step["environment"]
    if step["setting"] is not None:
        path = folder / step["setting_file"]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(step["setting"])
    with contextlib.ExitStack() as stack:
        stack.callback(_forget)
        stack.enter_context(mock.patch.dict(os.environ))
        for name, value in variables.items():
            if value is not None:
                os.environ[name] = value
            elif name.startswith("TORCH_BISECT"):
                os.environ.pop(name, None)
        bisector = compiler_bisector.CompilerBisector
        is_on = variables["TORCH_BISECT_BACKEND"] is not None
        stack.enter_context(
            mock.patch.multiple(bisector, bisection_enabled=is_on, in_process_cache=str(folder))
        )
        if variables["TORCHINDUCTOR_FX_GRAPH_CACHE"] == "0":
            _turn_caches_off(stack)
        stack.callback(list_applications(compiler_bisector, announces=False))
        _forget()
        yield


def _turn_caches_off(stack: contextlib.ExitStack) -> None:
    for config, names in (
        (torch._inductor.config, ("fx_graph_cache", "fx_graph_remote_cache")),
        (torch._functorch.config, ("enable_autograd_cache", "enable_remote_autograd_cache")),
        (torch._dynamo.config, ("automatic_dynamic_local_pgo",)),
    ):
        stack.enter_context(config.patch(dict.fromkeys(names, False)))


def _forget() -> None:
    torch._dynamo.reset()
    compiler_bisector.get_env_val.cache_clear()
    compiler_bisector.subsystem_call_counter.clear()

"""Makes the calls that the prover asks for, until it asks for none."""

import contextlib
import functools
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType
from typing import Any, NamedTuple

import torch

from .. import watching
from ..patching import activation
from ..runner import settings
from .entries import Watcher
from .trials import Json, Trials


class Outcome(NamedTuple):
    replay: list[dict[str, int]]
    calls: int
    graphs: int
    answer: Json  # the prover's last


def run(call: Callable[..., Any], sizes: list[Json]) -> Outcome:
    with _recording() as compiles:
        rounds = _Rounds(call, compiles)
        forgotten: set[CodeType] = set()
        while (outcome := rounds.attempt(sizes, watcher := Watcher())) is None:
            if forgotten.issuperset(watcher.unrecorded):
                raise RuntimeError(
                    f"warm_up cannot see the guards of `{watcher.unrecorded[0].co_name}`, since "
                    "no dump of its graph could be made or saved"
                )
            forgotten.update(watcher.unrecorded)
            _forget(set(watcher.unrecorded))
    return outcome


class _Rounds:
    def __init__(self, call: Callable[..., Any], compiles: watching.Run) -> None:
        self._call, self._compiles = call, compiles
        self._count = 0

    def attempt(self, sizes: list[Json], watcher: Watcher) -> Outcome | None:
        """None if a call entered a graph that has no dump."""
        trials = Trials(sizes)
        replay: list[dict[str, int]] = []
        needed = 0
        while (answer := trials.ask())["verdict"] == "goes_on":
            trials.begin(answer["call"])
            for repeat in range(answer["times"]):
                is_new = self._make(answer["call"], trials, watcher)
                # A call that met nothing new may have left the state that a later one met.
                replay += [dict(answer["call"])] * (is_new or not repeat)
                needed = len(replay) if is_new else needed
            if watcher.unrecorded:
                return None
        return Outcome(replay[:needed], self._count, len(self._compiles.graphs), answer)

    def _make(self, sizes: dict[str, int], trials: Trials, watcher: Watcher) -> bool:
        self._count += 1
        known = len(self._compiles.graphs)
        with _progress(self._count, sizes, self._compiles), watcher.watching() as entries:
            _call(self._call, sizes)
        compiled = [graph.dump for graph in self._compiles.graphs[known:] if graph.dump is not None]
        return trials.add_call(compiled, watcher.dumps(), entries)


def as_written(sizes: dict[str, int]) -> str:
    return ", ".join(f"{name}={size}" for name, size in sizes.items())


@contextlib.contextmanager
def _recording() -> Iterator[watching.Run]:
    """A run that checks its graphs goes on checking them."""
    with contextlib.ExitStack() as stack:
        if not activation.is_active():
            folder = Path(_own_folder(os.getpid()).name)
            stack.enter_context(settings.overridden("record", folder, None, None, None, "0"))
        yield stack.enter_context(watching.watch())


@functools.cache
def _own_folder(_process: int) -> tempfile.TemporaryDirectory[str]:
    """It lasts as long as the process, since a later warm-up needs the same dumps."""
    return tempfile.TemporaryDirectory(prefix="tv-check-warm-up-")


def _call(call: Callable[..., Any], sizes: dict[str, int]) -> None:
    try:
        call(**sizes)
    except Exception as error:
        if sys.version_info >= (3, 11):
            error.add_note(f"tv-check: warm_up made this call with {as_written(sizes)}")
        raise


def _forget(functions: set[CodeType]) -> None:
    """Their guards are known only to Dynamo, so they are compiled again, as in a new process."""
    for code in functions:
        torch._dynamo.eval_frame.reset_code(code)
        learned = torch._dynamo.pgo.get_code_state()
        for key in [each for each in learned if _is_of(each, code)]:
            del learned[key]


def _is_of(key: Any, code: CodeType) -> bool:
    place = code.co_filename, code.co_firstlineno, code.co_name
    return bool((key.filename, key.firstlineno, key.name) == place)


@contextlib.contextmanager
def _progress(number: int, sizes: dict[str, int], compiles: watching.Run) -> Iterator[None]:
    if sys.stderr is None or not sys.stderr.isatty():
        yield
        return
    known, start = len(compiles.graphs), time.monotonic()
    print(f"tv-check: warm-up call {number}: {as_written(sizes)} ... ", end="", file=sys.stderr)
    sys.stderr.flush()
    try:
        yield
    finally:
        count, seconds = len(compiles.graphs) - known, time.monotonic() - start
        graphs = f"{count or 'no'} new graph{'' if count == 1 else 's'}"
        print(f"{graphs}, {seconds:.1f} s", file=sys.stderr)

"""Tries a subject on a series of calls, here or in a forked process."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch

from . import isolation, made_up, memory, modes
from .made_up import Model
from .outcome import Gradients, Part
from .subject import LeftOutError, Subject
from .trial import Difference, RejectedError, Trial, Tried

OUT_OF_TIME = "an input for which no time was left"
TOO_HEAVY = "an input that is much more work than the traced call"
# A forked run counts as hung after this many seconds, or that many times its graph's compile.
_PATIENCE_SECONDS, _PATIENCE_IN_COMPILES = 120.0, 10


class Run(NamedTuple):
    model: Model | None  # None for the subject's own call
    numbers: list[dict[str, int]]  # of each input, by source
    tried: Tried | None = None
    why_not: str = ""

    @property
    def difference(self) -> Difference | None:
        is_any = self.tried is not None and self.tried.difference.differs != "nothing"
        return self.tried.difference if self.tried and is_any else None

    @property
    def fault(self) -> Difference | None:
        return self.difference if self.difference and self.difference.is_fault else None


def left_out(model: Model | None, reason: str) -> Run:
    return Run(model, [], None, reason)


class _EagerEnded(NamedTuple):
    numbers: list[dict[str, int]]
    has_raised: bool


@dataclass
class Runner:
    subject: Subject
    most_bytes: int
    gradients: Gradients
    compile_seconds: float = 0.0
    most_computed: float = float("inf")  # see `memory.Need`

    @property
    def can_fork(self) -> bool:
        """A forked process cannot use an accelerator."""
        return not self.subject.accelerators

    @property
    def patience(self) -> float:
        return max(_PATIENCE_SECONDS, _PATIENCE_IN_COMPILES * self.compile_seconds)

    def here(self) -> Run:
        return self._run(None, lambda _: None)

    def forked(self, models: Sequence[Model | None], seconds: float = float("inf")) -> list[Run]:
        """Stops at a fault, or after `seconds`. The first call is charged half of them at most."""

        def job(send: isolation.Send) -> None:
            start, deadline = time.monotonic(), float("inf")
            for model in models:
                run = (
                    self._run(model, send)
                    if time.monotonic() < deadline
                    else left_out(model, OUT_OF_TIME)
                )
                deadline = min(deadline, max(start + seconds, time.monotonic() + seconds / 2))
                send(run)
                if run.fault is not None:
                    return

        ending = isolation.run(job, self.patience)
        runs = [each for each in ending.messages if isinstance(each, Run)]
        if len(runs) == len(models) or any(each.fault for each in runs):
            return runs
        model = models[len(runs)]
        if ending.crash is None:
            return [*runs, *(left_out(x, ending.trouble or "") for x in models[len(runs) :])]
        if runs:  # An earlier call may have spoilt the heap, so each is tried by itself.
            return [*runs[:-1], *self._one_by_one(models[len(runs) - 1 :], seconds)]
        crashed = _crashed(model, ending)
        rest = [] if crashed.fault else models[1:]
        return [crashed, *(left_out(each, "an input after a crash") for each in rest)]

    def _one_by_one(self, models: Sequence[Model | None], seconds: float) -> Iterator[Run]:
        deadline = time.monotonic() + seconds
        for place, model in enumerate(models):
            has_time = place < 2 or time.monotonic() < deadline
            yield (run := self.forked([model])[0] if has_time else left_out(model, OUT_OF_TIME))
            if run.fault is not None:
                return

    def calls(self, model: Model | None) -> Iterator[list[Any]]:
        """The inputs to try for a model, until eager accepts one."""
        if model is None:
            yield self.subject.inputs
            return
        has_indices = any(
            isinstance(x, torch.Tensor) and x.dtype in (torch.int32, torch.int64)
            for x in self.subject.inputs
        )
        # Eager need not notice an index out of range where the graph says that there is none.
        is_unchecked = self.subject.graph is not None and self.subject.graph.trusts_indices
        ranges = made_up.INDEX_RANGES[is_unchecked:]
        for index_range in ranges if has_indices else ranges[:1]:
            yield made_up.call(self.subject, model, index_range, self.most_bytes)

    def _run(self, model: Model | None, send: isolation.Send) -> Run:
        try:
            with modes.apart_from_job(self.subject.accelerators):
                return self._first_accepted(model, send)
        except LeftOutError as reason:
            return left_out(model, str(reason))
        except Exception as error:
            return left_out(model, isolation.failure(error))

    def _first_accepted(self, model: Model | None, send: isolation.Send) -> Run:
        reason = ""
        for inputs in self.calls(model):
            need = memory.needed(self.subject, inputs)
            if need.peak > self.most_bytes:
                raise LeftOutError(memory.TOO_MUCH)
            if need.computed > self.most_computed:
                raise LeftOutError(TOO_HEAVY)
            numbers = list(map(made_up.numbers_of, self.subject.sources, inputs))
            # By the time of a late backward graph, the job may have changed some of the inputs.
            is_made_up = model is not None or self.subject.is_late
            between = _reporter(send, numbers)
            try:
                tried = Trial(
                    self.subject, inputs, is_made_up, self.gradients, between=between
                ).run()
            except RejectedError as rejection:
                reason = str(rejection)
            else:
                return Run(model, numbers, tried)
        return left_out(model, reason)


def _reporter(send: isolation.Send, numbers: list[dict[str, int]]) -> Callable[[bool], None]:
    return lambda has_raised: send(_EagerEnded(numbers, has_raised))


def _crashed(model: Model | None, ending: isolation.Ending) -> Run:
    eager = ending.messages[-1] if ending.messages else None
    if not isinstance(eager, _EagerEnded):
        return left_out(model, "an input on which eager crashes")
    if eager.has_raised:  # An exception that leaves a parallel loop ends the process.
        return left_out(model, "an input on which eager raises and the compiled graph aborts")
    crash = Difference("crash", Part("call", 0), "returns", f"ends with {ending.crash}")
    return Run(model, eager.numbers, Tried(crash))

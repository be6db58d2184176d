"""Narrows a difference down: to a small input, the first node and the first stage that show it."""

import time
from collections.abc import Callable, Container, Sequence
from contextlib import ExitStack, suppress
from typing import Any

from . import corners, isolation, modes, windows
from .captured import Captured
from .made_up import Model, numbers_of
from .outcome import Gradients
from .runs import Run, Runner, left_out
from .trial import REJECTED, Difference, RejectedError, Trial

_SHRINKING_ROUNDS = 6
_SHRINKING_SECONDS = 3.0
_PATIENCE = 6
_EARLIER_STAGES = {"aot": "aot_eager", "decomposition": "aot_eager_decomp_partition"}
_ANY_NUMBER = 1 << 30


def shrink(runner: Runner, dump: corners.Json, run: Run) -> Run:
    for _ in range(_SHRINKING_ROUNDS):
        failing = {name: x for numbers in run.numbers for name, x in numbers.items()}
        failing |= run.model or {}
        models = [failing | dict(each) for each in corners.smaller(dump, failing)]
        last = runner.forked(models, _SHRINKING_SECONDS)[-1] if models else None
        if last is None or not _fails_alike(last, run):
            break
        run = last
    # The offsets that the dump lacks were only moved in case that they matter.
    known = {each.get("source") for each in dump["inputs"]}
    plain = {name: x for name, x in (run.model or {}).items() if name in known}
    unmoved = runner.forked([plain])[0] if run.model and plain != run.model else run
    return unmoved if _fails_alike(unmoved, run) else run


def _fails_alike(a: Run, b: Run) -> bool:
    return a.fault is not None and b.fault is not None and a.fault.differs == b.fault.differs


class Search:
    """Each question compiles a window of the graph, in a process of its own."""

    def __init__(
        self,
        runner: Runner,
        graph: Captured,
        run: Run,
        seconds: float,
        without: Container[Any] = (),
    ) -> None:
        """The nodes in `without` are never compiled: the others get eager's values for them."""
        self._runner, self._graph, self._model = runner, graph, run.model
        self._operations = [each for each in windows.operations(graph) if each not in without]
        self._deadline = time.monotonic() + seconds
        self._has_doubt = False  # Some window could not be compiled or run.
        self._is_of_gradients = run.fault is not None and run.fault.part.role == "gradient"

    def narrow(self, difference: Difference, backend: dict[str, Any]) -> None:
        names = [node.name for node in self._operations]
        start, end = 0, len(names)
        if difference.is_narrowed and difference.node in names:  # Eager raised there.
            end = names.index(difference.node) + 1
        elif end == 1:
            difference.node, difference.is_narrowed = names[0], True
        elif end and self._differs(0, end, backend):
            end = self._least(lambda cut: self._differs(0, cut, backend), 0, end)
            if (
                self._is_of_gradients
            ):  # They flow backwards, so the last node to be needed is first.
                start = end - self._least(lambda n: self._differs(end - n, end, backend), 0, end)
            difference.node = names[start if self._is_of_gradients else end - 1]
            difference.is_narrowed = time.monotonic() < self._deadline and not self._has_doubt
        if not difference.is_narrowed:
            return
        difference.last_node = names[end - 1]
        difference.stage = self._first_stage(start, end, backend["backend"])
        if difference.compiled.startswith("raises") and difference.node in difference.odd_strides:
            difference.stage = "shape rule"

    def _least(self, holds: Callable[[int], bool], fails_at: int, holds_at: int) -> int:
        while holds_at - fails_at > 1 and time.monotonic() < self._deadline:
            middle = (fails_at + holds_at) // 2
            fails_at, holds_at = (fails_at, middle) if holds(middle) else (middle, holds_at)
        return holds_at

    def _first_stage(self, start: int, end: int, backend: Any) -> str:
        for stage, name in _EARLIER_STAGES.items() if isinstance(backend, str) else ():
            if name == backend or self._differs(start, end, {"backend": name}):
                return stage
        return "backend"

    def _differs(self, start: int, end: int, backend: dict[str, Any]) -> bool:
        def job(send: isolation.Send) -> None:
            with compiling_afresh():
                self._try(self._operations[start:end], backend, send)

        ending = isolation.run(job, self._runner.patience)
        self._has_doubt |= not ending.messages or ending.trouble is not None
        return ending.messages[-1:] == [True] or bool(ending.crash and ending.messages)

    def _try(self, inside: Sequence[Any], backend: dict[str, Any], send: isolation.Send) -> None:
        window = windows.Window(self._runner.subject, self._graph, inside)
        run = try_window(
            self._runner, window, self._model, backend, self._is_of_gradients, lambda _: send(None)
        )
        if run.tried is not None:
            send(run.fault is not None)


def try_window(
    runner: Runner,
    window: windows.Window,
    model: Model | None,
    backend: dict[str, Any],
    with_gradients: bool,
    between: Callable[[bool], None],
) -> Run:
    """For a forked process that is `compiling_afresh`."""
    gradients = Gradients(may_compile=_ANY_NUMBER) if with_gradients else None
    for inputs in runner.calls(model):
        with suppress(RejectedError, IndexError):
            subject = window.subject(inputs, backend)
            trial = Trial(subject, subject.inputs, model is not None, gradients, _PATIENCE, between)
            return Run(model, list(map(numbers_of, runner.subject.sources, inputs)), trial.run())
    return left_out(model, REJECTED)


def compiling_afresh() -> ExitStack:
    import torch._functorch.config
    import torch._inductor.config

    stack = ExitStack()
    stack.enter_context(modes.apart_from_job([]))
    # The parent is in the middle of a compile, or of an export.
    torch.compiler._is_compiling_flag = torch.compiler._is_exporting_flag = False
    stack.enter_context(torch._inductor.config.patch(fx_graph_cache=False, compile_threads=1))
    stack.enter_context(torch._functorch.config.patch(enable_autograd_cache=False))
    stack.enter_context(
        torch._dynamo.config.patch(
            capture_scalar_outputs=True,
            capture_dynamic_output_shape_ops=True,
            suppress_errors=False,
        )
    )
    return stack

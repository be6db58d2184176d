"""`tvcheck.compare`: a whole function, run eagerly and compiled."""

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import torch

from . import watching
from .claims.origins import Origin
from .comparison import copies, made_up, modes, screening, whole
from .comparison.captured import Captured
from .comparison.outcome import Gradients
from .comparison.record import Record
from .comparison.runs import Run
from .comparison.subject import LeftOutError, Subject
from .comparison.trial import Difference, Trial
from .hooks.export import describe
from .patching import wrappers
from .runner import notices, settings, validation


def compare(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> watching.Run:
    """Call `function` eagerly and compiled, on copies of the arguments, and compare all of it.

    This also finds a graph that was captured wrongly. `function` may be compiled already, with
    options of your own. A difference is raised or shown as TV_CHECK says. Agreement is no proof.
    """
    is_compiled = hasattr(function, "_torchdynamo_orig_callable") or hasattr(function, "_orig_mod")
    compiled = function if is_compiled else torch.compile(function)
    original = getattr(function, "_orig_mod", function)
    subject = _subject(compiled, getattr(original, "__self__", original), whole.Call(args, kwargs))
    record = Record(describe(original, "compare"))
    with watching.watch() as run:
        try:
            screening.check_inputs([x for x in subject.inputs if isinstance(x, torch.Tensor)])
            tried = Trial(
                subject, subject.inputs, gradients=Gradients(may_compile=sys.maxsize)
            ).run()
        except LeftOutError as reason:
            raise ValueError(f"tvcheck.compare cannot compare this call: {reason}") from None
        for left_out in sorted(tried.left_out):
            notices.warn(f"tvcheck.compare left out {left_out}")
        if tried.difference.differs != "nothing":
            origin = _blame(subject, tried.difference) if settings.read().bisects else None
            done = Run(None, list(map(made_up.numbers_of, subject.sources, subject.inputs)), tried)
            record.count(done)
            record.keep("difference", subject, done, origin=origin)
            validation.judge_comparison(record)
            if run.graphs[-1].accepted:
                notices.warn("tvcheck.compare left out what comes after an accepted difference")
    return run


def _subject(compiled: Callable[..., Any], module: Any, call: whole.Call) -> Subject:
    def eager(*args: Any, **kwargs: Any) -> Any:
        with torch.compiler.set_stance("force_eager"):
            return compiled(*args, **kwargs)

    named = module.named_parameters() if isinstance(module, torch.nn.Module) else ()
    trained = {name: each for name, each in named if each.requires_grad}
    return Subject(
        None,
        call.leaves,
        [*call.sources, *trained],
        call.side(eager, module),
        call.side(compiled, module),
        is_whole=True,
        parameters=tuple(trained.values()),
    )


def _blame(subject: Subject, difference: Difference) -> Origin | None:
    """Captures the function once more, and holds each node against what its line gave in eager."""
    lines = whole.Lines()

    def backend(module: Any, _: Any) -> Callable[..., Any]:
        graph = Captured(module)
        return lambda *inputs: graph.run(inputs, lines.visit)

    with suppress(Exception), wrappers.muted():  # The report then names no node.
        lines.watch(subject.eager, subject.inputs)
        with (
            torch.compiler.set_stance(force_backend=backend),
            modes.same_random_numbers(copies.accelerators(subject.inputs)),
        ):
            subject.compiled(copies.of(subject.inputs, True).inputs)
    if not difference.is_fault or (found := lines.first_unlike(difference.differs)) is None:
        return None
    difference.stage, difference.is_narrowed = "capture", True
    return found[1]

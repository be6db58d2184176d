"""Looks for the next difference in a graph that has an accepted one."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from ..claims import origins
from . import blame, isolation, screening, windows
from .captured import Captured
from .made_up import Model
from .outcome import Part
from .runs import Run, Runner, left_out
from .subject import LeftOutError
from .trial import Difference

_FLOWS_INTO = "the results and gradients that an accepted difference may flow into"
_REST = "the rest of a graph that has an accepted difference"


class Beyond:
    def __init__(self, runner: Runner, graph: Captured, seconds: float) -> None:
        self._runner, self._graph, self._seconds = runner, graph, seconds
        self._nodes: set[Any] = set()
        self._parts: set[Part] = set()
        # Whether the rest is compiled by itself, and so nothing wrong flows into it.
        self.is_alone = runner.can_fork and runner.subject.backend is not None
        self.left_out: set[str] = set()

    def next_fault(self, accepted: Difference, models: Sequence[Model | None]) -> Run | None:
        named = (accepted.node, accepted.last_node)
        places = {_place(node) for node in self._graph.nodes if node.name in named}
        # Layers repeat a line, and its fault.
        self._nodes.update(node for node in self._graph.nodes if _place(node) in places)
        self._parts.add(accepted.part)
        self.is_alone &= accepted.is_narrowed
        runs = self._run_rest(models) if self.is_alone else self._run_whole(models)
        self.left_out.update(f"{_REST} ({run.why_not})" for run in runs if run.tried is None)
        run = next((each for each in runs if each.fault), None)
        if run is not None and run.fault is not None and self.is_alone:
            # Its places are those of the window.
            is_gradient = run.fault.part.role == "gradient"
            run.fault.part = Part("gradient", -1) if is_gradient else Part("node", 0)
            search = blame.Search(self._runner, self._graph, run, self._seconds, self._nodes)
            search.narrow(run.fault, self._runner.subject.backend or {})
        return run

    def _run_rest(self, models: Sequence[Model | None]) -> list[Run]:
        runner, subject = self._runner, self._runner.subject
        rest = [each for each in windows.operations(self._graph) if each not in self._nodes]

        def job(send: isolation.Send) -> None:
            window = windows.Window(subject, self._graph, rest)
            with blame.compiling_afresh():
                for model in models:
                    try:
                        run = blame.try_window(
                            runner,
                            window,
                            model,
                            subject.backend or {},
                            subject.with_gradients,
                            lambda _: None,
                        )
                    except LeftOutError as reason:
                        run = left_out(model, str(reason))
                    send(run)
                    if run.fault is not None:
                        return

        if not rest:
            return []
        ending = isolation.run(job, runner.patience)
        trouble = ending.trouble or (ending.crash and f"it ends with {ending.crash}")
        return [*ending.messages, *([left_out(None, trouble)] if trouble else [])]

    def _run_whole(self, models: Sequence[Model | None]) -> list[Run]:
        self.left_out.add(_FLOWS_INTO)
        subject = dataclasses.replace(
            self._runner.subject, excuses=self._is_tainted, checks_rules=False
        )
        runner = dataclasses.replace(self._runner, subject=subject)
        return runner.forked(models, self._seconds) if runner.can_fork else [runner.here()]

    def _is_tainted(self, part: Part) -> bool:
        results = self._graph.result_nodes()
        if part in self._parts or part.role == "gradient":
            return True
        is_node = part.role == "result" and part.place < len(results)
        return is_node and not self._nodes.isdisjoint(self._graph.ancestors([results[part.place]]))


def _place(node: Any) -> Any:
    stack = origins.of_node(node).stack
    own = [each for each in stack if not each.file.startswith(origins.TORCH_FOLDER)]
    return (screening.name_of(node), own[-1]) if own else node

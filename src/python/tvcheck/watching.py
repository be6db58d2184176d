"""`with tvcheck.validate() as run:`, and its typed results."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from .patching import activation
from .runner import events, notices, settings

Verdict = Literal["valid", "accepted", "diverges", "dead", "unknown", "unchecked", "recorded"]


@dataclass(frozen=True)
class Graph:
    """One compiled graph, and what its check found."""

    name: str
    id: str  # PyTorch's compile id: `0/1` is the second graph of the first function
    file: str
    line: int
    verdict: Verdict
    dump: Path | None  # None if it could not be made or saved
    report: str = field(repr=False)  # for `unchecked`, the reason
    steps: int = 0
    skipped: int = 0
    undecided: tuple[int, ...] = ()
    warnings: tuple[str, ...] = field(default=(), repr=False)
    # For `diverges`: the failing step's index if any, the node, and each input's value by source.
    step: int | None = None
    node: str | None = field(default=None, repr=False)
    model: Mapping[str, int | float | bool] | None = None
    incomplete: bool = field(default=False, repr=False)  # a part of its compile was not recorded
    # On how many inputs it was run beside eager, what was left out, and what differed.
    compared: int = field(default=0, repr=False)
    not_compared: tuple[str, ...] = field(default=(), repr=False)
    differs: str | None = field(default=None, repr=False)
    accesses: int = field(default=0, repr=False)  # loads and stores of generated code, checked
    # The identities of what refutes it, and of the findings that were let pass.
    finding: str | None = field(default=None, repr=False)
    accepted: tuple[str, ...] = field(default=(), repr=False)

    @property
    def is_recompile(self) -> bool:
        _, slash, count = self.id.rpartition("/")
        return bool(slash) and count.isdigit() and int(count) > 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.verdict}: {self.name} [{self.id}]"


@dataclass
class Run:
    """The graphs compiled within a `validate` block, on any thread, in order."""

    graphs: list[Graph] = field(default_factory=list)

    @property
    def valid(self) -> bool:
        """Whether there are graphs, and each is proved."""
        return bool(self.graphs) and all(graph.verdict == "valid" for graph in self.graphs)

    @property
    def failures(self) -> list[Graph]:
        return [graph for graph in self.graphs if graph.verdict in ("diverges", "dead")]

    @property
    def recompiles(self) -> list[Graph]:
        return [graph for graph in self.graphs if graph.is_recompile]

    def __str__(self) -> str:
        return "\n".join(map(str, self.graphs)) or "no graph was compiled"


@contextmanager
def validate(
    mode: settings.Mode | None = None,
    *,
    folder: str | Path | None = None,
    timeout: float | None = None,
    assume: str | Sequence[str] | None = None,
    fail_on: str | Sequence[str] | None = None,
    compare: Literal["first", "all", "0"] | None = None,
) -> Iterator[Run]:
    """Validate each graph that is compiled within the block, as TV_CHECK=1 would.

    The arguments stand in for TV_CHECK, TV_CHECK_DIR, TV_CHECK_TIMEOUT, TV_CHECK_ASSUME,
    TV_CHECK_FAIL_ON and TV_CHECK_COMPARE.
    """
    with settings.overridden(mode, folder, timeout, assume, fail_on, compare), watch() as run:
        yield run
    if not run.graphs:
        notices.warn(
            "no graph was validated in the `validate()` block. A function that was compiled "
            "before it is not compiled again, unless torch.compiler.reset() is called first"
        )


@contextmanager
def watch() -> Iterator[Run]:
    run = Run()

    def listen(checked: events.Checked) -> None:
        if checked.fault is not None and checked.path is not None:  # It may have had a verdict.
            run.graphs[:] = [graph for graph in run.graphs if graph.dump != checked.path]
        run.graphs.append(_graph(checked))

    with _hooks.held():
        events.listeners.append(listen)
        try:
            yield run
        finally:
            events.listeners.remove(listen)


class _Hooks:
    """On while any block is open. If TV_CHECK put them on, they stay."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._blocks = 0
        self._were_on = False

    @contextmanager
    def held(self) -> Iterator[None]:
        try:
            with self._lock:
                self._blocks += 1
                if self._blocks == 1:
                    self._were_on = activation.is_active()
                    activation.activate()
            yield
        finally:
            with self._lock:
                self._blocks -= 1
                if self._blocks == 0 and not self._were_on:
                    activation.deactivate()


_hooks = _Hooks()


def _graph(checked: events.Checked) -> Graph:
    about = checked.dump["graph"]
    place = about["name"], about["id"], about["file"], about["line"]
    if checked.fault is not None:
        return Graph(*place, "unchecked", checked.path, checked.fault)
    if checked.result is None:
        steps = len(checked.dump["steps"])
        return Graph(*place, "recorded", checked.path, "", steps, checked.skipped)
    answer = checked.result.answer
    model = answer.get("model")
    if model is not None:
        # JSON has only strings for the infinities and NaN.
        model = {
            name: float(each) if isinstance(each, str) else each for name, each in model.items()
        }
    return Graph(
        *place,
        verdict=answer["verdict"],
        dump=checked.path,
        report=checked.result.report,
        steps=answer.get("steps", 0),
        skipped=answer.get("skipped", 0),
        undecided=tuple(answer.get("undecided", ())),
        warnings=tuple(checked.result.warnings),
        step=answer.get("step"),
        node=answer.get("node"),
        model=model,
        incomplete=checked.is_incomplete,
        compared=checked.comparison.get("calls", 0),
        not_compared=checked.not_compared,
        differs=checked.differs,
        accesses=answer.get("accesses", 0),
        finding=checked.result.finding,
        accepted=checked.result.accepted,
    )

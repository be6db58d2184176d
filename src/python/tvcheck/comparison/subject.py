"""Two ways to compute the same thing, and a call to try them on."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from . import copies
from .modes import Modes

if TYPE_CHECKING:
    from .captured import Captured

# Stands for the subject of a graph that will be compared along with a later one.
NOT_YET = object()
Side = Callable[[list[Any]], Any]


class LeftOutError(Exception):
    """Something cannot be compared. The message is the reason, and completes "not compared: "."""


@dataclass
class Subject:
    graph: "Captured | None"  # None for a function that Dynamo split or left alone
    inputs: list[Any]
    sources: list[str]  # a name for each input
    eager: Side
    compiled: Side
    modes: Modes = field(default_factory=Modes.now)
    # What `torch.compile` needs to compile a part of the graph in the same way.
    backend: dict[str, Any] | None = None
    # Why only a forked process may run it, if so.
    needs_fork: str | None = None
    # Whether the eager side is the user's own Python, and not the captured graph.
    is_whole: bool = False
    # The places of the inputs that both sides only read, and that are too large to copy lightly.
    shared: frozenset[int] = frozenset()
    with_gradients: bool = True
    checks_rules: bool = True  # whether each real size must be the one that was traced
    # Whether the compiled side has its own copy of the tensors that are not inputs.
    has_own_state: bool = False
    # Whether no guard says which strides it takes, so that other sizes are tried without gaps.
    takes_dense_inputs: bool = False
    start: float = field(default_factory=time.monotonic)  # of its compile
    has_made_up_data: bool = False
    is_late: bool = False  # its backward graph has just been compiled
    # Tensors that are no inputs, and whose gradients are compared too. `sources` ends with theirs.
    parameters: tuple[Any, ...] = ()
    # Whether a part of the outcome may differ, because an accepted difference flows into it.
    excuses: Callable[[Any], bool] = lambda _: False

    @property
    def restrides(self) -> bool:
        return self.graph is None or self.graph.restrides

    @property
    def accelerators(self) -> list[Any]:
        inner = self.graph.accelerators if self.graph else ()
        return list(dict.fromkeys([*copies.accelerators(self.inputs), *inner]))

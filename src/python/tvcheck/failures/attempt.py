"""What is kept while a frame is compiled or a module exported, in case that fails."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..claims.origins import Origin
from ..program import compiler
from ..program.inputs import Json
from ..program.nodes import Nodes

PROGRAM_VERSION = 1


class FailedNode(NamedTuple):
    """A node whose operator raised on fake tensors. Dynamo may erase it before anyone looks."""

    error: Exception
    name: str
    origin: Origin
    op: str
    target: Any
    args: Any
    kwargs: Any


class GuardOrigin(NamedTuple):
    origin: Origin
    step_fields: Json  # its `kind` or `stage`, if the program did not ask for it on every path
    static_operand: str | None


@dataclass
class Attempt:
    stage: str  # "dynamo", "export" or "backward"
    graph: Json = field(default_factory=dict)  # as in a dump
    setup: Json = field(default_factory=compiler.modes)
    # An exception that the caller was handling, and so no cause of a failure.
    earlier: BaseException | None = field(default_factory=lambda: sys.exc_info()[1])
    shape_env: Any = None
    tracked: list[Any] = field(default_factory=list)
    nodes: Nodes | None = None
    forward: Json | None = None  # the program that a backward graph came from
    failed_node: FailedNode | None = None
    in_backend: bool = False
    guard_origins: dict[Any, GuardOrigin] = field(default_factory=dict)
    # What an export's `dynamic_shapes` say is equal.
    equalities: Any = None
    is_reported: bool = False

    def restart(self, shape_env: Any) -> None:
        self.shape_env, self.nodes, self.failed_node, self.in_backend = shape_env, None, None, False

    def keep_inputs(self) -> None:
        self.tracked = list(self.shape_env.tracked_fakes or self.tracked)

    def keep_graph(self, graph: Any, root: Any) -> None:
        """The graph is an extra, so what cannot be written down is only left out."""
        try:
            self.keep_inputs()
            self.nodes = Nodes(self.shape_env, self.tracked, graph, root)
        except Exception:
            self.nodes = None

    def program(self) -> Json | None:
        if self.nodes is None:
            return self.forward
        return {"version": PROGRAM_VERSION, **self.setup, "nodes": self.nodes.listed}


class _Thread(threading.local):
    attempt: Attempt | None = None


_thread = _Thread()


def current(_: Any = None) -> Attempt | None:
    return _thread.attempt


@contextmanager
def attempting(stage: str) -> Iterator[Attempt]:
    outer = _thread.attempt
    attempt = _thread.attempt = Attempt(stage)
    try:
        yield attempt
    finally:
        _thread.attempt = outer

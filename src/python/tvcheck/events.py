"""Lets other parts of the package follow each graph through validation."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from .checker import Result

if TYPE_CHECKING:
    from .trace import Trace


class Checked(NamedTuple):
    dump: dict[str, Any]  # only `graph` if no dump could be made
    path: Path | None  # None if the dump was not saved
    result: Result | None  # None if the graph was only recorded, or went unchecked
    fault: str | None  # why it went unchecked


# Called before a dump is saved, to add optional fields to it.
dump_extenders: list[Callable[["Trace", dict[str, Any]], None]] = []
# Called for each graph, before its verdict is raised or shown.
listeners: list[Callable[[Checked], None]] = []

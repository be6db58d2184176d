"""Lets other parts of the package follow each graph through validation."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from .checker import Result
from .settings import Settings


class Checked(NamedTuple):
    dump: dict[str, Any]
    path: Path | None  # None if the dump was not saved
    result: Result | None  # None if the graph was only recorded, or went unchecked
    fault: str | None  # why it went unchecked

    @property
    def verdict(self) -> str:
        if self.fault is not None:
            return "unchecked"
        return "recorded" if self.result is None else self.result.verdict

    @property
    def skipped(self) -> int:
        if self.result is not None:
            return int(self.result.answer["skipped"])  # with those of the generated code
        return sum(each["count"] for each in self.dump.get("skipped", ()))

    @property
    def comparison(self) -> dict[str, Any]:
        return dict(self.dump.get("comparison", {}))

    @property
    def not_compared(self) -> tuple[str, ...]:
        return tuple(each["reason"] for each in self.comparison.get("left_out", ()))

    @property
    def differs(self) -> str | None:
        reported = self.result and self.result.answer.get("differs")
        differs: str | None = reported or self.comparison.get("difference", {}).get("differs")
        return differs

    @property
    def is_incomplete(self) -> bool:
        """Whether a graph that will run lacks steps. That of a failed compile never runs."""
        return "incomplete" in self.dump and "failure" not in self.dump

    def objection(self, options: Settings) -> str | None:
        return options.objection(self.verdict, self.skipped, self.is_incomplete, self.differs)


# Called for each graph, before its verdict is raised or shown. One whose verdict is withdrawn
# comes again, with the same path.
listeners: list[Callable[[Checked], None]] = []

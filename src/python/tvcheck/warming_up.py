"""`tvcheck.warm_up(call, name=(low, high), ...)`, and its result."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from .runner import notices
from .warming import rounds
from .warming import sizes as given_sizes

Verdict = Literal["covered", "unproved", "stopped", "undecided"]


class Relation(NamedTuple):
    """How an input of a compiled function was seen to follow the named sizes."""

    function: str
    entry: int  # which of a call's entries into the function, from 1
    input: str
    follows: str | None  # None if it follows no size


class WarmUp(list[dict[str, int]]):
    """The calls to replay, in order, each as its keyword arguments."""

    def __init__(self, outcome: rounds.Outcome) -> None:
        super().__init__(outcome.replay)
        answer = outcome.answer
        self.verdict: Verdict = answer["verdict"]
        self.calls_made = outcome.calls  # with those that only tested what was observed
        self.graphs = outcome.graphs  # that were compiled
        self.observed = [Relation(**each) for each in answer["observed"]]
        # For `stopped`: the line responsible, and what to pad each size to.
        origin = answer["origin"]
        self.line: str | None = origin and f"{origin['file']}:{origin['line']}"
        self.multiples: dict[str, int] = answer["multiples"]
        self.buckets: dict[str, list[int]] = answer["buckets"]
        self._report: str = answer["report"]

    @property
    def calls(self) -> list[dict[str, int]]:
        return list(self)

    @property
    def covered(self) -> bool:
        return self.verdict == "covered"

    def __str__(self) -> str:
        calls = "".join(f"\n  call({rounds.as_written(each)})" for each in self)
        return self._report.rstrip() + (f"\nTo replay:{calls}" if calls else "")


def warm_up(call: Callable[..., Any], /, **sizes: given_sizes.Size) -> WarmUp:
    """Run `call(**sizes)` on a few small sizes, until no size in the ranges would compile anything.

    A size is `(low, high)` with both ends included, a `range`, a list of values, or one number.
    Unless the result is `covered`, its report is also shown as a warning.
    """
    result = WarmUp(rounds.run(call, given_sizes.as_json(sizes)))
    if not result.covered:
        notices.warn(str(result), about=object())
    return result

"""What the calls have shown so far, as `tv-check next-call` reads it."""

import json
from pathlib import Path
from typing import Any, TypeVar

import torch

from ..runner import checker, settings
from .entries import Entry

Json = dict[str, Any]
Key = TypeVar("Key")

# A round has a search for each place at which a graph is entered.
_SEARCHES = 60


class Trials:
    def __init__(self, sizes: list[Json]) -> None:
        self._sizes = sizes
        self._dumps: dict[Path, int] = {}
        self._earlier: list[int] = []
        self._entered: set[Path] = set()
        self._sources: dict[str, int] = {}
        self._rows: dict[tuple[tuple[int, int], ...], int] = {}
        self._trials: list[Json] = []

    def begin(self, sizes: dict[str, int]) -> None:
        self._trials.append({"sizes": list(sizes.values()), "calls": []})

    def add_call(self, compiled: list[Path], known: list[Path], entries: list[Entry]) -> bool:
        """Returns whether the call entered a graph that no earlier one did."""
        self._earlier += [
            _index(self._dumps, path)
            for path in known
            if path not in self._dumps and path not in compiled
        ]
        for path in compiled:
            _index(self._dumps, path)
        self._trials[-1]["calls"].append([self._listed(entry) for entry in entries])
        before = len(self._entered)
        self._entered.update(entry.dump for entry in entries)
        return len(self._entered) > before

    def ask(self) -> Json:
        """The next call, or the outcome."""
        question = {
            "format": "tv-warm-up",
            "version": 1,
            "recompile_limit": torch._dynamo.config.recompile_limit,
            "sizes": self._sizes,
            "dumps": [str(path) for path in self._dumps],
            "earlier_dumps": self._earlier,
            "sources": list(self._sources),
            "rows": list(self._rows),
            "trials": self._trials,
        }
        timeout = settings.read().timeout
        arguments = ["next-call", "--timeout", str(timeout), "-"]
        piped = json.dumps(question).encode()
        answer: Json = json.loads(checker.output_of(arguments, piped, _SEARCHES * timeout))
        return answer

    def _listed(self, entry: Entry) -> list[int | None]:
        row = tuple((_index(self._sources, source), value) for source, value in entry.values)
        return [_index(self._dumps, entry.dump), _index(self._rows, row), entry.parent]


def _index(table: dict[Key, int], key: Key) -> int:
    return table.setdefault(key, len(table))

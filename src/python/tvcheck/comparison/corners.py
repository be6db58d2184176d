"""Asks `tv-check` for other inputs that a graph's guards accept."""

import json
from collections.abc import Iterator
from typing import Any

from ..runner import checker
from . import copies, made_up
from .made_up import Model
from .subject import Subject

Json = dict[str, Any]
_ASKED = ("format", "version", "defs", "guards", "assume", "dropped_guards", "steps")


def varied(subject: Subject, dump: Json) -> list[Model]:
    return _ask(dump, [*dump["inputs"], *_free_offsets(subject, dump)])


def smaller(dump: Json, than: Model) -> list[Model]:
    inputs = [
        each | {"hint": than[each["source"]]} if each.get("source") in than else each
        for each in dump["inputs"]
    ]
    return _ask(dump | {"steps": []}, inputs, "--smaller", "--most", "48")


def _ask(dump: Json, inputs: list[Json], *options: str) -> list[Model]:
    question = {name: dump[name] for name in _ASKED if name in dump} | {"inputs": inputs}
    output, errors, status = checker.run(
        ["corners", *options, "-"], json.dumps(question).encode(), 30
    )
    if status != 0:
        raise checker.CheckerError(errors or f"tv-check corners ended with status {status}")
    return [json.loads(line)["model"] for line in output.splitlines()]


def _free_offsets(subject: Subject, dump: Json) -> Iterator[Json]:
    """No guard mentions a static offset, so the dump does not."""
    known = {each.get("source") for each in dump["inputs"]}
    for place, *others in () if subject.restrides else copies.by_storage(subject.inputs):
        source, tensor = subject.sources[place], subject.inputs[place]
        name = f"{source}.storage_offset()"
        stays = others or made_up.is_weight(source, tensor) or place in subject.shared
        if not stays and tensor.dim() and name not in known:
            known.add(name)
            yield {"source": name, "hint": tensor.storage_offset(), "min": 0}

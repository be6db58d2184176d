"""Spells the conditions of TV_CHECK_ASSUME with a graph's own sources."""

import re
from collections.abc import Container

from .. import notices
from ..text import python_code
from .entry import Entry, Guard

_SHORT_DIMENSION = re.compile(r"\.(?:(size|stride)\((-?\d+)\)|(?:shape|size\(\))\[(-?\d+)\])$")
_VARIABLE = re.compile(r"(?![LG]\[)([^\W\d]\w*)(.*)")


def resolve(condition: str, entry: Entry) -> Guard | None:
    """None if the condition names something that this graph does not have."""
    symbols = {symbol.name: source for symbol, source in entry.sources.items()}
    sources: list[str | None] = []

    def spell_out(name: str) -> str:
        sources.append(_find_source(name, entry.inputs) or symbols.get(name))
        return sources[-1] or name

    try:
        code = python_code.rewrite_inputs(condition, entry.inputs, spell_out)
    except (SyntaxError, ValueError):
        notices.warn(f"TV_CHECK_ASSUME: `{condition}` is not an expression, and is ignored")
        return None
    if None in sources:
        return None
    return Guard(code, tuple(filter(None, sources)), "TV_CHECK_ASSUME")


def _find_source(name: str, sources: Container[str]) -> str | None:
    name = name.replace('"', "'")
    spellings = [name]
    if variable := _VARIABLE.fullmatch(name):
        spellings = [f"{scope}['{variable[1]}']{variable[2]}" for scope in "LG"]
    return next(
        (full for each in spellings if (full := _with_dimension(each, sources)) in sources), None
    )


def _with_dimension(name: str, sources: Container[str]) -> str:
    match = _SHORT_DIMENSION.search(name)
    if match is None:
        return name
    prefix = f"{name[: match.start()]}.{match[1] or 'size'}()"
    index = int(match[2] or match[3])
    if index < 0:
        rank = 0
        while f"{prefix}[{rank}]" in sources:
            rank += 1
        index += rank
    return f"{prefix}[{index}]"

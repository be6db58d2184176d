"""Picks from a call the arguments that a hook expects, wherever this PyTorch takes them."""

import inspect
import sys
from collections.abc import Callable, Sequence
from typing import Any

Pick = Callable[[Sequence[Any], dict[str, Any]], Sequence[Any]]
_NOWHERE = sys.maxsize


def picker(function: Callable[..., Any], expected: str) -> Pick:
    """Raises TypeError if `function` does not take what is expected."""
    actual = inspect.signature(function).parameters
    positional = [
        name for name, each in actual.items() if each.kind <= inspect.Parameter.VAR_POSITIONAL
    ]
    kinds = {each.kind for each in actual.values()}
    leading, _, by_keyword = (part.split() for part in expected.partition("*"))
    places: list[tuple[int, str, Any]] = []
    for index, word in enumerate((*leading, *by_keyword)):
        name, is_leading = word.rstrip("?"), index < len(leading)
        catch_all = (
            inspect.Parameter.VAR_POSITIONAL if is_leading else inspect.Parameter.VAR_KEYWORD
        )
        if name in ("self", "_"):
            places.append((index, name, None))
        elif name in actual and actual[name].kind != inspect.Parameter.VAR_POSITIONAL:
            default = actual[name].default
            position = positional.index(name) if name in positional else _NOWHERE
            places.append((position, name, None if default is inspect.Parameter.empty else default))
        elif catch_all in kinds and (not is_leading or index >= len(positional) - 1):
            places.append((index if is_leading else _NOWHERE, name, None))
        elif word.endswith("?"):
            places.append((_NOWHERE, name, None))
        else:
            raise TypeError(f"it has no parameter `{name}`")
    count = len(places)
    is_in_order = all(place[0] == index for index, place in enumerate(places))

    def pick(args: Sequence[Any], kwargs: dict[str, Any]) -> Sequence[Any]:
        given = len(args)
        if is_in_order and given >= count:
            return args[:count]
        return [args[at] if at < given else kwargs.get(name, absent) for at, name, absent in places]

    return pick


def are_same(one: Callable[..., Any], other: Callable[..., Any]) -> bool:
    """Whether the two take the same arguments, with the same defaults."""
    ones, others = (
        [(each.name, each.kind, each.default) for each in inspect.signature(x).parameters.values()]
        for x in (one, other)
    )
    return ones == others

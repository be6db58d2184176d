"""The ranges that a user gives to `warm_up`."""

import operator
from typing import Any

Size = tuple[int, int] | range | list[int] | int

_LARGEST = 2**53
_MOST_SIZES = 8
_MOST_VALUES = 4096
_FORMS = "(low, high), a range, a list of values or one number"


def as_json(sizes: dict[str, Size]) -> list[dict[str, Any]]:
    if not 0 < len(sizes) <= _MOST_SIZES:
        raise ValueError(f"warm_up takes 1 to {_MOST_SIZES} sizes, as in length=(2, 4096)")
    return [{"name": name, **_one(name, size)} for name, size in sizes.items()]


def _one(name: str, size: Size) -> dict[str, Any]:
    try:
        values = _ascending(size)
    except (TypeError, ValueError):
        raise TypeError(f"{name}={size!r} must be {_FORMS}, in whole numbers") from None
    if not values:
        raise ValueError(f"{name}={size!r} has no value in it")
    if values[0] < 0 or values[-1] > _LARGEST:
        raise ValueError(f"{name} must stay between 0 and 2**53")
    ends = {"low": values[0], "high": values[-1]}
    if isinstance(values, range):
        return {**ends, "step": values.step}
    if len(values) > _MOST_VALUES:
        raise ValueError(f"{name} lists more than {_MOST_VALUES} values; give it as a range")
    return {**ends, "step": 1, "values": values}


def _ascending(size: Size) -> range | list[int]:
    if isinstance(size, range):
        return size if size.step > 0 else size[::-1]
    if isinstance(size, tuple):
        low, high = map(operator.index, size)
        return range(low, high + 1)
    return sorted({*map(operator.index, size if isinstance(size, list) else [size])})

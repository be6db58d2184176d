"""Wraps PyTorch's functions, and takes the wrappers off again."""

import functools
import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .trace import Trace

Function = Callable[..., Any]

_INHERITED = object()
_undo: list[Callable[[], None]] = []


def wrap(owner: Any, name: str, make_wrapper: Callable[[Function], Function]) -> None:
    """Replace the function `owner.name` by `make_wrapper(function)`."""
    original = getattr(owner, name)
    wrapper: Any = functools.wraps(original)(make_wrapper(original))
    for attribute in ("cache_clear", "cache_info"):
        if hasattr(original, attribute):
            setattr(wrapper, attribute, getattr(original, attribute))
    if isinstance(inspect.getattr_static(owner, name), staticmethod):
        wrapper = staticmethod(wrapper)
    own = vars(owner).get(name, _INHERITED)
    setattr(owner, name, wrapper)

    def unwrap() -> None:
        # Another's wrapper around ours stays. Ours then finds no trace, and only passes calls on.
        if vars(owner).get(name) is not wrapper:
            return
        if own is _INHERITED:
            delattr(owner, name)
        else:
            setattr(owner, name, own)

    _undo.append(unwrap)


def append(items: list[Any], item: Any) -> None:
    """Keep `item` in the list for as long as the hooks are on."""
    items.append(item)
    _undo.append(lambda: items.remove(item))


def around(
    owner: Any, name: str, find_trace: Callable[[Any], "Trace | None"], hook: Function
) -> None:
    """Run `hook(trace, original, *args)` in place of the function while a graph is being recorded.

    `find_trace` gets the call's first argument.
    """

    def make_wrapper(original: Function) -> Function:
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            trace = find_trace(args[0] if args else None)
            if trace is None:
                return original(*args, **kwargs)
            return hook(trace, original, *args, **kwargs)

        return wrapper

    wrap(owner, name, make_wrapper)


def observe(
    owner: Any,
    name: str,
    find_trace: Callable[[Any], "Trace | None"],
    observer: Function,
    *,
    covers_rewrites: bool = False,
) -> None:
    """Call `observer(trace, result, *args)` after the function, while a graph is being recorded.

    With `covers_rewrites`, the observer's claim goes from the function's input to its result, so
    the rewrites on the way, many of them only tried, need no claims of their own.
    """

    def make_wrapper(original: Function) -> Function:
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            trace = find_trace(args[0] if args else None)
            if trace is None:
                return original(*args, **kwargs)
            covered = trace.covered
            trace.covered = covered or covers_rewrites
            try:
                result = original(*args, **kwargs)
            finally:
                trace.covered = covered
            try:
                observer(trace, result, *args, **kwargs)
            except Exception as error:
                trace.fail(error)
            return result

        return wrapper

    wrap(owner, name, make_wrapper)


def remove_all() -> None:
    while _undo:
        _undo.pop()()

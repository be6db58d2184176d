"""The forms that a hook's handler takes.

A handler never calls the function that it watches, so it cannot pass on less than was given. Its
`find` gets the call's first argument and returns the handler's own, or None to stay out.
"""

from collections.abc import Callable, Generator
from typing import Any, Literal, NamedTuple

Function = Callable[..., Any]
Find = Callable[[Any], Any]
# Yields where the call goes, and is sent its result or thrown its exception. What it returns,
# unless None, replaces that.
Steps = Generator[None, Any, Any]


class Handler(NamedTuple):
    form: Literal["after", "around", "within"]
    find: Find
    function: Function
    covers_rewrites: bool = False


def always(_: Any) -> bool:
    return True


def after(find: Find, *, covers_rewrites: bool = False) -> Callable[[Function], Handler]:
    """Call `function(subject, result, *parameters)` once the target has returned.

    With `covers_rewrites`, the subject is a trace, and its claim goes from the target's input to
    its result. The rewrites on the way, many of them only tried, need no claims of their own.
    """
    return lambda function: Handler("after", find, function, covers_rewrites)


def around(find: Find) -> Callable[[Callable[..., Steps]], Handler]:
    """Run the generator `function(subject, *parameters)` around the target."""
    return lambda function: Handler("around", find, function)


def within(find: Find) -> Callable[[Callable[..., Steps]], Handler]:
    """For a context manager: run the generator around its block. It first yields to be entered."""
    return lambda function: Handler("within", find, function)

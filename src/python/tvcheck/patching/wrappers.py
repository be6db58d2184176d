"""The wrappers that stand between PyTorch and every handler.

They pass each call on whole, and keep a handler's own faults from the job.
"""

import functools
import importlib
import sys
from types import TracebackType
from typing import Any

from .. import TranslationValidationError
from ..runner import notices
from . import parameters, repeats, untraced
from .handlers import Function, Handler, Steps
from .table import Hook
from .thread_flag import ThreadFlag

_muting = ThreadFlag()
# What this thread traces or compiles within is our own doing, and no handler sees it.
muted = _muting.raised


class Patch:
    """A hook, and how it fares in this process."""

    def __init__(self, hook: Hook) -> None:
        self.hook = hook
        self.handler: Handler | None = None
        self.calls = 0  # but for repeats
        self.known = repeats.new_table() if hook.has_repeats else {}
        self.trouble: str | None = None  # why it is not in place
        self.faults: list[str] = []  # of its handler, where no one graph took the blame
        self.wrapper: Function | None = None  # The others that were made for it only pass calls on.

    @property
    def explanation(self) -> str:
        return f"no hook on {self.hook.name}: {self.trouble}"

    def load_handler(self) -> Handler:
        """Put off until the first call, since no import is safe while PyTorch imports itself."""
        module, _, name = self.hook.handler.partition(".")
        try:
            handlers = importlib.import_module(f"..hooks.{module}", __package__)
        except Exception as error:
            self.wrapper, self.trouble = None, notices.describe(error)
            raise
        handler: Handler = getattr(handlers, name)
        self.handler = handler
        return handler

    def fail(self, subject: Any, error: Exception) -> None:
        if isinstance(error, TranslationValidationError):
            raise error
        if self.hook.loss.bears_on_verdicts and hasattr(subject, "fail"):
            subject.fail(error)
        else:
            fault = f"the hook on {self.hook.name} failed with {notices.describe(error)}"
            self.faults.append(fault)
            notices.warn(f"not recorded: {self.hook.loss.what} ({fault})")


def wrap(patch: Patch, original: Function) -> Function:
    """Raises TypeError if `original` does not take what the hook expects."""
    pick = parameters.picker(original, patch.hook.parameters)
    if patch.hook.has_repeats:
        wrapper = _wrapper_for_repeats(patch, original)
    else:
        wrapper = _wrapper(patch, original, pick)
    untraced.mark(wrapper, _Block.__enter__, _Block.__exit__)
    functools.update_wrapper(wrapper, original)
    for attribute in ("cache_clear", "cache_info"):
        if hasattr(original, attribute):
            setattr(wrapper, attribute, getattr(original, attribute))
    patch.wrapper = wrapper
    return wrapper


def _wrapper_for_repeats(patch: Patch, original: Function) -> Function:
    """For a handler that comes after the call. A repeat costs no further call of Python."""
    address, known, extra = repeats.address, patch.known, patch.hook.extra

    def wrapper(self: Any, other: Any, *more: Any, **named: Any) -> Any:
        result = original(self, other, *more, **named) if more or named else original(self, other)
        try:
            row = known.get(address(self._expr))
            entry = row and row.get(address(other._expr))
            if entry and entry[0] is result._expr and entry[1]() is self.shape_env:
                return result
        except AttributeError:  # A ragged size has no expression.
            pass
        if patch.wrapper is wrapper and not _muting.is_set:
            patch.calls += 1
            subject = None
            try:
                handler = patch.handler or patch.load_handler()
                subject = handler.find(self)
                if subject is not None and handler.function(subject, result, self, other, *extra):
                    repeats.remember(known, self, other, result)
            except Exception as error:
                patch.fail(subject, error)
        return result

    return wrapper


def _wrapper(patch: Patch, original: Function, pick: parameters.Pick) -> Function:
    extra = patch.hook.extra

    def wrapper(*args: Any, **kwargs: Any) -> Any:
        subject = None
        if patch.wrapper is wrapper and not _muting.is_set:
            patch.calls += 1
            try:
                handler = patch.handler or patch.load_handler()
                if len(args) < 2 or type(args[1]) not in handler.ignored:
                    subject = handler.find(args[0] if args else None)
            except Exception as error:
                patch.fail(None, error)
        if subject is None:
            return original(*args, **kwargs)

        form, _, function, covers_rewrites, _ = handler
        if form == "after":
            if covers_rewrites:
                covered, subject.covered = subject.covered, True
                try:
                    result = original(*args, **kwargs)
                finally:
                    subject.covered = covered
            else:
                result = original(*args, **kwargs)
            try:
                function(subject, result, *pick(args, kwargs), *extra)
            except Exception as error:
                patch.fail(subject, error)
            return result

        run = _Run(patch, subject, function(subject, *pick(args, kwargs), *extra))
        if form == "within":
            return _Block(run, original(*args, **kwargs))
        run.advance(None)
        try:
            result = original(*args, **kwargs)
        except BaseException as error:
            if (replacement := run.throw(error)) is None:
                raise
            return replacement
        replacement = run.advance(result)
        return result if replacement is None else replacement

    return wrapper


def is_ours(function: Any) -> bool:
    return getattr(function, "__globals__", None) is globals()


class _Run:
    """A generator's way through one call. Once it has ended, for any reason, it stays out."""

    def __init__(self, patch: Patch, subject: Any, steps: Steps) -> None:
        self._patch, self._subject, self._steps = patch, subject, steps

    def advance(self, value: Any) -> Any:
        try:
            self._steps.send(value)
        except StopIteration as end:
            return end.value
        except Exception as error:
            self._patch.fail(self._subject, error)
        return None

    def throw(self, error: BaseException) -> Any:
        """Returns what the generator gives in place of the error, if anything."""
        try:
            self._steps.throw(error)
        except BaseException as raised:
            if raised is not error and isinstance(raised, StopIteration) and raised.value:
                return raised.value
            # A generator turns a StopIteration that passes through it into a RuntimeError.
            is_same = raised is error or isinstance(raised, StopIteration)
            if is_same or (isinstance(error, StopIteration) and raised.__cause__ is error):
                error.__traceback__ = _past_our_frames(error.__traceback__)
            elif isinstance(raised, Exception):
                self._patch.fail(self._subject, raised)
            else:
                raise
        return None


def _past_our_frames(entry: TracebackType | None) -> TracebackType | None:
    while entry and entry.tb_frame.f_globals.get("__name__", "").startswith("tvcheck."):
        entry = entry.tb_next
    return entry


class _Block:
    def __init__(self, run: _Run, manager: Any) -> None:
        self._run, self._manager = run, manager

    def __enter__(self) -> Any:
        self._run.advance(None)
        try:
            entered = self._manager.__enter__()
        except BaseException as error:
            self._run.throw(error)
            raise
        self._run.advance(entered)
        return entered

    def __exit__(self, kind: Any, error: BaseException | None, frames: Any) -> Any:
        try:
            if error is None:
                self._run.advance(None)
            else:
                self._run.throw(error)
        except BaseException:
            self._manager.__exit__(*sys.exc_info())
            raise
        return self._manager.__exit__(kind, error, frames)

"""The one wrapper that stands between PyTorch and every handler.

It passes each call on whole, and keeps a handler's own faults from the job.
"""

import functools
import importlib
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import TracebackType
from typing import Any

from .. import TranslationValidationError
from ..runner import notices
from . import parameters, untraced
from .handlers import Function, Handler, Steps
from .table import Hook


class _Thread(threading.local):
    is_muted = False


_thread = _Thread()


@contextmanager
def muted() -> Iterator[None]:
    """What this thread traces or compiles within is our own doing, and no handler sees it."""
    outer, _thread.is_muted = _thread.is_muted, True
    try:
        yield
    finally:
        _thread.is_muted = outer


class Patch:
    """A hook, and how it fares in this process."""

    def __init__(self, hook: Hook) -> None:
        self.hook = hook
        self.handler: Handler | None = None
        self.calls = 0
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
    pick, extra = parameters.picker(original, patch.hook.parameters), patch.hook.extra

    def wrapper(*args: Any, **kwargs: Any) -> Any:
        subject = None
        if patch.wrapper is wrapper and not _thread.is_muted:
            patch.calls += 1
            try:
                form, find, function, covers_rewrites = patch.handler or patch.load_handler()
                subject = find(args[0] if args else None)
            except Exception as error:
                patch.fail(None, error)
        if subject is None:
            return original(*args, **kwargs)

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

    untraced.mark(wrapper, _Block.__enter__, _Block.__exit__)
    functools.update_wrapper(wrapper, original)
    for attribute in ("cache_clear", "cache_info"):
        if hasattr(original, attribute):
            setattr(wrapper, attribute, getattr(original, attribute))
    patch.wrapper = wrapper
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

"""The wrappers that stand between PyTorch and every handler.

They pass each call on whole, and keep a handler's own faults from the job.
"""

import contextlib
import functools
import importlib
import sys
from types import TracebackType
from typing import Any

from .. import TranslationValidationError
from ..runner import notices
from . import parameters, repeats, untraced
from .handlers import Function, Handler, Steps
from .repeats import NO_ENTRY, NO_ROW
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
        self.known = repeats.new_table() if hook.busy == "operation" else {}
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

    def subject(self, wrapper: Function, first: Any) -> Any:
        """What the handler finds for a call with that first argument. None if it stays out."""
        if self.wrapper is not wrapper or _muting.is_set:
            return None
        self.calls += 1
        try:
            return (self.handler or self.load_handler()).find(first)
        except Exception as error:
            self.fail(None, error)
            return None

    def tell(self, subject: Any, result: Any, *parameters: Any) -> Any:
        """Calls a handler that comes after the target."""
        try:
            return self.handler and self.handler.function(
                subject, result, *parameters, *self.hook.extra
            )
        except Exception as error:
            self.fail(subject, error)
            return None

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
    wrapper = _busy_wrapper(patch, original) or _wrapper(patch, original, pick)
    untraced.mark(wrapper, _Block.__enter__, _Block.__exit__)
    functools.update_wrapper(wrapper, original)
    for attribute in ("cache_clear", "cache_info"):
        if hasattr(original, attribute):
            setattr(wrapper, attribute, getattr(original, attribute))
    patch.wrapper = wrapper
    return wrapper


def _busy_wrapper(patch: Patch, original: Function) -> Function | None:
    """These spell out their parameters, which is faster, and so fit only a target with the same."""
    if patch.hook.busy is None:
        return None
    make = _operation_wrapper if patch.hook.busy == "operation" else _decision_wrapper
    wrapper = make(patch, original)
    return wrapper if parameters.are_same(wrapper, original) else None


def _operation_wrapper(patch: Patch, original: Function) -> Function:
    """Nearly every call is a repeat, or a probe under `suppress_guards`. Those need no handler."""
    known = patch.known

    def wrapper(self: Any, other: Any) -> Any:
        result = original(self, other)
        try:
            row = known.get(self._expr._mhash, NO_ROW)
            left, right, expr, env = row.get(other._expr._mhash, NO_ENTRY)
            if env() is self.shape_env and (
                (left is self._expr and right is other._expr and expr is result._expr)
                or (left, right, expr) == (self._expr, other._expr, result._expr)
            ):
                return result
            if self.shape_env._suppress_guards_tls() and patch.wrapper is wrapper:
                patch.calls += 1
                return result
        except Exception:  # as for a ragged size, which has no expression
            pass
        subject = patch.subject(wrapper, self)
        if subject is not None and patch.tell(subject, result, self, other):
            with contextlib.suppress(Exception):  # The handler then gets its repeats too.
                repeats.remember(known, self, other, result)
        return result

    return wrapper


def _decision_wrapper(patch: Patch, original: Function) -> Function:
    """Most conditions are constants by now, and there is nothing to decide."""
    true, false = sys.modules["sympy"].true, sys.modules["sympy"].false

    def wrapper(
        self: Any,
        orig_expr: Any,
        hint: Any = None,
        fx_node: Any = None,
        size_oblivious: Any = False,
        fallback_value: Any = None,
        *,
        forcing_spec: Any = False,
    ) -> Any:
        if orig_expr is true or orig_expr is false or not (trace := patch.subject(wrapper, self)):
            return original(self, orig_expr, hint, fx_node, size_oblivious, fallback_value,
                            forcing_spec=forcing_spec)  # fmt: skip
        covered, trace.covered = trace.covered, True
        try:
            result = original(self, orig_expr, hint, fx_node, size_oblivious, fallback_value,
                              forcing_spec=forcing_spec)  # fmt: skip
        finally:
            trace.covered = covered
        patch.tell(trace, result, self, orig_expr, hint, fx_node, size_oblivious)
        return result

    return wrapper


def _wrapper(patch: Patch, original: Function, pick: parameters.Pick) -> Function:
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        subject = patch.subject(wrapper, args[0] if args else None)
        if subject is None or patch.handler is None:
            return original(*args, **kwargs)

        form, _, function, covers_rewrites = patch.handler
        if form == "after":
            if covers_rewrites:
                covered, subject.covered = subject.covered, True
                try:
                    result = original(*args, **kwargs)
                finally:
                    subject.covered = covered
            else:
                result = original(*args, **kwargs)
            patch.tell(subject, result, *pick(args, kwargs))
            return result

        run = _Run(patch, subject, function(subject, *pick(args, kwargs), *patch.hook.extra))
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

"""Dumps a compile that failed, and adds the note of `tv-check diagnose` to its exception."""

import sys
from pathlib import Path

from .. import TranslationValidationError
from ..claims.trace import lookup
from ..program.inputs import Json
from ..runner import announcing, checker, ledger, notices, settings, validation
from . import question, tracebacks
from .attempt import Attempt
from .findings import Findings


def report(attempt: Attempt, error: Exception) -> None:
    """Raises only a divergence, which is likely to be why the backend failed."""
    trace = lookup(attempt.shape_env)
    is_ours = any(
        isinstance(each, TranslationValidationError)
        for each in tracebacks.causes(error, attempt.earlier)
    )
    if trace is None or attempt.is_reported or is_ours:
        return
    attempt.is_reported = True
    trace.recording = False
    entry = trace.entry
    checked, saved = validation.check(
        trace,
        attempt.graph,
        lambda: entry or question.entry_so_far(attempt.shape_env),
        lambda: (
            _fields(attempt, error) | {"incomplete": ["steps"] if entry else ["steps", "guards"]}
        ),
    )
    if checked.result is None:
        return
    if checked.result.verdict == "diverges":
        announcing.announce(checked)
    try:
        note = _diagnose(saved)
    except (OSError, checker.CheckerError) as fault:
        notices.warn(f"the failure of {ledger.label(attempt.graph)} has no note: {fault}")
        return
    if sys.version_info >= (3, 11):
        error.add_note(note)
    else:
        notices.show(note)


def _fields(attempt: Attempt, error: Exception) -> Json:
    findings = Findings(attempt, error)
    asked, origin = None, None
    if findings.violation is not None:
        asked, origin = question.about_constraints(attempt)
    elif findings.undecided is not None:
        asked = question.about_data(attempt, findings.undecided.cond)
    failure = findings.fields(origin and origin.origin)
    if origin is not None and origin.static_operand:
        failure["static_operand"] = origin.static_operand
    fields = {"failure": failure, "question": asked, "program": attempt.program()}
    return {name: value for name, value in fields.items() if value is not None}


def _diagnose(dump: Path | bytes) -> str:
    timeout = settings.read().timeout
    piped = dump if isinstance(dump, bytes) else None
    arguments = ["diagnose", "--timeout", str(timeout), "-" if piped else str(dump)]
    return checker.output_of(arguments, piped, timeout).rstrip()

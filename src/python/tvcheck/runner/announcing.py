"""What a verdict does to the job: nothing, a warning, an error, or a way back to eager."""

from collections.abc import Hashable

import torch

from .. import TranslationValidationError
from . import checker, events, fallback, notices, settings
from .ledger import about_dump, label

_TOO_LATE = (
    "\n\nTV_CHECK=fallback cannot run this graph eagerly: it is a backward graph whose forward "
    "graph has run, or it is compiled ahead of time."
)


def announce(checked: events.Checked) -> None:
    options = settings.read()
    objection, title = checked.objection(options), label(checked.dump["graph"])
    if (result := checked.result) is None:
        if objection is not None:
            raise _error(f"{title} went unchecked: {checked.fault}{objection}")
        return
    for warning in result.warnings:
        notices.warn(warning)
    if result.verdict in ("valid", "accepted") and objection is None:
        return
    report = result.report.rstrip() + about_dump(checked.path, result.finding)
    trouble = checked.path and checked.path.parent, _trouble(checked, result)
    if options.mode == "fallback" and result.is_refuted:
        if not fallback.is_possible():
            raise _error(report + _TOO_LATE)
        notices.warn(report, about=trouble)
        notices.warn(f"{title} runs eagerly from now on, since its graph is refuted")
        raise fallback.GivenUpError(report)
    # With `suppress_errors`, Dynamo swallows the exception and runs the function eagerly.
    if objection is None or torch._dynamo.config.suppress_errors:
        notices.warn(report, about=trouble)
    if objection is not None:
        raise _error(report + objection)


def _error(message: str) -> TranslationValidationError:
    return TranslationValidationError(notices.printable(message))


def _trouble(checked: events.Checked, result: checker.Result) -> Hashable:
    """The same for each recompile that meets the same trouble, though their reports differ."""
    answer, title = result.answer, label(checked.dump["graph"])
    if result.finding is not None:
        return result.finding
    if fault := answer.get("far_off"):
        return title, fault["kind"], fault["kernel"]
    steps = (checked.dump["steps"][index] for index in answer.get("undecided", []))
    return title, frozenset((x["expr"], x["compiled"], str(x["stack"][-1])) for x in steps)

"""Runs `tv-check` as a child process, so that no fault of a solver can end the user's job."""

import contextlib
import functools
import importlib.metadata
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path
from typing import Any, NamedTuple

from .settings import Settings

_PROGRAM = "tv-check"
# How long past its own time limit the checker may run before it counts as hung.
_GRACE_SECONDS = 5.0


class CheckerError(Exception):
    """The checker gave no verdict."""


class Result(NamedTuple):
    verdict: str
    report: str
    warnings: list[str]
    answer: dict[str, Any]  # all that `--json` printed


def check(dump: Path | bytes, settings: Settings) -> Result:
    command = [find_program(), "--json", "--timeout", str(settings.timeout)]
    if not settings.bisects:
        command.append("--no-bisect")
    command.append("-" if isinstance(dump, bytes) else str(dump))
    limit = settings.timeout + _GRACE_SECONDS
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
    ) as child:
        try:
            output, errors = child.communicate(dump if isinstance(dump, bytes) else b"", limit)
        except subprocess.TimeoutExpired:
            raise CheckerError(f"{_PROGRAM} gave no answer in {limit:g} s") from None
        finally:
            if child.returncode is None:
                # The whole group, since the checker has workers of its own.
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGKILL)
    return _parse(output, errors.decode(errors="replace").strip(), child.returncode)


def _parse(output: bytes, errors: str, status: int) -> Result:
    try:
        answer = json.loads(output)
        report, warnings = answer.get("report", ""), answer.get("warnings", [])
        result = Result(answer["verdict"], report, warnings, answer)
    except (ValueError, KeyError, TypeError, AttributeError):
        ending = f"signal {-status}" if status < 0 else f"status {status}"
        raise CheckerError(
            f"{_PROGRAM} ended with {ending} and no verdict. {errors}".strip()
        ) from None
    if result.verdict not in ("valid", "diverges", "dead", "unknown"):
        raise CheckerError(f"{_PROGRAM} refused the dump: {result.report.strip() or errors}")
    return result


def find_program() -> str:
    program = os.environ.get("TV_CHECK_BIN") or _installed_program() or shutil.which(_PROGRAM)
    if program is None:
        raise CheckerError(f"{_PROGRAM} is not installed; set TV_CHECK_BIN to its path")
    return program


@functools.cache
def _installed_program() -> str | None:
    """The checker that came with this package, whose folder need not be on PATH."""
    with contextlib.suppress(importlib.metadata.PackageNotFoundError):
        for file in importlib.metadata.files(_PROGRAM) or ():
            if file.name == _PROGRAM and os.access(path := str(file.locate()), os.X_OK):
                return path
    return None

"""Runs `tv-check` as a child process, so that no fault of a solver can end the user's job."""

import contextlib
import functools
import importlib.metadata
import json
import os
import shutil
import signal
import subprocess
import threading
from pathlib import Path
from typing import Any, NamedTuple

from .settings import Settings, accepted_file

_PROGRAM = "tv-check"
_ERROR_STATUS = 2
# How long past its own time limit the checker may run before it counts as hung.
_GRACE_SECONDS = 5.0
_LONGEST_WAIT_SECONDS = 2e6  # `poll` counts milliseconds in 32 bits
# A data loader that another thread forked just then would hold the checker's pipes open for good.
_starting = threading.RLock()
os.register_at_fork(
    before=_starting.acquire, after_in_parent=_starting.release, after_in_child=_starting.release
)


class CheckerError(Exception):
    """The checker gave no verdict."""


class Result(NamedTuple):
    verdict: str
    report: str
    warnings: list[str]
    answer: dict[str, Any]  # all that `--json` printed

    @property
    def is_refuted(self) -> bool:
        return self.verdict in ("diverges", "dead")

    @property
    def finding(self) -> str | None:
        identity: str | None = self.answer.get("finding", {}).get("id")
        return identity

    @property
    def accepted(self) -> tuple[str, ...]:
        return tuple(each["id"] for each in self.answer.get("accepted", ()))


def check(dump: Path | bytes, settings: Settings) -> Result:
    arguments = ["--json", "--timeout", str(settings.timeout), f"--accepted={accepted_file() or 0}"]
    if not settings.bisects:
        arguments.append("--no-bisect")
    if isinstance(dump, bytes):
        return _parse(*run([*arguments, "-"], dump, settings.timeout))
    return _parse(*run([*arguments, str(dump)], None, settings.timeout))


def output_of(arguments: list[str], piped: bytes | None = None, timeout: float = 30.0) -> str:
    """What a command other than the check itself prints."""
    output, errors, status = run(arguments, piped, timeout)
    if status < 0 or status == _ERROR_STATUS or not output:
        raise CheckerError(errors or f"{_PROGRAM} ended with status {status}")
    return output.decode(errors="replace")


def run(arguments: list[str], piped: bytes | None, timeout: float) -> tuple[bytes, str, int]:
    """The output, error text and exit status of `tv-check`, which should end within `timeout`."""
    limit = min(timeout + _GRACE_SECONDS, _LONGEST_WAIT_SECONDS)
    with _start([find_program(), *arguments], piped is not None) as child:
        try:
            output, errors = child.communicate(piped, limit)
        except subprocess.TimeoutExpired:
            raise CheckerError(f"{_PROGRAM} gave no answer in {limit:g} s") from None
        finally:
            if child.returncode is None:
                # The whole group, since the checker has workers of its own.
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGKILL)
    return output, errors.decode(errors="replace").strip(), child.returncode


def _start(command: list[str], reads_input: bool) -> subprocess.Popen[bytes]:
    """The checker ends when its output has no reader, and so does not outlive this process."""
    with _starting:
        return subprocess.Popen(
            command,
            stdin=subprocess.PIPE if reads_input else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )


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
    if result.verdict not in ("valid", "accepted", "diverges", "dead", "unknown"):
        raise CheckerError(f"{_PROGRAM} refused the dump: {result.report.strip() or errors}")
    if status == _ERROR_STATUS:  # The file of accepted findings is broken.
        result.warnings.append(errors.removeprefix(f"{_PROGRAM}: "))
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

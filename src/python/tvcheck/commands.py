"""Runs the commands of `tv-check` other than the check itself."""

from . import checker

_ERROR_STATUS = 2


def output_of(arguments: list[str], piped: bytes | None = None, timeout: float = 30.0) -> str:
    output, errors, status = checker.run(arguments, piped, timeout)
    if status < 0 or status == _ERROR_STATUS or not output:
        raise checker.CheckerError(errors or f"tv-check ended with status {status}")
    return output.decode(errors="replace")

"""The few lines at exit that name the costliest avoidable recompiles."""

import atexit
import functools
import os
import subprocess
import sys
from pathlib import Path

from .. import checker, settings

_SECONDS = 20


def request(folder: Path) -> None:
    if settings.read().checks:
        _register(folder)


@functools.cache
def _register(folder: Path) -> None:
    atexit.register(_show, folder, os.getpid())


def _show(folder: Path, process: int) -> None:
    # A forked child inherits its parent's exit handlers.
    if process != os.getpid() or not folder.is_dir():
        return
    try:
        command = [checker.find_program(), "explain", "--brief", str(folder)]
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS
        )
        if done.stdout and sys.stderr is not None:
            sys.stderr.write(done.stdout.decode(errors="replace"))
    except (checker.CheckerError, OSError, ValueError, subprocess.TimeoutExpired):
        return  # The lines are a courtesy, and the dumps still say it all.

"""The few lines at exit that name the costliest avoidable recompiles."""

import atexit
import functools
import os
import subprocess
import sys
from pathlib import Path

from ..runner import checker, settings

_SECONDS = 20


def request(folder: Path) -> None:
    if settings.read().checks:
        _folders(os.getpid())[folder] = None


@functools.cache
def _folders(process: int) -> dict[Path, None]:
    """A process has several if TV_CHECK_DIR changes while it runs."""
    atexit.register(_show, process)
    return {}


def _show(process: int) -> None:
    # A forked child inherits its parent's exit handlers.
    folders = [str(folder) for folder in _folders(process) if folder.is_dir()]
    if process != os.getpid() or not folders:
        return
    try:
        command = [checker.find_program(), "explain", "--brief", *folders]
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS
        )
        if done.stdout and sys.stderr is not None:
            sys.stderr.write(done.stdout.decode(errors="replace"))
    except (checker.CheckerError, OSError, ValueError, subprocess.TimeoutExpired):
        return  # The lines are a courtesy, and the dumps still say it all.

"""The few lines at exit that name the costliest avoidable recompiles."""

import os
import subprocess
import sys
from pathlib import Path

from ..runner import checker, exiting, settings

_SECONDS = 20
# A process has several if TV_CHECK_DIR changes while it runs.
_folders: dict[Path, None] = {}
os.register_at_fork(after_in_child=_folders.clear)


def request(folder: Path) -> None:
    if settings.read().checks:
        _folders[folder] = None
        exiting.at_exit(_show)


def _show() -> None:
    if not (folders := [str(folder) for folder in _folders if folder.is_dir()]):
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

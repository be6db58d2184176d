"""Runs the commands that analyse a run's dumps."""

import json
import subprocess

from tvcheck.runner import checker


def command(*arguments):
    return subprocess.run(
        [checker.find_program(), *map(str, arguments)], capture_output=True, text=True
    )


def answer(*arguments):
    """The exit status, and what `--json` prints."""
    done = command(*arguments, "--json")
    assert done.stderr == ""
    return done.returncode, json.loads(done.stdout)

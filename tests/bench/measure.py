"""Runs a program for a benchmark, and prints tables."""

import os
import statistics
import subprocess
import tempfile
import time
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def once(command):
    with tempfile.TemporaryFile("w+") as output, tempfile.NamedTemporaryFile("r") as peak:
        # A child of this Python would inherit its peak memory; one of GNU time's does not.
        timed = ["time", "--quiet", "--format", "%M", "--output", peak.name, *command]
        start = time.perf_counter()
        subprocess.run(timed, stdout=output)
        seconds = time.perf_counter() - start
        output.seek(0)
        return Cost(seconds, int(peak.read()) / 1024, output.read())


def measure(*command, runs):
    """The median wall time of the whole process, and its greatest peak memory."""
    costs = [once(list(map(os.fspath, command))) for _ in range(runs)]
    seconds = statistics.median(cost.seconds for cost in costs)
    return Cost(seconds, max(cost.megabytes for cost in costs), costs[0].output)


def print_heading(*names):
    print()
    print_row(*names)
    print("|---" * len(names) + "|")


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)

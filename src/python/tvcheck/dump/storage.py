"""Writes dumps whole or not at all, in a folder that no other process uses."""

import functools
import itertools
import os
import re
import time
from pathlib import Path

_numbers = itertools.count()


def write(content: bytes, root: Path, title: str) -> Path:
    folder = _run_folder(root, os.getpid())
    folder.mkdir(parents=True, exist_ok=True)  # The user may have cleared it since the last graph.
    stem = re.sub(r"[^\w.-]+", "_", title)[:60]
    path = folder / f"{next(_numbers):04}-{stem}.json"
    partial = path.with_suffix(".partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    return path


@functools.cache
def _run_folder(root: Path, process: int) -> Path:
    root.mkdir(parents=True, exist_ok=True)
    rank = re.sub(r"\W", "_", os.environ.get("RANK", "0"))
    name = f"{time.strftime('%Y%m%d-%H%M%S')}-pid{process}-rank{rank}"
    # Machines that share a disk can agree in all three.
    while True:
        try:
            (root / name).mkdir()
        except FileExistsError:
            name += "+"
        else:
            return (root / name).absolute()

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
    try:
        _write_then_name(content, path)
    except (AttributeError, OSError):  # not Linux, or a file system with no unnamed files
        _write_then_rename(content, path)
    return path


def _write_then_name(content: bytes, path: Path) -> None:
    """A file with no name goes with its process, so not even SIGKILL leaves a part behind."""
    with open(os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb") as file:
        file.write(content)
        file.flush()
        # The source is absolute; `src_dir_fd` only makes Python follow it, by calling `linkat`.
        os.link(f"/proc/self/fd/{file.fileno()}", path, src_dir_fd=file.fileno())


def _write_then_rename(content: bytes, path: Path) -> None:
    partial = path.with_suffix(".partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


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

"""Numbers dumps, and writes them to a folder that no other process uses."""

import functools
import gzip
import itertools
import json
import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..runner import files

# Where launchers put a process's rank: torchrun, Open MPI, MPICH, Slurm, and those of one machine.
_RANK_VARIABLES = ("RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID", "LOCAL_RANK")
_numbers = itertools.count()


def encode(dump: dict[str, Any]) -> bytes:
    return json.dumps(dump, allow_nan=False, check_circular=False).encode()


def write(content: bytes, root: Path, title: str, compresses: bool = False) -> Path:
    folder = _run_folder(root, os.getpid(), rank() or 0)
    stem = re.sub(r"[^\w.-]+", "_", title)[:60]
    path = folder / f"{next(_numbers):04}-{stem}.json{'.gz' * compresses}"
    rewrite(path, content)
    return path


def rewrite(path: Path, content: bytes) -> None:
    files.write_whole(path, gzip.compress(content, 6) if path.suffix == ".gz" else content)


@contextmanager
def amending(path: Path) -> Iterator[dict[str, Any]]:
    """For what is learnt of a graph after its dump was written."""
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    dump = json.loads(content)
    yield dump
    if (amended := encode(dump)) != content:
        rewrite(path, amended)


def rank() -> int | None:
    distributed = sys.modules.get("torch.distributed")
    if distributed is not None and distributed.is_available() and distributed.is_initialized():
        return int(distributed.get_rank())
    texts = (os.environ.get(name, "") for name in _RANK_VARIABLES)
    return next((int(text) for text in texts if text.isdecimal() and len(text) < 10), None)


@functools.cache
def _run_folder(root: Path, process: int, number: int) -> Path:
    root.mkdir(parents=True, exist_ok=True)
    name = f"{time.strftime('%Y%m%d-%H%M%S')}-pid{process}-rank{number}"
    # Machines that share a disk can agree in all three.
    while True:
        try:
            (root / name).mkdir()
        except FileExistsError:
            name += "+"
        else:
            return (root / name).absolute()

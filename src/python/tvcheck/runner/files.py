"""The one way in which the package writes a file."""

import os
from pathlib import Path


def write_whole(path: Path, content: bytes) -> None:
    """A reader sees the old file or the new one, never a part. Of two writers, the last wins."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(f".{os.urandom(4).hex()}.partial")
    try:
        try:
            _write_then_name(content, partial)
        except (AttributeError, OSError):  # not Linux, or a file system with no unnamed files
            partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _write_then_name(content: bytes, path: Path) -> None:
    """A file with no name goes with its process, so not even SIGKILL leaves half of it behind."""
    with open(os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb") as file:
        file.write(content)
        file.flush()
        # The source is absolute; `src_dir_fd` only makes Python follow it, by calling `linkat`.
        os.link(f"/proc/self/fd/{file.fileno()}", path, src_dir_fd=file.fileno())

"""Work that is left for the end of the process."""

import atexit
import functools
import os
import sys
from collections.abc import Callable


def at_exit(work: Callable[[], None]) -> None:
    """Once for each process that asks, however often it does. The last to ask comes first."""
    _register(work, os.getpid())


@functools.cache
def _register(work: Callable[[], None], process: int) -> None:
    @functools.cache
    def once() -> None:
        if process == os.getpid():  # A forked child inherits its parent's exit handlers.
            work()

    atexit.register(once)
    # The children of `multiprocessing` end without `atexit`.
    if (workers := sys.modules.get("multiprocessing")) and workers.parent_process() is not None:
        workers.util.Finalize(None, once, exitpriority=0)

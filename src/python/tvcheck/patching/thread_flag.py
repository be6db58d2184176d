"""A flag that is set within a block, for the thread that runs it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class ThreadFlag(threading.local):
    is_set = False

    @contextmanager
    def raised(self) -> Iterator[None]:
        outer, self.is_set = self.is_set, True
        try:
            yield
        finally:
            self.is_set = outer

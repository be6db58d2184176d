"""Runs a job in a forked process, whose crash or side effects cannot reach this one."""

import contextvars
import faulthandler
import multiprocessing.connection
import os
import pickle
import resource
import signal
import sys
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import torch

from ..runner import notices
from .subject import LeftOutError

Send = Callable[[Any], None]
_CRASHES = (signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGILL)
_DONE = "done"
_WRITES = os.O_WRONLY | os.O_RDWR
_OUTSIDE = (
    "socket.",
    "subprocess.",
    "os.system",
    "os.posix_spawn",
    "os.remove",
    "os.rename",
    "os.mkdir",
    "os.rmdir",
    "os.kill",
    "sqlite3.",
)


class Ending(NamedTuple):
    messages: list[Any]
    crash: str | None = None  # the signal's name
    trouble: str | None = None  # any other reason why the job did not finish


def run(job: Callable[[Send], None], patience: float) -> Ending:
    """The process is ended if it sends nothing for `patience` seconds."""
    reader, writer = multiprocessing.connection.Pipe(duplex=False)
    with reader:
        with writer, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Python's, on forking with threads
            if (child := os.fork()) == 0:
                _be_child(job, writer)
        messages: list[Any] = []
        try:
            while reader.poll(patience):
                if (message := pickle.loads(reader.recv_bytes())) == _DONE:
                    return Ending(messages)
                if isinstance(message, LeftOutError):
                    return Ending(messages, trouble=str(message))
                messages.append(message)
            return Ending(messages, trouble=f"a run that took more than {patience:.0f} s")
        except EOFError:
            pass
        finally:
            status = _reap(child)
    if -status in _CRASHES:
        return Ending(messages, crash=signal.Signals(-status).name)
    return Ending(messages, trouble=f"a run whose process ended with status {status}")


def _reap(child: int) -> int:
    """A process that is dying already keeps its own cause."""
    with suppress(ProcessLookupError, ChildProcessError):
        os.kill(child, signal.SIGKILL)
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return 0


def _be_child(job: Callable[[Send], None], writer: Any) -> None:
    def send(message: Any) -> None:
        writer.send_bytes(pickle.dumps(message))

    def work() -> None:
        try:
            job(send)
            send(_DONE)
        except LeftOutError as reason:
            send(LeftOutError(str(reason)))
        except Exception as error:
            send(LeftOutError(failure(error)))

    try:
        parent = os.getppid()
        _cut_off(writer.fileno())
        torch._dynamo.convert_frame.compile_lock = threading.RLock()  # This thread holds the old.
        # GNU OpenMP hangs on the thread that forked, whose pool of workers is gone.
        thread = threading.Thread(target=contextvars.copy_context().run, args=(work,))
        thread.start()
        while thread.is_alive() and os.getppid() == parent:
            thread.join(1)
    finally:
        os._exit(0)


def failure(error: Exception) -> str:
    return f"the comparison itself failed ({notices.describe(error).splitlines()[0][:200]})"


def _cut_off(kept: int) -> None:
    """From the job's terminal, files, sockets and signal handlers."""
    faulthandler.disable()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for number in (*_CRASHES, signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1):
        signal.signal(number, signal.SIG_DFL)
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in map(int, os.listdir("/dev/fd")):
        if descriptor not in (kept, nothing):
            os.dup2(nothing, descriptor)


def forbid_effects() -> None:
    """For the rest of a forked process's life, Python in it can change nothing outside it."""

    def audit(event: str, details: tuple[Any, ...]) -> None:
        if event.startswith(_OUTSIDE) or (event == "open" and details[2] & _WRITES):
            raise PermissionError(event)

    sys.addaudithook(audit)

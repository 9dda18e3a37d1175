"""Runs work in a child process, so that a hang, a crash or greed for memory ends there."""

import ctypes
import logging
import os
import resource
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from typing import Any, NoReturn, TypeVar

import psutil

from shared.errors import DocumentError, Reason, UnavailableError
from shared.formats.faults import is_disk_full

T = TypeVar("T")

MEMORY_BYTES = 4 * 2**30
_POLL_SECONDS = 0.25
_PR_SET_PDEATHSIG = 1

_libc = ctypes.CDLL(None)
_is_confined = False

logger = logging.getLogger(__name__)


def confined(produce: Callable[[], Iterable[T]], timeout: float) -> Iterable[T]:
    """As `isolated`, unless this process is such a child already."""
    return produce() if _is_confined else isolated(produce, timeout, lambda: None)


def isolated(
    produce: Callable[[], Iterable[T]], timeout: float, check: Callable[[], None]
) -> Iterator[T]:
    """What `produce` yields, with at most `timeout` seconds for each item.

    `check` is called while waiting, and may raise to abandon the work. The child must not use the
    database, as its connections are the parent's.
    """
    receiver, sender = Pipe(duplex=False)
    if not (child := os.fork()):
        receiver.close()
        _run_child(produce, sender)
    sender.close()
    try:
        while True:
            kind, value = _receive(receiver, timeout, check)
            if kind == "end":
                return
            if kind == "item":
                yield value
            elif kind == "outage":
                raise UnavailableError(value)
            else:
                raise DocumentError(kind, value)
    finally:
        receiver.close()
        os.kill(child, signal.SIGKILL)
        # Its process group holds the programs that it ran, such as Tesseract.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child, signal.SIGKILL)
        os.waitpid(child, 0)


def _receive(receiver: Connection, timeout: float, check: Callable[[], None]) -> Any:
    # Polls are counted in place of the clock, which also runs while the host is suspended.
    for _ in range(int(timeout / _POLL_SECONDS)):
        if receiver.poll(_POLL_SECONDS):
            try:
                return receiver.recv()
            except (EOFError, OSError):
                return Reason.CRASHED, "it crashed the process that handled it"
        check()
    return Reason.TIMED_OUT, f"it took more than {timeout:,.0f} seconds"


def _run_child(produce: Callable[[], Iterable[object]], sender: Connection) -> NoReturn:
    try:
        _confine()
        for item in produce():
            sender.send(("item", item))
        sender.send(("end", None))
    except DocumentError as error:
        sender.send((error.reason, str(error)))
    except MemoryError:
        sender.send((Reason.TOO_LARGE, f"it needs more than {MEMORY_BYTES // 2**30} GiB of memory"))
    except Exception as error:
        if is_disk_full(error):
            sender.send(("outage", "the disk is full"))
        else:
            logger.exception("a document could not be handled")
    finally:
        os._exit(0)


def die_with_parent(signal_number: signal.Signals = signal.SIGKILL) -> None:
    if sys.platform == "linux":
        _libc.prctl(_PR_SET_PDEATHSIG, int(signal_number))


def _confine() -> None:
    global _is_confined
    _is_confined = True
    os.setpgid(0, 0)
    os.nice(10)
    die_with_parent()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":
        limit = psutil.Process().memory_info().data + MEMORY_BYTES
        _, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if hard == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (limit, hard))

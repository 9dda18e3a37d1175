"""Tells a worker's processes that it was asked to stop, and makes children die with parents."""

import ctypes
import mmap
import signal
import sys
import time

GRACE_SECONDS = 8.0

# Memory that forked processes share. Unlike an Event it has no lock that a killed process holds.
_requested_at = memoryview(mmap.mmap(-1, 8)).cast("d")
_libc = ctypes.CDLL(None)
_PR_SET_PDEATHSIG = 1


class ShutdownError(Exception):
    """The work is too long to finish before the worker stops, and is to be handed back."""


def request() -> None:
    _requested_at[0] = _requested_at[0] or time.monotonic()


def requested() -> bool:
    return _requested_at[0] > 0


def overdue() -> bool:
    return requested() and time.monotonic() - _requested_at[0] > GRACE_SECONDS


def die_with_parent(signal_number: signal.Signals = signal.SIGKILL) -> None:
    if sys.platform == "linux":
        _libc.prctl(_PR_SET_PDEATHSIG, int(signal_number))

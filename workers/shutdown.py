"""Tells a worker's processes that it was asked to stop."""

import mmap
import time

GRACE_SECONDS = 8.0

# Memory that forked processes share. Unlike an Event it has no lock that a killed process holds.
_requested_at = memoryview(mmap.mmap(-1, 8)).cast("d")


class ShutdownError(Exception):
    """The work is too long to finish before the worker stops, and is to be handed back."""


def request() -> None:
    _requested_at[0] = _requested_at[0] or time.monotonic()


def requested() -> bool:
    return _requested_at[0] > 0


def overdue() -> bool:
    return requested() and time.monotonic() - _requested_at[0] > GRACE_SECONDS

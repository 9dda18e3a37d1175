"""Taking turns among the processes and threads of one host."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def file_lock(path: Path) -> Iterator[None]:
    """Waiters sleep in the kernel, and a holder's death frees the lock."""
    with path.open("ab") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            yield
        finally:
            # Closing is not enough where a child was forked meanwhile.
            fcntl.flock(lock, fcntl.LOCK_UN)

"""While single documents keep coming, long tasks go in shorter steps, to let them in sooner."""

import math
import time

from temos.shared.core.batching import GROUP_CHARACTERS, GROUP_ITEMS

_EXPECTED_SECONDS = 10
_SHORTER = 4
"""Such groups take about a fifth more time for each document."""

_last_seen = [-math.inf]


def note() -> None:
    """An urgent task has just had to wait for this process."""
    _last_seen[0] = time.monotonic()


def group_limits() -> tuple[int, int]:
    """The most documents and characters to index at a time."""
    parts = _SHORTER if time.monotonic() - _last_seen[0] < _EXPECTED_SECONDS else 1
    return GROUP_ITEMS // parts, GROUP_CHARACTERS // parts

"""While single documents keep coming, long tasks go in shorter steps, to let them in sooner."""

import math
import time
from functools import lru_cache

from temos.shared.core.batching import GROUP_CHARACTERS, GROUP_ITEMS
from temos.shared.service.service import Service

_EXPECTED_SECONDS = 10
_SHORTER = 4
"""Such groups take about a fifth more time for each document."""


class Urgency:
    def __init__(self) -> None:
        self._last_seen = -math.inf

    def note(self) -> None:
        """An urgent task has just had to wait for this process."""
        self._last_seen = time.monotonic()

    def group_limits(self) -> tuple[int, int]:
        """The most documents and characters to take at a time."""
        parts = _SHORTER if time.monotonic() - self._last_seen < _EXPECTED_SECONDS else 1
        return GROUP_ITEMS // parts, GROUP_CHARACTERS // parts


@lru_cache(maxsize=1)
def urgency_of(_service: Service) -> Urgency:
    return Urgency()

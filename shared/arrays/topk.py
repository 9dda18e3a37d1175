"""Kernels that select the k largest of some positive values."""

import numpy as np

from temos.shared.arrays.compiled import kernel
from temos.shared.arrays.types import Floats, Integer, Ints, Longs

NUMBER_MASK = 0xFFFFFFFF
"""The bits of a sort key that hold its number."""


@kernel
def partition(keys: Longs, count: Integer, limit: Integer) -> None:
    """Move the `limit` largest of the first `count` keys, all different, to the front."""
    low, high = 0, int(count)
    while low < limit < high:
        middle = (low + high) >> 1
        pivot = keys[middle]
        keys[middle] = keys[high - 1]
        front = np.uint64(low)
        # Without a branch, which the processor would mispredict half the time.
        for place in range(np.uint64(low), np.uint64(high - 1)):
            key = keys[place]
            keys[place] = keys[front]
            keys[front] = key
            front += np.uint64(key > pivot)
        split = int(np.int64(front))
        keys[high - 1] = keys[split]
        keys[split] = pivot
        if split < limit:
            low = split + 1
        else:
            high = split


@kernel
def sort_key(value: float, number: Integer) -> Integer:
    """Make an integer that orders by a positive value, then by a number kept in its low half."""
    return (int(np.float32(value).view(np.int32)) << 32) | number


@kernel
def rank_keys(keys: Longs, count: Integer, best: Ints, scores: Floats) -> None:
    """Fill one row of a `Ranking` from the first `count` sort keys."""
    limit = min(int(count), len(best))
    partition(keys, count, limit)
    for place in range(limit):
        key, rank = keys[place], 0
        for rival in range(np.uint64(limit)):
            rank += keys[rival] > key
        best[rank], scores[rank] = key & NUMBER_MASK, np.int32(key >> 32).view(np.float32)
    for place in range(limit, len(best)):
        best[place], scores[place] = -1, 0

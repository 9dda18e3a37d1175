"""Hash tables of 64-bit keys, with open addressing and linear probing.

A table's size is a power of two, and 0 marks a free slot. Models store their tables and keys, so
neither the probing nor the mixing may change.
"""

from typing import TypeVar

import numpy as np

from temos.shared.arrays.compiled import kernel
from temos.shared.arrays.prefetch import prefetch
from temos.shared.arrays.types import Array, Integer, Ints, Keys, Longs

MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
"""2**64 over the golden ratio: multiplying by it spreads keys evenly."""
_MIX_SHIFT, _HALF = np.uint64(29), np.uint64(32)
_ALL_BITS, _LOW_HALF = np.uint64(2**64 - 1), np.uint64(2**32 - 1)
_AHEAD = 16

Hashes = TypeVar("Hashes", np.uint64, Keys)


@kernel
def mix(hashes: Hashes, values: Hashes) -> Hashes:
    """Extend the hash of a sequence by one more value."""
    return (hashes ^ (hashes >> _MIX_SHIFT) ^ values) * MULTIPLIER


def empty_table(keys: int) -> Keys:
    """Make a table that so many keys leave at least half free."""
    return np.zeros(2 << keys.bit_length(), np.uint64)


def is_table(table: Keys) -> bool:
    """Tell whether every search of a stored table ends, as it does only at a free slot."""
    return len(table).bit_count() == 1 and not table.all()


def is_map(table: Keys, keys: int) -> bool:
    """Tell whether a stored table is a map that gives no number beyond those of so many keys."""
    return is_table(table) and bool(np.all(table & _LOW_HALF <= keys))


@kernel
def _probe(table: Keys, start: np.uint64, entry: np.uint64, compared: np.uint64) -> np.uint64:
    """Find the first slot from `start` that is free, or equals `entry` in the compared bits."""
    mask = np.uint64(len(table) - 1)
    slot = start & mask
    while table[slot] and (table[slot] ^ entry) & compared:
        slot = (slot + np.uint64(1)) & mask
    return slot


@kernel
def set_slot(table: Keys, key: np.uint64) -> np.uint64:
    """Find a key's slot in a set, whose slots hold whole keys, or else its free slot."""
    return _probe(table, key, key, _ALL_BITS)


@kernel
def set_insert(table: Keys, keys: Keys) -> Longs:
    """Put the keys in a set, and give the slot of each."""
    slots = np.empty(len(keys), np.int64)
    for at, key in enumerate(keys):
        slots[at] = set_slot(table, key)
        table[slots[at]] = key
    return slots


@kernel
def map_insert(table: Keys, keys: Keys) -> None:
    """Number distinct keys in a map, whose slots hold a key's low half, then its number plus 1."""
    for number, key in enumerate(keys):
        entry = (key << _HALF) | np.uint64(number + 1)
        table[_probe(table, key >> _HALF, entry, _ALL_BITS)] = entry


@kernel
def map_find(table: Keys, keys: Keys) -> Ints:
    """Give each key's number in a map, or -1."""
    numbers = np.empty(len(keys), np.int32)
    for at, key in enumerate(keys):
        later = keys[min(at + _AHEAD, len(keys) - 1)]
        prefetch(table, (later >> _HALF) & np.uint64(len(table) - 1))
        slot = _probe(table, key >> _HALF, key << _HALF, ~_LOW_HALF)
        numbers[at] = np.int64(table[slot] & _LOW_HALF) - 1
    return numbers


@kernel
def place_slot(places: Array, mask: Integer, keys: Keys, key: np.uint64, first: Integer) -> Integer:
    """Find a key's slot in a table that holds places in `keys`, plus 1.

    Places before `first` count as free, so that one table serves many rows without being cleared.
    """
    slot = np.int64(key >> _HALF) & mask
    while places[slot] > first and keys[places[slot] - 1] != key:
        slot = (slot + 1) & mask
    return slot


@kernel
def slot_mask(keys: Integer) -> int:
    """Give the size, less 1, of a table that so many keys leave at least half free."""
    mask = 1
    while mask < 2 * keys:
        mask = 2 * mask + 1
    return mask


@kernel
def factorize(keys: Keys) -> tuple[Ints, Longs]:
    """Number the distinct keys in order of appearance, and tell where each first appears."""
    mask, count = slot_mask(len(keys)), 0
    places, ids = np.zeros(mask + 1, np.int32), np.empty(len(keys), np.int32)
    distinct, firsts = np.empty(len(keys), np.uint64), np.empty(len(keys), np.int64)
    for at, key in enumerate(keys):
        slot = place_slot(places, mask, distinct, key, 0)
        if not places[slot]:
            distinct[count], firsts[count] = key, at
            places[slot] = count = count + 1
        ids[at] = places[slot] - 1
    return ids, firsts[:count]


def find_sorted(known: Keys, keys: Keys) -> Ints:
    """Give each key's place among the sorted known ones, or -1."""
    if not len(known):
        return np.full(len(keys), -1, np.int32)
    places = known.searchsorted(keys).astype(np.int32)
    places[known.take(places, mode="clip") != keys] = -1
    return places

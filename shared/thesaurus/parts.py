"""A thesaurus as bytes: named JSON parts, each compressed alone so that it can be read alone."""

import threading
import zlib
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

import orjson
import zstandard

from temos.shared.core.errors import UnavailableError

SIGNATURE = b"temos thesaurus 1\n"
DERIVED = "derived-3/"
"""Starts the name of each part that only saves time. A new way to derive one needs a new number."""
RAW = ".bytes"
"""Ends the name of a part that is bytes, and not JSON."""
_LONG_LIST, _ITEMS_A_SLICE = 100_000, 2_000


def pack(parts: Mapping[str, object]) -> bytes:
    return _joined({name: _compressed(name, parts[name]) for name in sorted(parts)})


class Parts:
    """Decodes each part once, when it is first asked for."""

    def __init__(self, data: bytes) -> None:
        if not data.startswith(SIGNATURE):
            raise UnavailableError("the stored thesaurus is damaged or from another temos version")
        self._blocks: dict[str, memoryview] = {}
        self._decoded: dict[str, Any] = {}
        self._lock = threading.RLock()
        start = data.index(b"\n", len(SIGNATURE)) + 1
        for name, size in orjson.loads(data[len(SIGNATURE) : start]).items():
            self._blocks[name] = memoryview(data)[start : start + size]
            start += size
        self.names = [name for name in self._blocks if not name.startswith("derived-")]

    def get(self, name: str) -> Any:
        """Return the part, or an empty mapping if there is none."""
        if name not in self._decoded and name in self._blocks:
            with self._lock:
                if name not in self._decoded:
                    data = _codec(name).decompress(self._blocks[name])
                    self._decoded[name] = data if name.endswith(RAW) else orjson.loads(data)
        return self._decoded.get(name, {})

    def item(self, name: str, position: int) -> Any:
        """Return an item of a list, or None if there is no such part. A slice decodes sooner."""
        if name in self._decoded:
            return self._decoded[name][position]
        number, at = divmod(position, _ITEMS_A_SLICE)
        if name in self._blocks and (sliced := self.get(f"{DERIVED}{name}/{number}")):
            return sliced[at]
        return items[position] if (items := self.get(name)) else None

    def add_slices(self, name: str) -> None:
        """Keep a long list in slices too, for `item`."""
        if len(items := self.get(name)) > _LONG_LIST:
            with self._lock:
                for number, start in enumerate(range(0, len(items), _ITEMS_A_SLICE)):
                    self._decoded[f"{DERIVED}{name}/{number}"] = items[
                        start : start + _ITEMS_A_SLICE
                    ]

    def derived(self, name: str, derive: Callable[[], Mapping[str, object]]) -> Any:
        """Return a derived part. If it was not stored, `derive` makes it and its companions."""
        if DERIVED + name not in self._blocks:
            with self._lock:
                if DERIVED + name not in self._decoded:
                    self._decoded |= {DERIVED + key: part for key, part in derive().items()}
        return self.get(DERIVED + name)

    def to_bytes(self, *, derived: bool) -> bytes:
        with self._lock:
            known = {*self._blocks, *self._decoded} if derived else ()
        names = self.names + sorted(name for name in known if name.startswith(DERIVED))
        return _joined({it: self._blocks.get(it) or _compressed(it, self.get(it)) for it in names})


def _codec(name: str) -> ModuleType:
    return zstandard if name.startswith(DERIVED) else zlib


def _compressed(name: str, part: object) -> bytes:
    return bytes(_codec(name).compress(part if name.endswith(RAW) else orjson.dumps(part), 3))


def _joined(blocks: Mapping[str, bytes | memoryview]) -> bytes:
    sizes = orjson.dumps({name: len(block) for name, block in blocks.items()})
    return b"".join([SIGNATURE, sizes, b"\n", *blocks.values()])

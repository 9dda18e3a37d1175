"""An index's segments, kept small so that erasing a document rewrites only a few others.

tantivy only marks a document as deleted, and its text stays until the segment is merged. Left to
itself it merges without bound, and Python cannot tell it when to merge. So no writer ever sees the
whole index: each works in a folder of its own, on links to the segments that it is to change.
"""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import tantivy
from numpy.typing import NDArray

from temos.shared.core.locks import file_lock
from temos.shared.search import queries
from temos.shared.search.index import SCHEMA

SMALLEST_LIMIT = 500
"""Of a segment's documents. A larger index has larger segments, as each slows a search a little."""
_LARGEST_LIMIT = 10_000
"""tantivy merges segments of up to this size with those of any smaller one."""
_FULL_SEGMENTS = 100
_MERGE = 8
"""tantivy merges as soon as it sees so many segments."""
_MOST_MARKED = 0.3
_WRITER_BYTES = 128_000_000
_FILLER = 0
"""The id of the empty documents that make up the number of segments for a merge."""
_META = "meta.json"

Segment = dict[str, Any]
"""As tantivy lists it."""


class Segments:
    """Use it while holding the index's lock. Searchers see nothing of a change until `publish`."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._bench = folder, folder.with_name("bench")
        self._filler = folder.with_name("filler")
        if not (folder / _META).exists():
            folder.mkdir(exist_ok=True)
            tantivy.Index(SCHEMA, str(folder))
        self._meta = _meta(folder)
        self._published: dict[str, Any] | None = None
        self._ids: dict[str, NDArray[np.int64]] = {}

    def add(self, entries: Iterable[tantivy.Document]) -> None:
        """As one new segment, which should have no more than `SMALLEST_LIMIT`."""
        with self._working_on([]) as index, index.writer(_WRITER_BYTES, 1) as writer:
            for entry in entries:
                writer.add_document(entry)

    def mark_deleted(self, document_ids: Sequence[int]) -> None:
        holders = self.holding(document_ids)
        for start in range(0, len(holders), _MERGE - 1):
            with self._working_on(holders[start : start + _MERGE - 1]) as index:
                _delete(index, document_ids)

    def erase(self, document_ids: Sequence[int]) -> list[tantivy.Searcher]:
        """Also their earlier versions. Returns a searcher of what is left of each segment."""
        return [self._merge([segment], document_ids) for segment in self.holding(document_ids)]

    def holding(self, document_ids: Sequence[int]) -> list[Segment]:
        wanted = np.array(document_ids, np.int64)
        return [it for it in self._meta["segments"] if _any_in(self._ids_of(it), wanted)]

    def tidy(self) -> None:
        """Merge small segments, and drop marked documents from those that have many."""
        size = sum(map(_live, self._meta["segments"])) // _FULL_SEGMENTS
        limit = min(max(size, SMALLEST_LIMIT), _LARGEST_LIMIT)
        small = sorted((it for it in self._meta["segments"] if _live(it) <= limit / 2), key=_live)
        while len(small) >= _MERGE:
            count = np.cumsum([*map(_live, small[:_MERGE])]).searchsorted(limit, "right")
            self._merge(small[:count])
            small = small[count:]
        for segment in self._meta["segments"]:
            if segment["max_doc"] - _live(segment) > _MOST_MARKED * segment["max_doc"] + _MERGE:
                self._merge([segment])

    def publish(self) -> None:
        if self._meta is self._published:
            return
        draft = self._folder / "meta.draft"
        _write(draft, orjson.dumps(self._meta))
        marks = {_stem(it): it["deletes"] for it in self._meta["segments"]}
        # A searcher holds this lock while it opens the segments that it has read of.
        with file_lock(self._folder / ".tantivy-meta.lock"):
            draft.replace(self._folder / _META)
            for name in _names(self._folder):
                stem, _, suffix = name.partition(".")
                outdated = suffix.endswith(".del") and suffix != _marks_suffix(marks.get(stem))
                if name != _META and stem and (stem not in marks or outdated):
                    (self._folder / name).unlink()
        self._published = self._meta

    def _merge(self, segments: Sequence[Segment], without: Sequence[int] = ()) -> tantivy.Searcher:
        with self._working_on(segments, fillers=_MERGE - len(segments)) as index:
            _delete(index, without)
            _delete(index, [_FILLER])
        if any(_stem(it) in map(_stem, segments) for it in self._meta["segments"]):
            raise OSError("tantivy did not merge the segments that it was given")
        return index.searcher()

    @contextmanager
    def _working_on(self, taken: Sequence[Segment], fillers: int = 0) -> Iterator[tantivy.Index]:
        """An index of these segments alone. What it has in the end takes their place."""
        bench = self._bench
        shutil.rmtree(bench, ignore_errors=True)
        bench.mkdir(exist_ok=True)
        stems = set(map(_stem, taken))
        for file in _files(self._folder, stems):
            os.link(file, bench / file.name)
        listed = [*taken, *(self._link_fillers(fillers) if fillers else ())]
        (bench / _META).write_bytes(orjson.dumps(self._meta | {"segments": listed}))
        index = tantivy.Index.open(str(bench))
        index.config_reader("manual")
        yield index
        made = _meta(bench)
        index.reload()
        self._note_ids(index, made["segments"], stems)
        for file in _files(bench, set(map(_stem, made["segments"]))):
            file.replace(self._folder / file.name)
        shutil.rmtree(bench, ignore_errors=True)  # A thread of tantivy may yet make a lock file.
        others = [it for it in self._meta["segments"] if _stem(it) not in stems]
        self._meta = made | {"segments": others + made["segments"]}

    def _link_fillers(self, count: int) -> list[Segment]:
        if not (self._filler / _META).exists() or not _meta(self._filler)["segments"]:
            self._filler.mkdir(exist_ok=True)
            with tantivy.Index(SCHEMA, str(self._filler)).writer(_WRITER_BYTES, 1) as writer:
                entry = tantivy.Document()
                entry.add_unsigned("id", _FILLER)
                writer.add_document(entry)
        [original] = _meta(self._filler)["segments"]
        copies = [original | {"segment_id": str(uuid.uuid4())} for _ in range(count)]
        for file in _files(self._filler, {_stem(original)}):
            for copy in copies:
                os.link(file, f"{self._bench}/{_stem(copy)}{file.suffix}")
        return copies

    def _note_ids(self, index: tantivy.Index, segments: Sequence[Segment], known: set[str]) -> None:
        """Beside each new segment, the ids of all the documents whose text it has."""
        for number, segment in enumerate(segments):
            if _stem(segment) not in known:
                places = [tantivy.DocAddress(number, at) for at in range(segment["max_doc"])]
                ids = np.array(index.searcher().fast_field_values("id", places), np.int64)
                _write(self._bench / f"{_stem(segment)}.ids", np.sort(ids).tobytes())

    def _ids_of(self, segment: Segment) -> NDArray[np.int64]:
        if (stem := _stem(segment)) not in self._ids:
            self._ids[stem] = np.frombuffer((self._folder / f"{stem}.ids").read_bytes(), np.int64)
        return self._ids[stem]


def _delete(index: tantivy.Index, document_ids: Sequence[int]) -> None:
    """Leaving the writer's block commits, and waits for the merge that this may start."""
    with index.writer(_WRITER_BYTES, 1) as writer:
        writer.delete_documents_by_query(queries.documents(document_ids))


def _any_in(ascending: NDArray[np.int64], wanted: NDArray[np.int64]) -> bool:
    return bool((ascending.take(ascending.searchsorted(wanted), mode="clip") == wanted).any())


def _files(folder: Path, stems: set[str]) -> list[Path]:
    return [folder / name for name in _names(folder) if name.partition(".")[0] in stems]


def _names(folder: Path) -> list[str]:
    return os.listdir(folder)  # noqa: PTH208  # A Path for each of a thousand files is slow.


def _write(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _meta(folder: Path) -> dict[str, Any]:
    return dict(orjson.loads((folder / _META).read_bytes()))


def _stem(segment: Segment) -> str:
    """What the names of its files start with."""
    return str(segment["segment_id"]).replace("-", "")


def _marks_suffix(marks: dict[str, int] | None) -> str:
    return f"{marks['opstamp']}.del" if marks else ""


def _live(segment: Segment) -> int:
    return int(segment["max_doc"] - (segment["deletes"] or {}).get("num_deleted_docs", 0))

"""One project's index on this host: its folder, its schema and consistent views of it."""

import hashlib
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import orjson
import tantivy

from temos.shared.core.locks import file_lock
from temos.shared.language.analyzer import ANALYZER_VERSION
from temos.shared.search.request import Facet
from temos.shared.search.vocabulary import GramIndex
from temos.shared.service.service import Service
from temos.shared.store.secrets import shared_secret
from temos.shared.store.tables.projects import Project
from temos.shared.thesaurus import Thesaurus

FORMAT = 5
_KNOWN_TERMS = 10_000
SEGMENTS = "tantivy"
"""The folder, within an index's own, that tantivy reads."""


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_unsigned_field("id", indexed=True, fast=True)
    builder.add_unsigned_field("owner", indexed=True)
    # The analyzer has made the terms already; tantivy only cuts them apart.
    builder.add_text_field("stems", tokenizer_name="whitespace", index_option="position")
    builder.add_text_field("words", tokenizer_name="whitespace", index_option="freq")
    builder.add_text_field("title", tokenizer_name="whitespace", index_option="basic")
    builder.add_text_field("name", tokenizer_name="raw", index_option="basic")
    # The descriptor facet has the broader terms too; this has only those that were given.
    builder.add_text_field("given", tokenizer_name="raw", index_option="basic")
    for facet in Facet:
        builder.add_text_field(facet, fast=True, tokenizer_name="raw", index_option="basic")
    builder.add_unsigned_field("length", fast=True)
    builder.add_unsigned_field("distinct", fast=True)
    builder.add_bytes_field("bag_words", stored=True)
    builder.add_bytes_field("bag_rows", stored=True)
    return builder.build()


SCHEMA = _schema()


@dataclass
class IndexState:
    """How far the index has come. It is saved after each commit, so a crash only repeats work."""

    revision: int = 0
    fingerprint: int = 0
    """Of the change with that revision, which a database restored from a backup may not have."""
    thesaurus: str | None = None
    rewriting_after: int | None = None
    """The last document that the present rewrite has reached."""
    rewrite_wanted: bool = False
    erased_revision: int = 0
    """The vocabulary, too, has no word of the documents that were deleted up to this revision."""
    built: bool = False
    """Whether the first rewrite, which fills a new index, has ended."""
    vocabulary: str | None = None
    vocabulary_due: float | None = None
    """When to make the vocabulary again, if documents have changed since it was made."""
    vocabulary_rest_until: float = 0.0
    stamp: str = ""

    def is_behind(self, project: Project) -> bool:
        return not self.built or self.revision < project.revision

    def holds_deleted(self, project: Project) -> bool:
        return bool(self.stamp) and self.erased_revision < project.erased_revision


class Snapshot:
    """The index as one commit left it."""

    def __init__(self, folder: Path, state: IndexState) -> None:
        self.state = state
        self.vocabulary = GramIndex.open(folder / state.vocabulary if state.vocabulary else None)
        blob = state.thesaurus
        self.thesaurus = _thesaurus(_thesaurus_file(folder, blob)) if blob else Thesaurus.build([])
        self.searcher = _searcher(folder / SEGMENTS if state.stamp else None)
        self.frequency = lru_cache(maxsize=_KNOWN_TERMS)(self.searcher.doc_freq)
        """How many documents have a term in a field. Asking tantivy visits every segment."""

    @cached_property
    def languages(self) -> dict[str, int]:
        return dict(self.searcher.terms_with_prefix(Facet.LANGUAGE, ""))

    @cached_property
    def documents(self) -> int:
        """As in tantivy's own frequencies, deleted documents count until they are merged away."""
        return sum(self.languages.values())

    @cached_property
    def main_languages(self) -> list[str]:
        return [code for code, count in self.languages.items() if count > self.documents / 4]

    def count(self, query: tantivy.Query) -> int:
        count: int = self.searcher.search(query, 1, count=True).count  # type: ignore[attr-defined]
        return count

    def document_ids(self, addresses: list[tantivy.DocAddress]) -> list[int]:
        return [int(id_ or 0) for id_ in self.searcher.fast_field_values("id", addresses)]


class SearchIndex:
    def __init__(self, service: Service, project: Project) -> None:
        # A restore gives the installation a new secret, and so every host a new folder.
        origin = shared_secret(service.database, "installation"), project.created_at.isoformat()
        digest = hashlib.sha256(orjson.dumps([*origin, FORMAT, ANALYZER_VERSION])).hexdigest()
        self.folder = indexes_folder(service.settings.home) / f"{project.id}-{digest[:16]}"

    def state(self) -> IndexState:
        return _state(self._saved())

    def snapshot(self, *, afresh: bool = False) -> Snapshot:
        if afresh:
            _snapshots(self.folder).drop()
        try:
            return _snapshots(self.folder).of(self._saved())
        except FileNotFoundError:
            # The writer replaced the vocabulary or the thesaurus between our two reads.
            return _snapshots(self.folder).of(self._saved())

    def save(self, state: IndexState) -> None:
        state.stamp = secrets.token_hex(8)
        draft = self.folder / "state.draft"
        draft.write_bytes(orjson.dumps(state))
        draft.replace(self.folder / "state.json")

    def keep_thesaurus(self, thesaurus_blob: str, thesaurus: Thesaurus) -> None:
        draft = self.folder / "thesaurus.draft"
        draft.write_bytes(thesaurus.to_bytes(indexed=True))
        draft.replace(_thesaurus_file(self.folder, thesaurus_blob))

    def drop_leftovers(self, state: IndexState) -> None:
        """The vocabularies and thesauri that the saved state no longer points to."""
        for folder in self.folder.glob("vocabulary-*"):
            if folder.name != state.vocabulary:
                shutil.rmtree(folder)
        for file in self.folder.glob("thesaurus-*"):
            if file != _thesaurus_file(self.folder, state.thesaurus or ""):
                file.unlink()

    def searcher(self) -> tantivy.Searcher:
        """Of what was last published, which the saved state may not have reached yet."""
        return _searcher(self.folder / SEGMENTS)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The turn of this host's one writer. A process that dies gives it up."""
        self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder.mkdir(exist_ok=True)
        with file_lock(self.folder / "lock"):
            yield

    def clear(self) -> None:
        """Call this while holding the lock."""
        (self.folder / "state.json").unlink(missing_ok=True)
        for part in self.folder.iterdir():
            if part.is_dir():
                shutil.rmtree(part)

    def _saved(self) -> bytes:
        try:
            return (self.folder / "state.json").read_bytes()
        except FileNotFoundError:
            return b"{}"


def _searcher(folder: Path | None) -> tantivy.Searcher:
    index = tantivy.Index.open(str(folder)) if folder else tantivy.Index(SCHEMA)
    return index.searcher()


def indexes_folder(home: Path) -> Path:
    return home / "search"


def _thesaurus_file(folder: Path, thesaurus_blob: str) -> Path:
    return folder / f"thesaurus-{thesaurus_blob}"


@lru_cache(maxsize=4)
def _thesaurus(file: Path) -> Thesaurus:
    return Thesaurus.from_bytes(file.read_bytes())


def _state(saved: bytes) -> IndexState:
    try:
        return IndexState(**orjson.loads(saved))
    except orjson.JSONDecodeError:
        # A power cut can leave the file empty. The change log has all that it stood for.
        return IndexState()


class _Snapshots:
    """Keeps a folder's newest snapshot, and lets go of the files of older ones."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._newest: tuple[bytes, Snapshot] | None = None

    def drop(self) -> None:
        self._newest = None

    def of(self, saved: bytes) -> Snapshot:
        newest = self._newest
        if newest is None or newest[0] != saved:
            newest = self._newest = saved, Snapshot(self._folder, _state(saved))
        return newest[1]


_snapshots = lru_cache(maxsize=32)(_Snapshots)

"""Keeping an index up to date from the change log."""

import secrets
import shutil
import time
import zlib
from collections.abc import Iterable, Sequence

import orjson
import tantivy

from shared.documents import Progress, no_progress
from shared.search import queries
from shared.search.entries import entries
from shared.search.index import SearchIndex, State
from shared.search.vocabulary import Vocabulary
from shared.service import Service
from shared.store import changes, collection
from shared.store.collection import Item
from shared.store.tables.batches import Change
from shared.store.tables.projects import Project
from shared.thesaurus import Thesaurus

_CHANGES_AT_ONCE = 8
_WRITER_BYTES = 128_000_000
_COMMAND_SECONDS = 10.0
_VOCABULARY_REST = 10
"""Times as long as making the vocabulary took."""


class Feeder:
    """Brings an index to the revision that `project` had when it was read, or further."""

    def __init__(self, service: Service, project: Project) -> None:
        self._index = SearchIndex(service, project)
        self._service = service
        self._database = service.database
        self._project = project

    def start_again(self) -> None:
        with self._index.locked():
            self._index.clear()

    def catch_up(self, progress: Progress = no_progress, *, rewrite: bool = True) -> None:
        """Return once a search will find all that the project held."""
        while True:
            with self._index.locked():
                state = self._trusted_state()
                behind = state.is_behind(self._project)
                if not behind and not (rewrite and _needs_rewrite(state, self._project)):
                    if state.vocabulary_due is not None:
                        self._make_vocabulary(state)
                    return
                self._write(state, _COMMAND_SECONDS, rewrite=rewrite or not state.built)
            held = self._index.snapshot().searcher.num_docs
            with self._database.read() as session:
                total = collection.size(session, self._project.id)
            progress("updating the search index", held / max(total, 1))

    def advance(self, seconds: float) -> bool:
        """Work for about that long, on changes before a rewrite. False if there was no work."""
        state = self._index.state()
        if (
            not _needs_writing(state, self._project)
            and not _needs_vocabulary(state)
            and self._opens()
        ):
            return False
        with self._index.locked():
            state = self._trusted_state()
            if _needs_writing(state, self._project):
                self._write(state, seconds, rewrite=True)
            if _needs_vocabulary(state):
                self._make_vocabulary(state)
        return True

    def _trusted_state(self) -> State:
        """The saved state, unless the index is damaged or the log is not the one it was fed."""
        state = self._index.state()
        if (
            state.stamp
            and self._fingerprint_at(state.revision) == state.fingerprint
            and self._opens(afresh=_needs_writing(state, self._project))
        ):
            return state
        self._index.clear()
        # Writing each document once, and following the log from here, beats replaying all of it.
        state = State(self._project.revision, thesaurus=self._project.thesaurus_blob)
        state.fingerprint, state.rewriting_after = self._fingerprint_at(state.revision), 0
        return state

    def _fingerprint_at(self, revision: int) -> int:
        with self._database.read() as session:
            last = changes.since(session, self._project.id, revision - 1, 1) if revision else []
        return _fingerprint(last[0]) if last else 0

    def _opens(self, *, afresh: bool = False) -> bool:
        try:
            self._index.snapshot(afresh=afresh)
        except (OSError, ValueError, EOFError):
            return False
        return True

    def _write(self, state: State, seconds: float, *, rewrite: bool) -> None:
        deadline = time.monotonic() + seconds
        if state.thesaurus != self._project.thesaurus_blob:
            state.thesaurus, state.rewrite_wanted = self._project.thesaurus_blob, True
        thesaurus = self._service.thesaurus(self._project) if state.thesaurus else None
        commit = _Commit(self._index.open(), thesaurus)
        try:
            while self._take_changes(commit, state) or (rewrite and self._rewrite(commit, state)):
                if time.monotonic() > deadline:
                    break
            commit.writer.commit()
            state.vocabulary_due = state.vocabulary_rest_until
            self._index.save(state)
        finally:
            commit.writer.wait_merging_threads()

    def _take_changes(self, commit: "_Commit", state: State) -> bool:
        with self._database.read() as session:
            log = changes.since(session, self._project.id, state.revision, _CHANGES_AT_ONCE)
            changed: set[int] = set()
            for change in log:
                changed.update(change.document_ids)
                state.revision, state.fingerprint = change.revision, _fingerprint(change)
                if len(changed) >= collection.PAGE:
                    break
            for items in collection.pages_of(session, list(changed)) if log else ():
                commit.replace(items)
                changed -= {item.document_id for item in items}
        state.rewrite_wanted |= commit.delete(changed)
        return bool(log)

    def _rewrite(self, commit: "_Commit", state: State) -> bool:
        """tantivy only marks a document as deleted, but drops a segment that has no other left.

        So writing every document again, a page at each call, removes deleted text from the disk.
        """
        if state.rewriting_after is None:
            if not state.rewrite_wanted:
                return False
            state.rewriting_after, state.rewrite_wanted = 0, False
        with self._database.read() as session:
            items = collection.page(session, self._project.id, state.rewriting_after)
        commit.replace(items)
        state.rewriting_after = items[-1].document_id if items else None
        state.built |= not items
        return True

    def _make_vocabulary(self, state: State) -> None:
        start = time.time()
        searcher = self._index.open().searcher()
        means = {field: {"avg": {"field": field}} for field in ("length", "distinct")}
        sizes = searcher.aggregate(tantivy.Query.all_query(), means)
        vocabulary = Vocabulary.build(
            dict(searcher.terms_with_prefix("words", "")),
            searcher.num_docs,
            *(sizes[field]["value"] or 0 for field in means),
        )
        older = list(self._index.folder.glob("vocabulary-*"))
        state.vocabulary, state.vocabulary_due = f"vocabulary-{secrets.token_hex(4)}", None
        vocabulary.save(self._index.folder / state.vocabulary)
        state.vocabulary_rest_until = time.time() + _VOCABULARY_REST * (time.time() - start)
        self._index.save(state)
        for folder in older:
            shutil.rmtree(folder)


def _needs_writing(state: State, project: Project) -> bool:
    return not state.built or state.revision != project.revision or _needs_rewrite(state, project)


def _needs_rewrite(state: State, project: Project) -> bool:
    under_way = state.rewrite_wanted or state.rewriting_after is not None
    return under_way or state.thesaurus != project.thesaurus_blob


def _needs_vocabulary(state: State) -> bool:
    return state.vocabulary_due is not None and state.vocabulary_due <= time.time()


class _Commit:
    """The documents that one commit adds, replaces and deletes."""

    def __init__(self, index: tantivy.Index, thesaurus: Thesaurus | None) -> None:
        self.writer = index.writer(_WRITER_BYTES, 1)
        self._before = index.searcher()
        self._thesaurus = thesaurus
        self._added: set[int] = set()

    def replace(self, items: Sequence[Item]) -> None:
        self.delete(item.document_id for item in items)
        for entry in entries(items, self._thesaurus):
            self.writer.add_document(entry)
        self._added.update(item.document_id for item in items)

    def delete(self, document_ids: Iterable[int]) -> bool:
        """Whether the index has text of any of them, even if only marked as deleted."""
        held = [it for it in document_ids if it in self._added or self._before.doc_freq("id", it)]
        if held:
            self.writer.delete_documents_by_query(queries.documents(held))
        return bool(held)


def _fingerprint(change: Change) -> int:
    return zlib.crc32(orjson.dumps([change.revision, change.document_ids]))

"""Keeping an index up to date from the change log."""

import math
import secrets
import time
import zlib
from collections import Counter
from collections.abc import Sequence

import orjson
import tantivy

from temos.shared.batches import changes, collection
from temos.shared.batches.collection import Item
from temos.shared.core.documents import Progress, no_progress
from temos.shared.language.dictionary import prepare
from temos.shared.search import queries
from temos.shared.search.entries import entries
from temos.shared.search.grams import words_of
from temos.shared.search.index import SEGMENTS, IndexState, SearchIndex, Snapshot
from temos.shared.search.segments import SMALLEST_LIMIT, Segments
from temos.shared.search.vocabulary import GramIndex
from temos.shared.service.service import Service
from temos.shared.store.tables.batches import Change
from temos.shared.store.tables.projects import Project

_CHANGES_AT_ONCE = 8
_FEW = 20
_ERASING_SECONDS = 15
"""The longest wait for a vocabulary that lacks the words of deleted documents."""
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
        # So that no search waits for a dictionary's first reading.
        for language in self._index.snapshot().main_languages:
            prepare(language)
        return True

    def erase_by(self, deadline: float) -> None:
        """Take deleted documents out, or drop the index if the time is too short for that."""
        with self._index.locked():
            state = self._trusted_state()
            if state.stamp and time.monotonic() < deadline:
                self._write(state, deadline - time.monotonic(), rewrite=False)
            if state.revision < self._project.erased_revision:
                self._index.clear()
            elif state.holds_deleted(self._project):
                self._make_vocabulary(state)

    def _trusted_state(self) -> IndexState:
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
        state = IndexState(self._project.revision)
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

    def _write(self, state: IndexState, seconds: float, *, rewrite: bool) -> None:
        deadline = time.monotonic() + seconds
        blob = self._project.thesaurus_blob
        if state.thesaurus != blob:
            state.thesaurus, state.rewrite_wanted = blob, bool(state.stamp)
            if blob:
                self._index.keep_thesaurus(blob, self._service.thesaurus(self._project))
        segments = Segments(self._index.folder / SEGMENTS)
        steps = [self._take_changes, *([self._rewrite] if rewrite else [])]
        while any(step(segments, state) for step in steps):
            if time.monotonic() > deadline:
                break
        segments.publish()
        if state.vocabulary_due is None or not state.vocabulary:
            state.erased_revision = state.revision
        self._index.save(state)
        self._index.drop_leftovers(state)

    def _take_changes(self, segments: Segments, state: IndexState) -> bool:
        with self._database.read() as session:
            log = changes.since(session, self._project.id, state.revision, _CHANGES_AT_ONCE)
            changed: set[int] = set()
            for last in log:
                changed.update(last.document_ids)
                if len(changed) >= collection.PAGE:
                    break
            for items in collection.pages_of(session, list(changed)) if log else ():
                self._replace(segments, state, items)
                changed -= {item.document_id for item in items}
        if changed and segments.holding(list(changed)):
            self._erase(segments, state, list(changed))
        if log:
            state.revision, state.fingerprint = last.revision, _fingerprint(last)
        return bool(log)

    def _rewrite(self, segments: Segments, state: IndexState) -> bool:
        """Write every document again, a page at each call."""
        if state.rewriting_after is None:
            if not state.rewrite_wanted:
                return False
            state.rewriting_after, state.rewrite_wanted = 0, False
        with self._database.read() as session:
            items = collection.page(session, self._project.id, state.rewriting_after)
        self._replace(segments, state, items)
        state.rewriting_after = items[-1].document_id if items else None
        state.built |= not items
        return True

    def _replace(self, segments: Segments, state: IndexState, items: Sequence[Item]) -> None:
        project = self._project
        thesaurus = self._service.thesaurus(project) if project.thesaurus_blob else None
        segments.mark_deleted([item.document_id for item in items])
        for start in range(0, len(items), SMALLEST_LIMIT):
            segments.add(entries(items[start : start + SMALLEST_LIMIT], thesaurus))
        segments.tidy()
        _want_vocabulary(state)

    def _erase(self, segments: Segments, state: IndexState, document_ids: Sequence[int]) -> None:
        """The vocabulary loses the words that only these had, unless it is to be made again."""
        neighbours = segments.erase(document_ids)
        if state.vocabulary and state.vocabulary_due is None and len(document_ids) <= _FEW:
            before = self._index.snapshot()
            if lost := _words_only_of(before, document_ids, neighbours):
                self._keep_vocabulary(state, before.vocabulary.without(lost))
        else:
            _want_vocabulary(state, time.time() + _ERASING_SECONDS)
        # Once the documents are gone, nothing would tell a new start that their words are not.
        self._index.save(state)
        segments.publish()

    def _make_vocabulary(self, state: IndexState) -> None:
        start = time.time()
        searcher = self._index.searcher()
        means = {field: {"avg": {"field": field}} for field in ("length", "distinct")}
        sizes = searcher.aggregate(tantivy.Query.all_query(), means)
        vocabulary = GramIndex.build(
            dict(searcher.terms_with_prefix("words", "")),
            searcher.num_docs,
            *(sizes[field]["value"] or 0 for field in means),
        )
        self._keep_vocabulary(state, vocabulary)
        state.vocabulary_due, state.erased_revision = None, state.revision
        state.vocabulary_rest_until = time.time() + _VOCABULARY_REST * (time.time() - start)
        self._index.save(state)
        self._index.drop_leftovers(state)

    def _keep_vocabulary(self, state: IndexState, vocabulary: GramIndex) -> None:
        state.vocabulary = f"vocabulary-{secrets.token_hex(4)}"
        vocabulary.save(self._index.folder / state.vocabulary)


def _needs_writing(state: IndexState, project: Project) -> bool:
    return not state.built or state.revision != project.revision or _needs_rewrite(state, project)


def _needs_rewrite(state: IndexState, project: Project) -> bool:
    under_way = state.rewrite_wanted or state.rewriting_after is not None
    return under_way or state.thesaurus != project.thesaurus_blob


def _needs_vocabulary(state: IndexState) -> bool:
    return state.vocabulary_due is not None and state.vocabulary_due <= time.time()


def _want_vocabulary(state: IndexState, latest: float = math.inf) -> None:
    due = state.vocabulary_rest_until if state.vocabulary_due is None else state.vocabulary_due
    state.vocabulary_due = min(due, latest)


def _words_only_of(
    snapshot: Snapshot, document_ids: Sequence[int], neighbours: Sequence[tantivy.Searcher]
) -> list[str]:
    """Most words are found among the neighbours, which spares a look into every segment."""
    hits = snapshot.searcher.search(queries.documents(document_ids), len(document_ids), False).hits
    bags = (snapshot.searcher.doc(address)["bag_words"][0] for _, address in hits)
    return [
        word
        for word, own in Counter(it for bag in bags for it in words_of(bag)).items()
        if not any(it.doc_freq("words", word) for it in neighbours)
        and snapshot.count(queries.term("words", word)) <= own
    ]


def _fingerprint(change: Change) -> int:
    return zlib.crc32(orjson.dumps([change.revision, change.document_ids]))

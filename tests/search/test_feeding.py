import time
from concurrent.futures import ThreadPoolExecutor

import orjson
import tantivy
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import update

from benchmarks import stored
from temos.shared.batches import changes, collection
from temos.shared.core.documents import Document
from temos.shared.operations import removal
from temos.shared.projects import projects
from temos.shared.projects.dissolution import dissolve
from temos.shared.search import erasure, segments
from temos.shared.search.feeding import Feeder
from temos.shared.search.index import SearchIndex
from temos.shared.search.request import Facet
from temos.shared.search.searching import catch_up
from temos.shared.search.vocabulary import GramIndex
from temos.shared.store.tables.base import now
from temos.shared.store.tables.batches import Change, StoredDocument
from temos.shared.store.tables.reviews import Review
from temos.shared.thesaurus import Concept, Thesaurus
from tests.conftest import on_both_databases


def on_disk(library, word):
    """In any segment, deleted documents included, or in any file as it stands."""
    folder = SearchIndex(library.service, library.project).folder
    in_segments = tantivy.Index.open(str(folder / "tantivy")).searcher().doc_freq("words", word)
    files = [path for path in folder.rglob("*") if path.is_file()]
    listed = orjson.loads((folder / "tantivy" / "meta.json").read_bytes())["segments"]
    assert len(listed) == sum(path.suffix == ".store" for path in folder.glob("tantivy/*"))
    return bool(in_segments) or any(word.encode() in path.read_bytes() for path in files)


@on_both_databases
def test_new_documents_appear_and_deleted_ones_leave_the_disk(library):
    batch = library.add(Document("secret", "Quixzelbrand cod"))
    assert library.ids("quixzelbrand") == ["secret"]
    assert on_disk(library, "quixzelbrand")
    removal.remove_batch(library.service, batch)
    assert library.ids("quixzelbrand") == library.ids("quixzelbrant") == []
    assert library.ids("cod") == ["cod"]
    assert not on_disk(library, "quixzelbrand")


def segments_of(library):
    folder = SearchIndex(library.service, library.project).folder
    return {path.stem for path in folder.glob("tantivy/*.store")}


def test_a_deletion_rewrites_only_the_segments_that_have_its_text(library):
    assert library.ids("cod") == ["cod"]
    untouched = segments_of(library)
    batch = library.add(Document("secret", "Quixzelbrand herring"))
    library.add(Document("neighbour", "herring"))
    [hit] = library.results("quixzelbrand").hits
    with library.service.database.write() as session:
        # It now has an older copy, marked as deleted, in its first segment.
        changes.record(session, library.project.id, [hit.document_id])
    assert library.results().total == 9
    removal.remove_batch(library.service, batch)
    assert not on_disk(library, "quixzelbrand")
    assert len(segments_of(library)) == 2
    assert untouched < segments_of(library)
    assert library.ids("herring") == library.ids("herrring") == ["neighbour"]


def test_small_segments_are_merged_up_to_a_limit(empty, monkeypatch):
    monkeypatch.setattr(segments, "SMALLEST_LIMIT", 4)
    for number in range(12):
        empty.add(Document(str(number), "herring"))
        assert empty.results("herring").total == number + 1
    assert len(segments_of(empty)) == 6


def test_an_index_that_cannot_be_cleaned_in_time_is_dropped(library, monkeypatch):
    monkeypatch.setattr(erasure, "_SECONDS", 0)
    batch = library.add(Document("secret", "Quixzelbrand"))
    assert library.ids("quixzelbrand") == ["secret"]
    removal.remove_batch(library.service, batch)
    assert not segments_of(library)
    assert library.ids("cod") == ["cod"]


@given(st.dictionaries(st.text("abcš", min_size=1, max_size=6), st.booleans()))
def test_a_vocabulary_without_some_words_is_as_if_built_without_them(words):
    def built(some):
        return GramIndex.build(dict.fromkeys(some, 2), 9, 1, 1)

    mended = built(words).without([*filter(words.get, words), "unknown"])
    fresh = built(it for it in words if not words[it])
    assert mended.of_lengths(0, 9)[1].split() == fresh.of_lengths(0, 9)[1].split()
    for word in words:
        for find in (GramIndex.sharing_4grams, GramIndex.sharing_trigrams):
            found = [[*map(it.word, find(it, word)[0])] for it in (mended, fresh)]
            assert found[0] == found[1]


def test_a_finished_review_replaces_the_descriptors(library):
    [hit] = library.results("cod").hits
    with library.service.database.write() as session:
        place = {"project_id": library.project.id, "batch_id": hit.batch, "language": "en"}
        state = {"version": 1, "finished": True, "saved_at": now(), "finished_at": now()}
        review = {"document_id": hit.document_id, "author": "ona", "descriptors": ["x:bank"]}
        session.add(Review(**place, **state, **review))
        changes.record(session, library.project.id, [hit.document_id])
    assert library.ids(filters={Facet.DESCRIPTOR: ["x:quota"]}) == ["menkė"]
    assert library.ids(filters={Facet.DESCRIPTOR: ["x:bank"]}) == ["loans", "cod"]


def test_a_new_thesaurus_rewrites_the_facets(library):
    assert len(library.ids(filters={Facet.DESCRIPTOR: ["x:fisheries"]})) == 3
    moved = Thesaurus.build([Concept("x:bank"), Concept("x:quota", broader=["x:bank"])])
    blob = stored.new_project(library.service, "other", thesaurus=moved).thesaurus_blob
    with library.service.database.write() as session:
        projects.get(session, "acts").thesaurus_blob = blob
    assert library.ids(filters={Facet.DESCRIPTOR: ["x:bank"]}) == ["loans", "menkė", "cod"]


def test_an_index_of_another_history_or_a_damaged_one_is_made_again(library):
    assert library.ids("cod") == ["cod"]
    with library.service.database.write() as session:
        session.execute(update(StoredDocument).filter_by(name="loans").values(text="Herring"))
        session.execute(update(Change).values(document_ids=[4]))
    assert library.ids("herring") == ["loans"]
    folder = SearchIndex(library.service, library.project).folder
    for damaged in (folder / "state.json", folder / "tantivy" / "meta.json"):
        library.add(Document(damaged.name, "herring"))
        damaged.write_bytes(b"")
        assert damaged.name in library.ids("herring")
    assert library.results().total == 9


def test_changes_go_before_a_rewrite_and_a_crash_repeats_nothing(empty):
    empty.add(*(Document(str(number), "old") for number in range(1100)))
    index = SearchIndex(empty.service, empty.project)

    def one_step():
        return Feeder(empty.service, stored.reread(empty.service, "acts")).advance(0)

    assert one_step()
    before = index.state()
    empty.add(Document("late", "new"))
    assert one_step()
    assert index.snapshot().searcher.doc_freq("words", "new") == 1
    assert not index.state().built
    index.save(before)
    assert empty.results().total == 1101
    assert not one_step()


def test_long_documents_are_read_a_few_at_a_time(empty, monkeypatch):
    monkeypatch.setattr(collection, "_PAGE_BYTES", 40)
    assert empty.ids() == []
    empty.add(*(Document(str(number), "a whole book") for number in range(9)))
    pages = list(collection.pages(empty.service.database, empty.project.id))
    assert [item.id for page in pages for item in page] == list("012345678")
    assert max(map(len, pages)) == 2
    assert empty.results("books").total == 9


def test_writers_take_turns(library):
    def add_and_catch_up(number):
        library.add(Document(f"extra-{number}", "herring"))
        catch_up(library.service, stored.reread(library.service, "acts"))

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(add_and_catch_up, range(8)))
    assert library.results("herring").total == 8


def test_a_running_service_follows_the_log_and_drops_deleted_projects(installation, empty, home):
    def until(condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.1)

    def found():
        return installation.call("GET", "/projects/acts/search?q=narwhal").json()["total"]

    installation.up()
    batch = installation.upload("acts", [("whale.txt", b"The narwhal lives in the Arctic.")])
    until(lambda: found() == 1)
    assert "whale.txt" in installation.run("search", "acts", "narwhal")
    installation.call("DELETE", f"/batches/{batch}")
    until(lambda: found() == 0)
    with empty.service.database.write() as session:
        dissolve(session, projects.get(session, "acts"))
    until(lambda: not list((home / "search").iterdir()))

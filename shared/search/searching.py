"""Searching a project: what the pages, the API and the commands call."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from tantivy import Query

from temos.shared.batches import collection
from temos.shared.batches.collection import Item
from temos.shared.batches.descriptors import STATES
from temos.shared.core.documents import Progress, no_progress
from temos.shared.core.errors import InputError
from temos.shared.formats.decoding import SURROGATE
from temos.shared.search import follower, queries
from temos.shared.search.facets import Counts
from temos.shared.search.feeding import Feeder
from temos.shared.search.index import SearchIndex
from temos.shared.search.names import domain_named
from temos.shared.search.request import (
    MAX_DEPTH,
    MAX_FILTERS,
    Count,
    Facet,
    Hit,
    Named,
    Ranked,
    Request,
    Results,
)
from temos.shared.search.retrieval import Retrieval
from temos.shared.search.snippets import Snippets
from temos.shared.service.service import Service
from temos.shared.store.paging import Window
from temos.shared.store.tables.projects import Project


class Search:
    """A project's collection as this host's index has it now. Make one for each request.

    Where no follower keeps the index, it is first brought up to date.
    """

    def __init__(self, service: Service, project: Project) -> None:
        self._service, self._project = service, project
        self._thesaurus = service.thesaurus(project) if project.thesaurus_blob else None
        self._index = SearchIndex(service, project)
        if not follower.is_running(service.settings.home):
            catch_up(service, project)
        self._snapshot = self._index.snapshot()

    def results(self, request: Request, window: Window, language: str | None = None) -> Results:
        """One page of hits, with snippets and facets. Labels are in `language`."""
        if window.offset + window.size > MAX_DEPTH:
            raise InputError(
                "only the first %(limit)s hits can be listed: narrow the search", limit=MAX_DEPTH
            )
        request, language = self._resolved(request), language or self._project.language
        retrieval = self._retrieval(request)
        counting, snippets = retrieval.count_facets(), Snippets(retrieval.terms)
        ranked = dict(retrieval.ranked(window.offset + window.size)[window.offset :])
        with self._service.database.read() as session:
            items = collection.items(session, ranked)
            hits = [
                self._hit(items[it], ranked[it], snippets, language) for it in ranked if it in items
            ]
            counts = _completed(counting.result(), retrieval, request)
            # A batch with no match may be one that the caller may not see.
            found = [batch for batch, count in counts[Facet.BATCH].items() if count]
            batches = collection.batch_names(session, found)
        # Some matches may have been deleted a moment ago.
        total = counting.total - (len(ranked) - len(hits))
        return Results(
            total=total,
            hits=hits,
            facets={
                facet: self._listed(facet, values, request, batches, language)
                for facet, values in counts.items()
            },
            corrections=retrieval.corrections,
            descriptors=self._named(retrieval.descriptors, language),
            up_to_date=not self._snapshot.state.is_behind(self._project),
        )

    def ranked(self, request: Request, depth: int) -> list[Ranked]:
        return self._retrieval(self._resolved(request)).ranked(depth)

    def document_ids(self, request: Request) -> list[int]:
        """The stored ids of all that a request matches, oldest first. Some may be deleted.

        An export must be whole, so this waits for the index.
        """
        if self._snapshot.state.is_behind(self._project):
            catch_up(self._service, self._project)
            self._snapshot = self._index.snapshot()
        return self._retrieval(self._resolved(request)).document_ids()[::-1]

    def with_descriptor(
        self, uri: str, window: Window, *, owner_id: int | None
    ) -> tuple[int, list[int]]:
        """How many documents have it or a narrower term, and a page of them, the newest first."""
        having = queries.term(Facet.DESCRIPTOR, uri)
        query = queries.within(having, queries.visible_to(owner_id))
        total = self._snapshot.count(query)
        if window.offset >= total:
            return total, []
        found = self._snapshot.searcher.search(query, window.size, False, "id", window.offset)
        return total, [document_id for document_id, _ in found.hits]

    def like_descriptors(
        self, weights: Mapping[str, float], limit: int, among: Request | None = None
    ) -> list[int]:
        """The documents that were given the most of these descriptors, by weight and rarity."""
        among = among or Request()
        boosted = (Query.boost_query(queries.term("given", uri), it) for uri, it in weights.items())
        conditions = queries.visible_to(among.owner_id) + queries.chosen(among.filters)
        query = queries.within(queries.any_of(boosted), conditions)
        hits = self._snapshot.searcher.search(query, limit, False).hits
        return self._snapshot.document_ids([address for _, address in hits])

    def _retrieval(self, request: Request) -> Retrieval:
        return Retrieval(self._snapshot, request)

    def _resolved(self, request: Request) -> Request:
        if sum(map(len, request.filters.values())) > MAX_FILTERS:
            raise InputError("a search may have at most %(limit)s filters", limit=MAX_FILTERS)
        typed = [request.text, *(it for values in request.filters.values() for it in values)]
        if SURROGATE.search("".join(typed)):
            raise InputError("the search is not in UTF-8: check the terminal's encoding")
        filters = {
            facet: [self._value(facet, value.strip()) for value in values if value.strip()]
            for facet, values in request.filters.items()
        }
        return replace(request, filters=filters)

    def _value(self, facet: Facet, typed: str) -> str:
        """The value that the index has for a filter as a user may type it."""
        if facet is Facet.STATE and typed.lower() not in STATES:
            raise InputError("the state must be one of %(names)s", names=", ".join(STATES))
        if facet in {Facet.LANGUAGE, Facet.STATE}:
            return typed.lower()
        if facet not in {Facet.DESCRIPTOR, Facet.DOMAIN}:
            return typed
        if thesaurus := self._thesaurus:
            if typed in thesaurus:
                return typed
            is_domain = facet is Facet.DOMAIN
            if uri := domain_named(thesaurus, typed) if is_domain else thesaurus.resolve(typed):
                return uri
        if facet is Facet.DOMAIN:
            raise InputError("the project's thesaurus has no domain %(typed)s", typed=repr(typed))
        raise InputError("the project's thesaurus has no descriptor %(typed)s", typed=repr(typed))

    def _listed(
        self,
        facet: Facet,
        counts: Mapping[str, int],
        request: Request,
        batches: Mapping[str, str],
        language: str,
    ) -> list[Count]:
        def label(value: str) -> str:
            if self._thesaurus and facet in {Facet.DESCRIPTOR, Facet.DOMAIN}:
                return self._thesaurus.label(value, language)
            if facet is Facet.ENTITY:
                return value.partition(":")[2] or value
            return batches.get(value, value) if facet is Facet.BATCH else value

        chosen = request.filters.get(facet, ())
        listed = [Count(value, label(value), n, value in chosen) for value, n in counts.items()]
        if facet is Facet.YEAR:
            listed.sort(key=lambda count: count.value, reverse=True)
        else:
            listed.sort(key=lambda count: (-count.documents, count.label))
        return sorted(listed, key=lambda count: not count.chosen)

    def _hit(self, item: Item, score: float, snippets: Snippets, language: str) -> Hit:
        return Hit(
            document_id=item.document_id,
            id=item.id,
            score=score,
            title=item.title,
            language=item.language,
            date=item.date,
            batch=item.batch_id,
            descriptors=self._named(item.descriptors, language),
            certainty=item.certainty,
            state=item.state,
            snippet=snippets.of(item),
        )

    def _named(self, uris: Sequence[str], language: str) -> list[Named]:
        thesaurus = self._thesaurus
        return [Named(uri, thesaurus.label(uri, language) if thesaurus else uri) for uri in uris]


def _completed(counts: Counts, retrieval: Retrieval, request: Request) -> Counts:
    """With every chosen value, and the values that may be chosen beside one."""
    for facet, values in request.filters.items():
        if facet in queries.ONE_PER_DOCUMENT:
            counts[facet] = retrieval.count_choices(facet)
        missing = set(values) - counts[facet].keys()
        counts[facet] |= {value: retrieval.count(facet, value) for value in missing}
    return counts


def catch_up(
    service: Service, project: Project, progress: Progress = no_progress, *, rebuild: bool = False
) -> None:
    """Wait until this host's index has all that the project held when it was read."""
    feeder = Feeder(service, project)
    if rebuild:
        feeder.start_again()
    feeder.catch_up(progress, rewrite=not follower.is_running(service.settings.home))

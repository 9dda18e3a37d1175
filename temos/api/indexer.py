"""A project's model, used in this process."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import TYPE_CHECKING, Any, Self

from temos.api.sources import checked
from temos.shared.core.batching import grouped
from temos.shared.core.documents import STORED_SUGGESTIONS, Document, Failure, Indexed
from temos.shared.core.results import result_line
from temos.shared.indexing.model import Model
from temos.shared.indexing.project_model import ProjectModel
from temos.shared.projects import projects
from temos.shared.service.service import Service
from temos.shared.thesaurus import Thesaurus
from temos.shared.thesaurus.selections import selected

if TYPE_CHECKING:
    from temos.shared.indexing.explanations import Explanation


@dataclass(frozen=True)
class Indexer:
    _used: ProjectModel
    _thesaurus: Thesaurus

    @property
    def model(self) -> Model:
        return self._used.model

    def excluding(self, terms: Iterable[str] = (), *, branches: Iterable[str] = ()) -> Self:
        """An indexer that leaves out these descriptors, microthesauri, domains and branches."""
        uris = selected(self._thesaurus, terms, branches, self.model.language)
        return replace(self, _used=self._used.excluding(uris))

    def index(
        self, documents: Iterable[str | Document | Failure], *, limit: int = STORED_SUGGESTIONS
    ) -> Iterator[Indexed | Failure]:
        """One outcome for each text or document, in order, with the best `limit` suggestions."""
        given = enumerate([documents] if isinstance(documents, str) else documents)
        items = (
            Document(str(n), item) if isinstance(item, str) else checked(item) for n, item in given
        )
        groups = grouped((item, len(getattr(item, "text", ""))) for item in items)
        return chain.from_iterable(self._outcomes(group, limit) for group in groups)

    def explain(self, document: str | Document, uris: Sequence[str]) -> list["Explanation"]:
        """The words, passages and similar labelled documents that speak for each descriptor."""
        return self._used.explain(
            Document("", document) if isinstance(document, str) else document, uris
        )

    def label(self, uri: str, language: str | None = None) -> str:
        return self._thesaurus.label(uri, language or self.model.language)

    def line(self, outcome: Indexed | Failure, limit: int | None = None) -> dict[str, Any]:
        """The outcome as the command line and the HTTP API give it."""
        excluded = self._used.policy.excluded
        return result_line(outcome, self.model.id, self._thesaurus, excluded, limit)

    def _outcomes(self, group: list[Document | Failure], limit: int) -> list[Indexed | Failure]:
        readable = [item for item in group if isinstance(item, Document)]
        indexed = iter(self._used.index(readable, limit))
        return [item if isinstance(item, Failure) else next(indexed) for item in group]


def load(project: str, model: str | None = None) -> Indexer:
    """The project's active model, or its model of that id."""
    service = Service()
    with service.database.read() as session:
        stored = projects.get(session, project)
    indexer = Indexer(service.project_model(stored, model), service.thesaurus(stored))
    service.database.close()
    return indexer

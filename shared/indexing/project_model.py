"""A model as a project uses it. Workers, pages, commands and both APIs all index through this."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from temos.shared.core.documents import STORED_SUGGESTIONS, Document, Failure, Indexed
from temos.shared.core.policy import Policy
from temos.shared.indexing.explanations import Explanation
from temos.shared.indexing.model import Model

if TYPE_CHECKING:
    from temos.shared.indexing.revision.layer import Layer


@dataclass(frozen=True)
class ProjectModel:
    model: Model
    policy: Policy
    layer: "Layer | None" = None

    def excluding(self, uris: Iterable[str]) -> Self:
        return replace(self, policy=self.policy.excluding(uris))

    def index(
        self, documents: Sequence[Document], limit: int = STORED_SUGGESTIONS
    ) -> list[Indexed | Failure]:
        """Give each document the best `limit` suggestions that the policy allows."""
        outcomes = self._scored(documents, max(limit, STORED_SUGGESTIONS))
        for outcome in outcomes:
            if isinstance(outcome, Indexed):
                outcome.suggestions = self.policy.applied(outcome.suggestions)[:limit]
        return outcomes

    def to_store(self, documents: Sequence[Document]) -> list[Indexed | Failure]:
        """Give each document a result to which its readers will apply the policy of their day."""
        outcomes = self._scored(documents, STORED_SUGGESTIONS)
        for outcome in outcomes:
            if isinstance(outcome, Indexed):
                outcome.suggestions = self.policy.kept(outcome.suggestions)
        return outcomes

    def explain(self, document: Document, uris: Sequence[str]) -> list[Explanation]:
        if self.layer:
            return self.layer.explain(document, uris, self.policy)
        return self.model.explain(document, uris)

    def _scored(self, documents: Sequence[Document], limit: int) -> list[Indexed | Failure]:
        if self.layer:
            return self.layer.index(documents, self.policy)
        limit += len(self.policy.excluded)
        return self.model.index(documents, limit=limit, precision=self.policy.precision)

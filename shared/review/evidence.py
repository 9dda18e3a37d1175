"""Why a document might have a descriptor, as far as the caller may know."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from temos.shared.batches import documents
from temos.shared.core.documents import Document
from temos.shared.core.roles import Caller
from temos.shared.review import reviews
from temos.shared.service.service import Service
from temos.shared.store.tables.projects import CorpusDocument, Project

if TYPE_CHECKING:
    from temos.shared.indexing.base.method import FieldValue
    from temos.shared.indexing.explanations import KeyPassage, Word

CLEAR_MOVE = 0.05


@dataclass(frozen=True, slots=True)
class ReviewEvidence:
    uri: str
    words: list["Word"]
    passages: list["KeyPassage"]
    similar: list[CorpusDocument]
    """Labelled documents that have the descriptor, the most similar first."""
    fields: list["FieldValue"]
    trained_score: float | None
    revised_score: float | None = None
    """A stored result's, if reviews or own terms have clearly moved it from the trained one."""

    def marks(self, title: str) -> list[tuple[int, int]]:
        """Where the words stand in the `titled` text, in order."""
        shifts = {"title": 0, "text": len(titled(title, ""))}
        spans = (span for word in self.words for span in word.spans)
        return sorted({(start + shifts[field], end + shifts[field]) for field, start, end in spans})


def titled(title: str, text: str) -> str:
    """A document as the reviewer reads it: the title is often the best evidence."""
    return f"{title}\n\n{text}" if title else text


def explain(
    service: Service, project: Project, caller: Caller, document: Document, uris: Sequence[str]
) -> list[ReviewEvidence]:
    """Similar documents come from the corpus as it is now, and an uploader is shown none."""
    from temos.shared.indexing.project_model import ProjectModel

    found, model, layer = [], service.model(project), None
    if project.active_revision:
        from temos.shared.projects import layers

        with service.database.read() as session:
            layer = layers.load(session, project, model, taught=False)
    explanations = ProjectModel(model, project.policy, layer).explain(document, uris)
    with service.database.read() as session:
        for each in explanations:
            keys = [(it.id, it.language) for it in each.similar if caller.sees_all(project.id)]
            similar = reviews.labelled(session, project.id, keys)
            parts = each.words, each.passages, similar, each.fields
            found.append(ReviewEvidence(each.uri, *parts, each.trained_score))
    return found


def explain_stored(
    service: Service, project: Project, caller: Caller, document_id: int, uri: str
) -> ReviewEvidence:
    with service.database.read() as session:
        _, result = documents.get(session, document_id)
        document = documents.load(session, [document_id])[document_id]
    document.language = result.language if result else document.language
    (evidence,) = explain(service, project, caller, document, [uri])
    others = [each for each in evidence.similar if each.document_id != document_id]
    if result and result.revision and evidence.trained_score is not None:
        followed = project.policy.followed(result.suggestions)
        score = next((it.score for it in followed if it.uri == uri), None)
        if score is not None and abs(score - evidence.trained_score) >= CLEAR_MOVE:
            evidence = replace(evidence, revised_score=score)
    return replace(evidence, similar=others)

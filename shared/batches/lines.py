"""A stored document's result as users get it."""

from typing import Any

from sqlalchemy import Row

from temos.shared.batches import documents
from temos.shared.batches.descriptors import Source, rounded
from temos.shared.batches.documents import Described
from temos.shared.batches.versions import DocumentVersion
from temos.shared.core.documents import Indexed
from temos.shared.core.results import Labeller, result_line, warning_lines
from temos.shared.store.tables.projects import Project

QUEUED, FAILED = "queued", "failed"
"""The states of a document that has no descriptors."""


def sent_fields(row: Row[Any]) -> dict[str, Any]:
    """Those that the document has, of a row from `documents.batch_rows`."""
    fields = {"title": row.given_title, "date": row.date, "metadata": row.fields}
    return {name: value for name, value in fields.items() if value}


def standing_line(
    version: DocumentVersion,
    described: Described | None,
    project: Project,
    labeller: Labeller,
    limit: int | None = None,
) -> dict[str, Any]:
    """The line of the newest version under an id, which always has a `state`."""
    line = {"batch": version.batch_id, "id": version.name, "language": version.language}
    if described:
        line = document_line(described, project, labeller, limit)
    return line | {"state": line.get("state") or (FAILED if version.has_result else QUEUED)}


def document_line(
    described: Described, project: Project, labeller: Labeller, limit: int | None = None
) -> dict[str, Any]:
    document, result, descriptors = described
    known = {
        "document": document.id,
        "batch": document.batch_id,
        "id": document.name,
        "title": result.title if result else document.title,
        "date": document.date,
        "metadata": document.fields,
        "language": document.language,
        "warnings": warning_lines(document.warnings),
    }
    if not result:
        return known
    if limit is None and descriptors and descriptors.source is Source.PERSON:
        language = result.language or project.language
        scores = {uri: score for uri, score, _ in result.suggestions}
        given = [
            {
                "uri": uri,
                **labeller.naming(uri, language),
                "score": scores.get(uri),
                "assigned": True,
            }
            for uri in descriptors.uris
        ]
        made: dict[str, Any] = {
            "language": language,
            "model": result.model,
            "route": result.route or "",
        }
        made |= {"familiarity": result.familiarity, "revision": result.revision}
        made |= {"certainty": rounded(result.certainty), "state": descriptors.state}
        made["of_earlier_text"] = descriptors.of_earlier_text
        return known | made | {"source": Source.PERSON, "descriptors": given}
    state = descriptors.state if descriptors else None
    outcome = documents.outcome(document.name, result, project.policy, state)
    source = {} if result.reason else {"source": Source.MACHINE}
    barred = project.policy.excluded
    if isinstance(outcome, Indexed) and descriptors and descriptors.source is Source.MACHINE:
        outcome.suggestions, barred = descriptors.suggestions, descriptors.barred
    return known | source | result_line(outcome, result.model, labeller, barred, limit)

"""A project's labelled documents."""

from typing import Any

from apiflask import EmptySchema, Schema
from marshmallow import fields

from temos.shared.batches import listings
from temos.shared.core.roles import Role
from temos.shared.projects import corpus
from temos.shared.store.paging import Page
from temos.shared.store.tables.projects import CorpusDocument, Project
from temos.web.core.access import allow
from temos.web.core.api import Accepted, accepted, api_blueprint
from temos.web.core.context import read, write
from temos.web.core.inputs import MAX_LABEL
from temos.web.core.schemas import JobOut, PageQuery, Text, page_of, window_of
from temos.web.core.specification import READING_OPTIONS, multipart
from temos.web.core.validation import Length
from temos.web.corpus.intake import accept_corpus

blueprint = api_blueprint("corpus")

_REPLACE = {
    "type": "boolean",
    "description": "Replace another text of the same id and language, instead of keeping both.",
}
_ONLY_LANGUAGES = {
    "type": "string",
    "description": "Add only the documents in these languages, such as `en,lt`.",
}


class CorpusQuery(PageQuery):
    q = Text(
        load_default="",
        validate=Length(max=MAX_LABEL),
        metadata={"description": "Part of the id or the title."},
    )
    language = Text(load_default="")


class CorpusEntryOut(Schema):
    entry = fields.Integer(attribute="id")
    id = fields.String(attribute="name")
    language = fields.String()
    title = fields.String()
    date = fields.String(allow_none=True)
    descriptors = fields.List(fields.String())
    added_at = fields.DateTime()


class CorpusTextOut(CorpusEntryOut):
    text = fields.String()


@blueprint.get("/projects/<project>/corpus")
@allow(Role.INDEXER)
@blueprint.input(CorpusQuery, location="query", arg_name="query")
@blueprint.output(page_of(CorpusEntryOut))
def index(project: Project, query: dict[str, Any]) -> Page[CorpusDocument]:
    """List corpus documents, the newest first."""
    with read() as session:
        return listings.corpus(
            session, project.id, window_of(query), words=query["q"], language=query["language"]
        )


@blueprint.post("/projects/<project>/corpus")
@allow(Role.ADMINISTRATOR)
@multipart("files", {"replace": _REPLACE, "only_languages": _ONLY_LANGUAGES, **READING_OPTIONS})
@blueprint.output(JobOut, 202)
def add(project: Project) -> Accepted:
    """Add labelled documents, as an import that can be undone."""
    return accepted(accept_corpus(project))


@blueprint.get("/projects/<project>/corpus/<int:entry>")
@allow(Role.INDEXER)
@blueprint.output(CorpusTextOut)
def show(project: Project, entry: int) -> CorpusDocument:
    """Get a corpus document with its text."""
    with read() as session:
        return listings.corpus_document(session, project.id, entry)


@blueprint.delete("/projects/<project>/corpus/<int:entry>")
@allow(Role.ADMINISTRATOR)
@blueprint.output(EmptySchema, 204)
def remove(project: Project, entry: int) -> str:
    """Remove a corpus document. The model forgets it at the next training."""
    with write() as session:
        listings.corpus_document(session, project.id, entry)
        corpus.remove(session, project.id, [entry])
    return ""

"""The review queue, reviews, and what they say of the model."""

from dataclasses import asdict
from typing import Any

from apiflask import FileSchema, Schema
from flask import Response, abort
from marshmallow import fields

from temos.shared.core.documents import State
from temos.shared.core.roles import Role
from temos.shared.exports.tables import TABLE_FORMATS, ResultTable
from temos.shared.review import review_quality, review_queue, reviews
from temos.shared.review.review_quality import DescriptorFigures, Quality
from temos.shared.review.review_queue import QueueEntry, QueueFilter
from temos.shared.review.sheet import (
    MAX_COMMENT,
    MAX_JUDGEMENTS,
    ClashError,
    FilledSheet,
    Merging,
    Sheet,
    SheetLine,
    Shown,
    hand_in,
    open_sheet,
    restore,
)
from temos.shared.review.verdicts import Judgement, Verdict
from temos.shared.store.paging import Page, sliced
from temos.shared.store.tables.batches import StoredDocument
from temos.shared.store.tables.projects import Project
from temos.web.core.access import allow
from temos.web.core.api import api_blueprint
from temos.web.core.context import caller, current_project, label_language, read, service, write
from temos.web.core.downloads import DownloadQuery, table_download
from temos.web.core.errors import problem
from temos.web.core.messages import translated
from temos.web.core.schemas import PageQuery, ShortList, Text, page_of, window_of
from temos.web.core.validation import Length, Range
from temos.web.thesaurus.api import LanguageQuery

blueprint = api_blueprint("review")


class QueueFilterQuery(Schema):
    state = fields.Enum(State, by_value=True, load_default=State.WAITING.value)
    batch = Text(load_default=None)
    language = Text(load_default=None)


class QueueQuery(PageQuery, QueueFilterQuery):
    pass


class QueueEntryOut(Schema):
    document = fields.Integer(attribute="document_id")
    id = fields.String(attribute="name")
    title = fields.String()
    batch = fields.String(attribute="batch_id")
    language = fields.String()
    certainty = fields.Float()
    descriptors = fields.List(fields.String())
    author = fields.String(allow_none=True)
    saved_at = fields.DateTime(allow_none=True)


class VerdictEntry(Schema):
    uri = Text(required=True, metadata={"description": "A URI, an id or a term."})
    verdict = fields.Enum(Verdict, by_value=True, required=True)
    instead = Text(load_default=None, metadata={"description": "The broader or narrower term."})


class ShownIn(Schema):
    assigned = ShortList(Text(), MAX_JUDGEMENTS, required=True)
    corrected = ShortList(Text(), MAX_JUDGEMENTS, load_default=list)
    edition = Text(load_default=None)


class ReviewIn(Schema):
    version = fields.Integer(
        required=True,
        validate=Range(0, 2**31),
        metadata={"description": "The version that you read; 0 if there was none."},
    )
    verdicts = ShortList(fields.Nested(VerdictEntry), MAX_JUDGEMENTS, required=True)
    comment = Text(load_default="", validate=Length(max=MAX_COMMENT))
    finished = fields.Boolean(load_default=False)
    merge = fields.Enum(
        Merging,
        by_value=True,
        load_default=Merging.NEVER,
        metadata={"description": "`safe` merges unless verdicts clash; `mine` or `theirs` wins."},
    )
    shown = fields.Nested(
        ShownIn,
        load_default=None,
        metadata={"description": "The edition that you read, and its assigned and corrected URIs."},
    )


class ReviewLineOut(Schema):
    uri = fields.String()
    label = fields.String()
    score = fields.Float(allow_none=True)
    assigned = fields.Boolean()
    accepted = fields.Boolean(metadata={"description": "It was accepted automatically."})
    verdict = fields.String(allow_none=True)
    instead = fields.String(allow_none=True)
    instead_label = fields.String(allow_none=True)


class ReviewOut(Schema):
    state = fields.Enum(State, by_value=True)
    version = fields.Integer()
    edition = fields.String(metadata={"description": "Changes with the title or the text."})
    author = fields.String(allow_none=True)
    comment = fields.String()
    corrected = fields.List(fields.String(), metadata={"description": "Judged by bulk edits."})
    descriptors = fields.List(fields.Nested(ReviewLineOut))


class ReviewVersionOut(Schema):
    version = fields.Integer()
    author = fields.String()
    saved_at = fields.DateTime()
    finished = fields.Boolean()
    comment = fields.String()
    verdicts = fields.List(fields.Nested(VerdictEntry))


class ReviewPeriodOut(Schema):
    start = fields.Date()
    reviews = fields.Integer()
    judged = fields.Integer()
    confirmed = fields.Integer()
    precision = fields.Float(allow_none=True)


class ReviewFaultOut(Schema):
    uri = fields.String()
    times = fields.Integer()
    confirmed = fields.Integer()


class DriftOut(Schema):
    uploads = fields.Integer()
    unfamiliar = fields.Integer()


class ReviewQualityOut(Schema):
    periods = fields.List(fields.Nested(ReviewPeriodOut))
    wrong = fields.List(fields.Nested(ReviewFaultOut))
    missed = fields.List(fields.Nested(ReviewFaultOut))
    drift = fields.Nested(DriftOut, allow_none=True)


@blueprint.get("/projects/<project>/reviews")
@allow(Role.INDEXER)
@blueprint.input(QueueQuery, location="query", arg_name="query")
@blueprint.output(page_of(QueueEntryOut))
def queue(project: Project, query: dict[str, Any]) -> Page[QueueEntry]:
    """List the review queue, least certain first; drafts and finished reviews, latest first."""
    with read() as session:
        return review_queue.page(session, project, selection_of(query), window_of(query))


@blueprint.get("/documents/<int:document>/review")
@allow(Role.INDEXER)
@blueprint.input(LanguageQuery, location="query", arg_name="query")
@blueprint.output(ReviewOut)
def show(document: StoredDocument, query: dict[str, Any]) -> dict[str, Any]:
    """Get a document's suggestions, with their verdicts so far."""
    project = current_project()
    thesaurus = service().thesaurus(project)
    with read() as session:
        return _described(open_sheet(session, project, thesaurus, document.id), query["language"])


@blueprint.put("/documents/<int:document>/review")
@allow(Role.INDEXER)
@blueprint.input(ReviewIn, arg_name="body")
@blueprint.output(ReviewOut)
def save(document: StoredDocument, body: dict[str, Any]) -> dict[str, Any]:
    """Save a draft, or finish the review.

    Answers 409 if someone has saved another version since yours, unless `merge` joins the two.
    A finished review needs a verdict on each assigned descriptor, and enters the corpus.
    """
    project = current_project()
    thesaurus = service().thesaurus(project)
    judgements = [Judgement(**entry) for entry in body["verdicts"]]
    merge, shown = Merging(body["merge"]), body["shown"] and Shown(**body["shown"])
    submission = FilledSheet(
        body["version"], judgements, body["comment"], body["finished"], merge, shown
    )
    with write() as session:
        try:
            hand_in(session, project, thesaurus, document.id, submission, caller().name)
        except ClashError as error:
            clashes = [_line(line, None) for line in error.theirs]
            abort(problem(409, translated(error.message), clashes=clashes))
        return _described(open_sheet(session, project, thesaurus, document.id), None)


@blueprint.get("/documents/<int:document>/review/history")
@allow(Role.INDEXER)
@blueprint.input(PageQuery, location="query", arg_name="query")
@blueprint.output(page_of(ReviewVersionOut))
def history(document: StoredDocument, query: dict[str, Any]) -> Page[dict[str, Any]]:
    """List every saved version of a review, the newest first."""
    with read() as session:
        versions = reviews.history(session, document.id)
    described = [{**vars(each), "verdicts": reviews.judgements_of(each)} for each in versions]
    return sliced(described, window_of(query))


@blueprint.post("/documents/<int:document>/review/history/<int:version>/restore")
@allow(Role.INDEXER)
@blueprint.output(ReviewOut)
def restore_version(document: StoredDocument, version: int) -> dict[str, Any]:
    """Save a copy of an earlier version as the newest."""
    project = current_project()
    thesaurus = service().thesaurus(project)
    with write() as session:
        restore(session, project, thesaurus, document.id, version, caller().name)
        return _described(open_sheet(session, project, thesaurus, document.id), None)


@blueprint.get("/projects/<project>/quality")
@allow(Role.INDEXER)
@blueprint.output(ReviewQualityOut)
def quality(project: Project) -> Quality:
    """Get the reviewed precision over time, and the descriptors most often wrong or missed."""
    with read() as session:
        return review_quality.report(session, project)


@blueprint.get("/projects/<project>/quality/download")
@allow(Role.INDEXER)
@blueprint.input(DownloadQuery, location="query", arg_name="query")
@blueprint.output(FileSchema(), content_type="application/octet-stream")
def download_quality(project: Project, query: dict[str, Any]) -> Response:
    """Download what finished reviews found of every descriptor."""
    thesaurus, form = service().thesaurus(project), query["format"]
    language = query["label_language"] or label_language(project, thesaurus)
    with read() as session:
        found = review_quality.by_descriptor(session, project.id)
    rows = ({"label": thesaurus.label(it.uri, language), **it._asdict()} for it in found)
    table = ResultTable(["label", *DescriptorFigures._fields], rows)
    return table_download(TABLE_FORMATS[form].write(table), f"{project.name}-quality", form)


def selection_of(query: dict[str, Any]) -> QueueFilter:
    return QueueFilter(State(query["state"]), query["batch"], query["language"])


def _line(line: SheetLine, language: str | None) -> dict[str, Any]:
    project = current_project()
    thesaurus = service().thesaurus(project)
    language = language or label_language(project, thesaurus)
    return asdict(line) | {
        "label": thesaurus.label(line.uri, language),
        "instead_label": line.instead and thesaurus.label(line.instead, language),
    }


def _described(sheet: Sheet, language: str | None) -> dict[str, Any]:
    return {
        "state": sheet.state,
        "version": sheet.version,
        "edition": sheet.edition,
        "author": sheet.history[0].author if sheet.history else None,
        "comment": sheet.comment,
        "corrected": list(sheet.corrections),
        "descriptors": [_line(line, language) for line in sheet.lines],
    }

"""Adding, removing or replacing one descriptor on many documents, and undoing that.

A review gets a new version in which only that descriptor differs. A document that has no finished
review gets a correction and stays unreviewed, since nobody has judged its other descriptors.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import Any

from sqlalchemy import delete, select
from sqlalchemy.orm import Session, aliased

from temos.shared.batches import changes, descriptors
from temos.shared.batches.descriptors import Source
from temos.shared.core.errors import ConflictError, InputError, NotFoundError
from temos.shared.projects import projects
from temos.shared.review import reviews, verdicts
from temos.shared.review.sheet import descriptor_named
from temos.shared.review.verdicts import Judgement
from temos.shared.service.service import Service
from temos.shared.store.paging import Page, Window, paged
from temos.shared.store.tables.batches import Result, StoredDocument
from temos.shared.store.tables.projects import Project
from temos.shared.store.tables.reviews import Review, ReviewVersion
from temos.shared.store.tables.team import BulkEdit, Correction, EditedDocument
from temos.shared.thesaurus import Thesaurus

MAX_DOCUMENTS = 20_000
_PAGE = 100
"""The documents of one transaction, for which the project's other writers wait."""


def page(session: Session, project_id: int, window: Window) -> Page[BulkEdit]:
    query = select(BulkEdit).filter_by(project_id=project_id)
    return paged(session, query.order_by(BulkEdit.id.desc()), window)


def apply(
    service: Service,
    project: Project,
    document_ids: Sequence[int],
    author: str,
    *,
    remove: str = "",
    add: str = "",
) -> BulkEdit:
    """Given both descriptors, only the documents that have `remove` get `add`."""
    if len(document_ids) > MAX_DOCUMENTS:
        raise InputError(
            "at most %(limit)s documents can be changed at once: narrow the search",
            limit=f"{MAX_DOCUMENTS:,}",
        )
    thesaurus = service.thesaurus(project)
    removed, added = (
        descriptor_named(thesaurus, spelling) if spelling.strip() else None
        for spelling in (remove, add)
    )
    if removed == added:
        raise InputError("name a descriptor to remove, one to add, or two different ones")
    with service.database.write() as session:
        edit = BulkEdit(project_id=project.id, author=author, removed=removed, added=added)
        session.add(edit)
    for start in range(0, len(document_ids), _PAGE):
        with service.database.write() as session:
            edit = _standing(session, project.id, edit.id)
            _apply_to(session, thesaurus, edit, document_ids[start : start + _PAGE])
    if not edit.changed:
        with service.database.write() as session:
            session.execute(delete(BulkEdit).filter_by(id=edit.id))
        raise ConflictError("this would change none of the documents")
    return edit


def undo(service: Service, project: Project, edit_id: int, author: str) -> BulkEdit:
    """What people have decided of those descriptors since then stays."""
    thesaurus, restored = service.thesaurus(project), 0
    with service.database.write() as session:
        _refuse_if_built_on(session, _standing(session, project.id, edit_id))
    while True:
        with service.database.write() as session:
            edit = _standing(session, project.id, edit_id)
            query = select(EditedDocument).filter_by(edit_id=edit_id).limit(_PAGE)
            if not (rows := session.scalars(query).all()):
                edit.restored = restored
                return edit
            ids = [row.document_id for row in rows if _undo(session, thesaurus, edit, row, author)]
            for row in rows:
                session.delete(row)
            changes.announce(session, project.id, ids)
            restored += len(ids)


def _standing(session: Session, project_id: int, edit_id: int) -> BulkEdit:
    projects.hold(session, project_id, alone=True)
    edit = session.get(BulkEdit, edit_id) if edit_id < 2**63 else None
    if not edit or edit.project_id != project_id:
        raise NotFoundError("there is no change number %(number)s", number=edit_id)
    if edit.restored is not None:
        raise ConflictError("this change is undone already")
    return edit


def _refuse_if_built_on(session: Session, edit: BulkEdit) -> None:
    """Undoing the later edit afterwards would bring this one back."""
    own, uris = aliased(EditedDocument), list(_corrections(edit))
    query = (
        select(BulkEdit.id)
        .join(EditedDocument)
        .join(own, (own.document_id == EditedDocument.document_id) & (own.edit_id == edit.id))
        .where(BulkEdit.id > edit.id, BulkEdit.removed.in_(uris) | BulkEdit.added.in_(uris))
    )
    if later := session.scalar(query.order_by(BulkEdit.id.desc()).limit(1)):
        raise ConflictError(
            "change number %(number)s altered the same descriptor since: undo that one first",
            number=later,
        )


def _corrections(edit: BulkEdit) -> dict[str, bool]:
    return {uri: wanted for uri, wanted in ((edit.removed, False), (edit.added, True)) if uri}


def _apply_to(session: Session, thesaurus: Thesaurus, edit: BulkEdit, ids: Sequence[int]) -> None:
    query = select(Result).filter_by(project_id=edit.project_id).where(Result.document_id.in_(ids))
    results = {result.document_id: result for result in session.scalars(query)}
    policy, wanted = projects.policy(session, edit.project_id), _corrections(edit)
    corrections = descriptors.corrections(session, ids)
    reviewed = select(Review.document_id, Review.version).where(Review.document_id.in_(ids))
    versions = dict(session.execute(reviewed).all())
    changed = []
    for id_, given in descriptors.of_results(session, policy, list(results.values())).items():
        before, finished = corrections.get(id_), given.source is Source.PERSON
        if edit.removed and edit.removed not in given.uris:
            continue
        # What only the model gave is added all the same, lest the next model take it away.
        by_person = finished or edit.added in (before or ())
        if not edit.removed and edit.added in given.uris and by_person:
            continue
        changed.append(id_)
        earlier = {"version": versions.get(id_, 0), "corrections": before}
        session.add(EditedDocument(edit_id=edit.id, document_id=id_, **earlier))
        if not finished:
            _correct(session, id_, before, {**(before or {}), **wanted})
        if id_ in versions:
            suggested = (
                ()
                if finished
                else policy.of_result(results[id_].accepted_at).applied(results[id_].suggestions)
            )
            assigned = [it.uri for it in suggested if it.assigned]
            amended = partial(_edited, wanted, assigned)
            _amend(session, thesaurus, reviews.history(session, id_), edit.author, amended)
    edit.changed += len(changed)
    changes.announce(session, edit.project_id, changed)


def _edited(
    wanted: Mapping[str, bool], assigned: Collection[str], present: list[Judgement], _: bool
) -> list[Judgement]:
    return verdicts.corrected(present, wanted, assigned)


def _undo(
    session: Session, thesaurus: Thesaurus, edit: BulkEdit, row: EditedDocument, author: str
) -> bool:
    """Whether the document's descriptors are as before the edit."""
    wanted, history = _corrections(edit), reviews.history(session, row.document_id)
    earlier = [version for version in history if version.version <= row.version]
    was_finished = any(version.finished for version in earlier)
    if not was_finished and any(version.finished for version in history):
        return False

    def reverted(present: list[Judgement], finished: bool) -> list[Judgement]:
        then = next((it for it in earlier if it.finished or not finished), None)
        before = verdicts.corrected([], row.corrections or {}, ())
        before = verdicts.up_to_date(thesaurus, reviews.judgements_of(then) if then else before)
        after = verdicts.up_to_date(thesaurus, verdicts.corrected(before, wanted, ()))
        return verdicts.merged(after, present, before).judgements

    amended = _amend(session, thesaurus, history, author, reverted)
    if was_finished:
        return amended
    present = descriptors.corrections(session, [row.document_id]).get(row.document_id)
    others = {uri: given for uri, given in (present or {}).items() if uri not in wanted}
    before = {uri: given for uri, given in (row.corrections or {}).items() if uri in wanted}
    _correct(session, row.document_id, present, others | before)
    return True


def _correct(
    session: Session, document_id: int, before: Mapping[str, Any] | None, uris: dict[str, bool]
) -> None:
    if before is not None:
        session.execute(delete(Correction).filter_by(document_id=document_id))
    if uris:
        session.add(Correction(document_id=document_id, uris=uris))


def _amend(
    session: Session,
    thesaurus: Thesaurus,
    history: Sequence[ReviewVersion],
    author: str,
    change: Callable[[list[Judgement], bool], list[Judgement]],
) -> bool:
    """Change the last finished version and a draft on top of it, if that makes any difference."""
    finished = [version for version in history if version.finished][:1]
    draft = [version for version in history[:1] if not version.finished]
    amended = False
    for version in finished + draft:
        present = verdicts.up_to_date(thesaurus, reviews.judgements_of(version))
        judgements = change(present, version.finished)
        if amended := amended or not verdicts.alike(present, judgements):
            document = session.get_one(StoredDocument, version.document_id)
            language = session.get_one(Review, version.document_id).language
            new = reviews.version_of(author, judgements, version.comment, finished=version.finished)
            reviews.save(session, document, language, new)
    return amended

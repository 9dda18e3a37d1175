"""After a change of policy or gates, brings the review queue and the search indexes into line.

Whatever reads a document applies the policy itself. Only these two keep a copy of its outcome.
"""

import math
import time
from collections.abc import Sequence
from functools import cache

from sqlalchemy import select
from sqlalchemy.orm import Session

from temos.shared.batches import acceptance, changes
from temos.shared.batches.descriptors import CORRECTED, REVIEWED, in_force
from temos.shared.core.policy import Policy
from temos.shared.projects import projects
from temos.shared.store.database import Database, among
from temos.shared.store.tables.batches import Result, StoredDocument
from temos.shared.store.tables.projects import Project
from temos.shared.store.tables.reviews import Review
from temos.shared.thesaurus import Thesaurus

_PAGE = 1_000


def advance(database: Database, seconds: float = math.inf) -> None:
    """Go on with what is left to do, in short transactions, for about that long."""
    deadline = time.monotonic() + seconds
    unfinished = select(Project.id).where(Project.restating_after.is_not(None))
    with database.read() as session:
        project_ids = session.scalars(unfinished).all()
    for project_id in project_ids:
        while time.monotonic() < deadline and _next_page(database, project_id):
            pass


def restate(session: Session, project_id: int, document_ids: Sequence[int]) -> None:
    projects.hold(session, project_id, alone=True)
    changes.announce(session, project_id, acceptance.judge(session, project_id, document_ids))


def relabelled(before: Thesaurus, after: Thesaurus) -> set[str]:
    """The concepts that an export would give differently, in any language and at any level."""
    languages = {*before.languages, *after.languages}
    every = {*before.positions, *after.positions}

    def above(thesaurus: Thesaurus, uri: str) -> set[str]:
        classes = thesaurus.line_upwards(uri) if thesaurus.class_mark(uri) else ()
        return {uri, *classes, *thesaurus.microthesauri(uri), *thesaurus.domains(uri)}

    @cache
    def is_renamed(uri: str) -> bool:
        return any(before.naming(uri, it) != after.naming(uri, it) for it in languages)

    return {
        uri
        for uri in every
        if (shown := above(before, uri)) != above(after, uri) or any(map(is_renamed, shown))
    }


def _next_page(database: Database, project_id: int) -> bool:
    with database.write() as session:
        projects.hold(session, project_id, alone=True)
        project = session.get(Project, project_id, with_for_update={"key_share": True})
        if not project or project.restating_after is None:
            return False
        query = select(StoredDocument.id).filter_by(project_id=project_id)
        query = query.where(StoredDocument.id > project.restating_after)
        ids = session.scalars(query.order_by(StoredDocument.id).limit(_PAGE)).all()
        reworded = _reworded(session, project, ids)
        judged = acceptance.judge(session, project_id, ids)
        changes.announce(session, project_id, sorted({*judged, *reworded}))
        project.restating_after = ids[-1] if ids else None
        if not ids:
            project.restating_from = None
    return bool(ids)


def _reworded(session: Session, project: Project, document_ids: Sequence[int]) -> list[int]:
    """Those whose exported descriptors are not what they were at some time since the last pass."""
    if not (noted := project.restating_from):
        return []
    earlier = [Policy(**it | {"excluded": frozenset(it["excluded"])}) for it in noted["policies"]]
    policies, labels = [project.policy, *earlier], set(noted["relabelled"])
    query = (
        select(StoredDocument.id, Result.suggestions, REVIEWED, CORRECTED, Result.accepted_at)
        .join(Result, Result.document_id == StoredDocument.id)
        .outerjoin(Review, Review.document_id == StoredDocument.id)
        .where(among(session, StoredDocument.id, document_ids))
    )
    found = []
    for row in session.connection().execute(query):
        stored = row.suggestions, row.reviewed, row.corrected, row.accepted_at
        present, *others = (in_force(policy, *stored).assigned for policy in policies)
        if any(it != present for it in others) or any(it.uri in labels for it in present):
            found.append(row.id)
    return found

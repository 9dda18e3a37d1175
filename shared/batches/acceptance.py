"""Gives stored results their certainty, accepts those that pass, and draws some for the audit."""

import math
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import exists, func, select, update
from sqlalchemy.orm import Session

from temos.shared.core import lottery
from temos.shared.core.certainty import Gate, Outlook, drifts, kind_of
from temos.shared.projects import projects
from temos.shared.store.database import among, upsert
from temos.shared.store.tables.acceptance import Acceptance, Draw
from temos.shared.store.tables.base import now
from temos.shared.store.tables.batches import Result, StoredDocument
from temos.shared.store.tables.projects import Project
from temos.shared.store.tables.reviews import Review

IS_PENDING = ~exists().where(
    Review.document_id == Draw.document_id, Review.finished_at.is_not(None)
).correlate(Draw)

_TELLING_UPLOADS = 200
_NOTICEABLE = 0.02
"""A new fit that moves a certainty by less is not worth a change of the document."""


class LatestUpload(NamedTuple):
    language: str | None
    route: str | None
    familiarity: float | None
    model: str | None
    accepted_at: datetime | None


def basis_of(project: Project, tightened_by: float) -> str:
    settings = project.precision_target, project.least_descriptors, project.most_descriptors
    exclusions = zlib.crc32((project.spelled_policy or "").encode())
    return f"{project.active_model} {settings} {exclusions} {tightened_by}"


def gates_in_force(project: Project, standing: Acceptance | None) -> dict[str, Gate]:
    """By the kind of document. Once acceptance is stopped, they have no bar."""
    if not (project.auto_accept and standing):
        return {}
    gates = {kind: Gate(*fields) for kind, fields in standing.gates.items()}
    if standing.stopped or standing.basis != basis_of(project, standing.tightened_by):
        return {kind: gate._replace(bar=None) for kind, gate in gates.items()}
    return gates


def latest_uploads(session: Session, project_id: int) -> list[LatestUpload]:
    """Those that a model has indexed, and which tell what the project is being sent."""
    latest = (
        select(*(getattr(Result, name) for name in LatestUpload._fields))
        .join(StoredDocument, StoredDocument.id == Result.document_id)
        .where(StoredDocument.project_id == project_id, Result.route > "")
        .order_by(StoredDocument.id.desc())
        .limit(_TELLING_UPLOADS)
    )
    return [*map(LatestUpload._make, session.connection().execute(latest))]


def judge(session: Session, project_id: int, document_ids: Sequence[int]) -> list[int]:
    """Bring results into line with the policy and the gates, and return those that changed.

    They count as indexed now, so exports `since` have them.
    """
    project = projects.by_id(session, project_id)
    session.refresh(project)
    gates = gates_in_force(project, session.get(Acceptance, project_id))
    is_reviewed = exists().where(Review.document_id == Result.document_id).label("is_reviewed")
    query = select(Result.__table__, is_reviewed).order_by(Result.document_id)
    query = query.where(among(session, Result.document_id, document_ids), Result.certainty >= 0)
    policy, moment = project.policy, now()
    rows = session.connection().execute(query).all()
    may_drift = gates and any(kind_of(row).familiar for row in rows)
    drifted = drifts(latest_uploads(session, project_id)) if may_drift else {}
    changed: dict[int, dict[str, Any]] = {}
    candidates = defaultdict(list)
    for row in rows:
        suggestions = policy.of_result(row.accepted_at).applied(row.suggestions)
        outlook = Outlook.of(suggestions)
        kind = kind_of(row, drifted).key
        certainty = gates[kind].certainty(outlook) if kind in gates else outlook.f_score
        new = {"document_id": row.document_id, "indexed_at": moment}
        new |= {"certainty": certainty, "expected_f": outlook.f_score}
        is_open = not (row.accepted_at or row.is_reviewed)
        has_moved = is_open and abs(certainty - row.certainty) >= _NOTICEABLE
        if has_moved or not math.isclose(outlook.f_score, row.expected_f):
            changed[row.document_id] = new
        if is_open and kind in gates and row.model == project.active_model and not row.warnings:
            candidates[kind].append((outlook, new | {"suggestions": suggestions}))
    accepted = {}
    for kind, group in candidates.items():
        for place in gates[kind].passing([outlook for outlook, _ in group]):
            new = group[place][1]
            accepted[new["document_id"]] = new | {"accepted_at": moment}
    if changed := changed | accepted:
        # Rows with the same columns share a statement.
        session.execute(update(Result), sorted(changed.values(), key=len))
    draw(session, project_id, sorted(accepted), project.precision_target)
    return sorted(changed)


def draw(
    session: Session, project_id: int, document_ids: Iterable[int], target: float | None = None
) -> None:
    """From new documents or, with the target that was promised, from newly accepted ones."""
    if not (ids := list(document_ids)):
        return
    keys = {"project_id": project_id, "of_accepted": target is not None}
    connection = session.connection()
    pending = select(func.count()).select_from(Draw).filter_by(**keys).where(IS_PENDING)
    occasion = now().isoformat() if target else ""
    tickets = lottery.drawn(ids, connection.scalars(pending).one(), occasion)
    if rows := [{**keys, **it._asdict(), "target": target} for it in tickets]:
        connection.execute(upsert(session, Draw).on_conflict_do_nothing(), rows)

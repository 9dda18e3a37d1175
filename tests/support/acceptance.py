"""Acceptance with no evidence, for tests of what lies beyond the gate."""

from sqlalchemy import delete

from temos.shared.batches import restating
from temos.shared.batches.acceptance import basis_of
from temos.shared.core.certainty import DocumentKind, Gate
from temos.shared.projects import projects
from temos.shared.review import audit
from temos.shared.store.tables.acceptance import Draw


def open_gate(service, project, bar):
    """Accept the English documents that are so certain by their own probabilities. Draw none."""
    with service.database.write() as session:
        project = projects.by_id(session, project.id)
        project.precision_target, project.auto_accept, project.restating_after = 0.8, True, 0
        standing = audit.standing_of(session, project.id)
        standing.gates = {DocumentKind("en", it).key: [*Gate(bar=bar)] for it in (True, False)}
        standing.basis, standing.reviews_to_go = basis_of(project, 0.0), 100
    restating.advance(service.database)
    with service.database.write() as session:
        session.execute(delete(Draw))

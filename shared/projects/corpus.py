"""A project's labelled documents.

An entry's text never changes. An import or review of the same document covers the entry's
labelling, which comes back when that import or review is withdrawn. Writers take turns at the
project's row.
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence, Set
from typing import Any

from sqlalchemy import (
    CompoundSelect,
    Select,
    bindparam,
    delete,
    exists,
    func,
    insert,
    literal,
    select,
    tuple_,
    union,
    update,
)
from sqlalchemy.orm import Session, aliased

from temos.shared.core.documents import Document
from temos.shared.projects import projects
from temos.shared.store.bulk import PackedRows
from temos.shared.store.database import among
from temos.shared.store.tables.base import now
from temos.shared.store.tables.imports import CoveredLabelling, Import, ReplacedDocument
from temos.shared.store.tables.projects import CorpusDocument, as_document, text_columns

LEARNT = "/learn"
"""The name of an import through Annif's API."""
REVIEW_WEIGHT = 3.0
"""What a review weighs in training, where an imported document weighs 1."""

_LABELLING = [it.name for it in CoveredLabelling.__table__.c if it.name not in {"id", "entry_id"}]
_ENTRY = CorpusDocument.__table__.c.keys()
_SUFFIX_DIGITS = 8


def put(
    session: Session,
    project_id: int,
    documents: Sequence[Document],
    *,
    import_id: int | None = None,
    document_id: int | None = None,
    replace: bool = False,
) -> list[str]:
    """Store up to a few thousand documents that have a language and URIs.

    Each one's outcome is `new`, `updated`, `replaced`, or `renamed` if it is kept under a longer
    id beside another text. An import never replaces its own documents.
    """
    _lock(session, project_id)
    origin = {"import_id": import_id, "document_id": document_id, "added_at": now()}
    rows: list[Any] = [
        _row(document) | origin | {"project_id": project_id} for document in documents
    ]
    same, holders = _related(session, project_id, rows)
    fresh: dict[str, dict[str, Any]] = {}
    updated: dict[int, dict[str, Any]] = {}
    replaced: set[int] = set()
    outcomes, taken = [], set()
    for row in rows:
        key, identity = (row["name"], row["language"]), row["identity"]
        entry, holder = same.get(identity), holders.get(key)
        if holder and holder.id not in replaced and holder.text == row["text"]:
            entry, holder = holder.id, None
        if identity in fresh:
            outcome, fresh[identity] = "updated", row | {"name": fresh[identity]["name"]}
        elif replace and holder and holder.import_id != import_id and key not in taken:
            outcome, fresh[identity] = "replaced", row
            replaced |= {holder.id, entry or holder.id}
        elif entry and entry not in replaced:
            outcome, updated[entry] = (
                "updated",
                {it: row[it] for it in _LABELLING} | {"entry": entry},
            )
        elif holder or key in taken:
            outcome, fresh[identity] = "renamed", row | {"name": _longer_name(row)}
        else:
            outcome, fresh[identity] = "new", row
        outcomes.append(outcome)
        if holder or key in holders or outcome == "new":
            taken.add(key)
    if updated:
        _cover(session, CorpusDocument, updated)
        each = update(CorpusDocument).where(CorpusDocument.id == bindparam("entry"))
        session.connection().execute(each, list(updated.values()))
    if replaced:
        _move(session, CorpusDocument, ReplacedDocument, replaced, replaced_by=import_id)
    if fresh:
        PackedRows(session.connection(), CorpusDocument, list(fresh.values())).insert(session)
    return outcomes


def _lock(session: Session, project_id: int) -> None:
    projects.by_id(session, project_id, lock=True)
    projects.note_teaching(session, project_id)


def identity_of(name: str, language: str | None, text: str) -> str:
    return hashlib.sha256(f"{name}\0{language}\0{text}".encode()).hexdigest()[:32]


def _row(document: Document) -> dict[str, Any]:
    return {
        **text_columns(document),
        "language": document.language,
        "identity": identity_of(document.id, document.language, document.text),
        "descriptors": document.descriptors,
        "unsure": document.unsure,
        "fields": document.metadata,
        "before_loads": None,
    }


def _longer_name(row: Any) -> str:
    return f"{row['name']} #{row['document_id'] or row['identity'][:_SUFFIX_DIGITS]}"


def _related(
    session: Session, project_id: int, rows: Sequence[Any]
) -> tuple[dict[str, int], dict[tuple[str, str], Any]]:
    """Find the entries of the same documents, and those of others that hold their ids."""
    entry, connection = CorpusDocument, session.connection()
    query = select(entry.identity, entry.id, entry.name).filter_by(project_id=project_id)
    same = connection.execute(
        query.where(entry.identity.in_([it["identity"] for it in rows]))
    ).all()
    settled = {(it.identity, it.name) for it in same}
    names = {row["name"] for row in rows if (row["identity"], row["name"]) not in settled}
    held = select(entry.id, entry.name, entry.language, entry.import_id, entry.text)
    holders = connection.execute(held.where(entry.project_id == project_id, entry.name.in_(names)))
    return {it.identity: it.id for it in same}, {(it.name, it.language): it for it in holders}


def _cover(session: Session, table: Any, ids: Iterable[int]) -> None:
    present = select(table.id, *(getattr(table, name) for name in _LABELLING))
    present = present.where(among(session, table.id, ids))
    session.execute(insert(CoveredLabelling).from_select(["entry_id", *_LABELLING], present))


def _move(session: Session, source: Any, target: Any, ids: Iterable[int], **others: Any) -> None:
    chosen = among(session, source.id, ids)
    values = [*(getattr(source, name) for name in _ENTRY), *map(literal, others.values())]
    connection = session.connection()
    connection.execute(
        insert(target).from_select([*_ENTRY, *others], select(*values).where(chosen))
    )
    connection.execute(delete(source).where(chosen))


def withdraw_reviews(
    session: Session, project_id: int, document_ids: Iterable[int] | Select[Any]
) -> None:
    """Take out what these documents' reviews gave. An entry that was also imported stays."""
    _lock(session, project_id)
    _withdraw(session, "document_id", document_ids)


def reviewed(session: Session, document_ids: Select[Any]) -> int:
    """Count the documents whose reviews the corpus holds, also under a later import."""
    tables = (CorpusDocument, ReplacedDocument, CoveredLabelling)
    held = union(*(select(it.document_id).where(it.document_id.in_(document_ids)) for it in tables))
    return session.scalars(select(func.count()).select_from(held.subquery())).one()


def withdraw_import(session: Session, project_id: int, import_id: int) -> None:
    """Leave the corpus as it would be without this import."""
    _lock(session, project_id)
    old, later = ReplacedDocument, aliased(ReplacedDocument)
    # Where a later import replaced this one's text, it would have replaced the earlier text.
    successor = select(func.min(later.replaced_by)).where(
        (later.project_id == old.project_id) & (later.replaced_by > import_id),
        (later.name == old.name) & (later.language == old.language),
    )
    passed_on = func.coalesce(successor.scalar_subquery(), import_id)
    session.connection().execute(
        update(old).filter_by(replaced_by=import_id).values(replaced_by=passed_on)
    )
    _withdraw(session, "import_id", [import_id])
    _bring_back(session, project_id, import_id)


def _withdraw(session: Session, origin: str, ids: Iterable[int] | Select[Any]) -> None:
    covered, connection = CoveredLabelling, session.connection()
    connection.execute(delete(covered).where(getattr(covered, origin).in_(ids)))
    for table in (CorpusDocument, ReplacedDocument):
        withdrawn = getattr(table, origin).in_(ids)
        newest = select(func.max(covered.id)).join(table, table.id == covered.entry_id)
        if uncovered := session.scalars(newest.where(withdrawn).group_by(covered.entry_id)).all():
            chosen = among(session, covered.id, uncovered)
            earlier = {name: getattr(covered, name) for name in _LABELLING}
            connection.execute(
                update(table).where(table.id == covered.entry_id, chosen).values(earlier)
            )
            connection.execute(delete(covered).where(chosen))
        connection.execute(delete(table).where(withdrawn))


def _bring_back(session: Session, project_id: int, import_id: int) -> None:
    """Return replaced entries to the corpus, beside or under what has entered it since."""
    old, entry, peer = ReplacedDocument, CorpusDocument, aliased(ReplacedDocument)
    theirs = select(old.id).where(old.replaced_by == import_id)
    present = exists().where(entry.project_id == project_id)
    newer = exists().where(peer.replaced_by == import_id, peer.id > old.id)
    unhindered = theirs.where(
        ~present.where(entry.identity == old.identity),
        ~present.where(entry.name == old.name, entry.language == old.language),
        ~newer.where(
            peer.project_id == project_id, peer.name == old.name, peer.language == old.language
        ),
    )
    _move(session, old, entry, session.scalars(unhindered).all())
    others = theirs.add_columns(old.name, old.identity, old.document_id).order_by(old.id.desc())
    for row in session.execute(others).mappings().all():
        same, _ = _related(session, project_id, [row])
        if later := same.get(row["identity"]):
            _put_under(session, row["id"], later)
        else:
            session.execute(update(old).filter_by(id=row["id"]).values(name=_longer_name(row)))
            _move(session, old, entry, [row["id"]])


def _put_under(session: Session, replaced_id: int, entry_id: int) -> None:
    """Make a replaced entry's labellings the oldest ones of the same document's later entry."""
    covered, connection = CoveredLabelling, session.connection()
    _cover(session, ReplacedDocument, [replaced_id])
    connection.execute(delete(ReplacedDocument).filter_by(id=replaced_id))
    both = covered.entry_id.in_([replaced_id, entry_id])
    query = select(*(getattr(covered, name) for name in _LABELLING)).where(both)
    rows = connection.execute(query.order_by(covered.entry_id == entry_id, covered.id)).all()
    connection.execute(delete(covered).where(both))
    connection.execute(insert(covered), [{**it._asdict(), "entry_id": entry_id} for it in rows])


def remove(session: Session, project_id: int, corpus_ids: Iterable[int]) -> int:
    """Delete entries with their earlier labellings and texts, so that no undo brings them back."""
    _lock(session, project_id)
    entry, old, connection = CorpusDocument, ReplacedDocument, session.connection()
    chosen = (entry.project_id == project_id) & among(session, entry.id, corpus_ids)
    earlier = (old.project_id == project_id) & (
        tuple_(old.name, old.language).in_(select(entry.name, entry.language).where(chosen))
        | old.identity.in_(select(entry.identity).where(chosen))
    )
    ids = select(entry.id).where(chosen).union(select(old.id).where(earlier))
    connection.execute(delete(CoveredLabelling).where(CoveredLabelling.entry_id.in_(ids)))
    connection.execute(delete(old).where(earlier))
    return connection.execute(delete(entry).where(chosen)).rowcount


def holds(session: Session, project_id: int, identities: Sequence[str]) -> bool:
    """Whether the corpus has any of these documents, or an undo could bring it back."""
    return bool(session.scalars(_copies(project_id, identities)).first())


def remove_copies(session: Session, project_id: int, identities: Sequence[str]) -> None:
    if ids := session.scalars(_copies(project_id, identities)).all():
        remove(session, project_id, ids)
        session.execute(delete(CoveredLabelling).where(CoveredLabelling.entry_id.in_(ids)))
        session.execute(delete(ReplacedDocument).where(ReplacedDocument.id.in_(ids)))


def _copies(project_id: int, identities: Sequence[str]) -> CompoundSelect[int]:
    return union(
        *(
            select(it.id).where(it.project_id == project_id, it.identity.in_(identities))
            for it in (CorpusDocument, ReplacedDocument)
        )
    )


def learnt_imports(project_id: int) -> Select[int]:
    return select(Import.id).filter_by(project_id=project_id, name=LEARNT)


def documents(
    session: Session, project_id: int, names: Set[str] | None = None
) -> Iterator[Document]:
    """The whole corpus, or its documents of those ids, streamed in no particular order.

    Reviews, and what Annif's API was taught, weigh more. If undated, they are dated by their day.
    """
    learnt = set(session.scalars(learnt_imports(project_id)))
    query = select(CorpusDocument.__table__).where(CorpusDocument.project_id == project_id)
    if names is not None:
        listed = select(CorpusDocument.id, CorpusDocument.name).filter_by(project_id=project_id)
        ids = [number for number, name in session.connection().execute(listed) if name in names]
        query = query.where(among(session, CorpusDocument.id, ids))
    for row in session.connection().execute(query.execution_options(yield_per=500)):
        document = as_document(
            row, descriptors=tuple(row.descriptors), unsure=tuple(row.unsure), metadata=row.fields
        )
        if row.document_id or row.import_id in learnt:
            document.weight = REVIEW_WEIGHT
            document.date = document.date or row.added_at.date().isoformat()
        yield document


def sizes(session: Session, project_id: int) -> dict[str, int]:
    """How many documents each language has, the largest first."""
    query = select(CorpusDocument.language, func.count()).filter_by(project_id=project_id)
    counts = session.execute(query.group_by(CorpusDocument.language))
    return dict(sorted(counts, key=lambda pair: (-pair[1], pair[0])))


def descriptors(session: Session, project_id: int) -> set[str]:
    query = select(CorpusDocument.descriptors).filter_by(project_id=project_id)
    return {uri for uris in session.scalars(query) for uri in uris}

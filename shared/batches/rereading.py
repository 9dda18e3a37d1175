"""Documents with pages that could not be read, which a retry reads again in their place."""

from collections.abc import Mapping

from sqlalchemy import Select, Text, exists, select, tuple_, type_coerce, update
from sqlalchemy.orm import Session

from temos.shared.batches import places
from temos.shared.batches.places import Place
from temos.shared.core.documents import Document, Failure, WarningCode
from temos.shared.store.tables.batches import INPUT_ORDER, Result, StoredDocument, Upload
from temos.shared.store.tables.projects import text_columns
from temos.shared.store.tables.reviews import Review


def uploads(session: Session, batch_id: str) -> set[int]:
    """The files that hold such documents, and are still kept."""
    query = _partly_read(batch_id).with_only_columns(Upload.id).join(Upload, places.FROM_UPLOAD)
    return set(session.scalars(query.where(Upload.blob.is_not(None))))


def renew(
    session: Session, batch_id: str, found: Mapping[Place, Document | Failure]
) -> dict[int, Document]:
    """Give those among the entries their new text, and return them by their numbers."""
    if not found:
        return {}
    within = tuple_(*INPUT_ORDER) >= tuple(min(found)), tuple_(*INPUT_ORDER) <= tuple(max(found))
    renewed = {}
    for id_, name, *place in (
        session.connection().execute(_partly_read(batch_id).where(*within)).all()
    ):
        if isinstance(new := found.get(Place(*place)), Document) and new.id == name:
            values = text_columns(new) | {"warnings": new.warnings}
            session.connection().execute(update(StoredDocument).filter_by(id=id_).values(values))
            renewed[id_] = new
    return renewed


def _partly_read(batch_id: str) -> Select[int, str, int, int, int]:
    """One that has a review keeps the text that its reviewer saw."""
    has_warning = type_coerce(Result.warnings, Text).contains(f'["{WarningCode.PAGES_UNREAD}",')
    has_review = exists().where(Review.document_id == StoredDocument.id)
    query = select(StoredDocument.id, StoredDocument.name, *INPUT_ORDER).select_from(Result)
    return query.join(StoredDocument).where(Result.batch_id == batch_id, has_warning, ~has_review)

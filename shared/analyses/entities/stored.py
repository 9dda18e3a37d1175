"""A project's own entity rules and labelled examples."""

from hashlib import sha256

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from temos.shared.analyses.entities.examples import MOST_CHARACTERS, Example, Examples
from temos.shared.analyses.entities.passages import Entity
from temos.shared.analyses.entities.saved_rules import plain_rules
from temos.shared.core.errors import ConflictError
from temos.shared.store.database import upsert
from temos.shared.store.tables.entities import EntityExample, EntityRules


def rules(session: Session, project_id: int) -> str:
    return session.scalar(select(EntityRules.text).filter_by(project_id=project_id)) or ""


def set_rules(session: Session, project_id: int, text: str) -> None:
    text = plain_rules(text)
    add = upsert(session, EntityRules).values(project_id=project_id, text=text)
    session.execute(add.on_conflict_do_update(index_elements=["project_id"], set_={"text": text}))


def examples(session: Session, project_id: int) -> Examples:
    found: Examples = {}
    query = select(EntityExample).filter_by(project_id=project_id).order_by(EntityExample.digest)
    for row in session.scalars(query):
        example = Example(row.text, [Entity(*entity) for entity in row.entities])
        found.setdefault(row.language, []).append(example)
    return found


def example_counts(session: Session, project_id: int) -> dict[str, int]:
    """By language."""
    query = select(EntityExample.language, func.count()).filter_by(project_id=project_id)
    return dict(sorted(session.execute(query.group_by(EntityExample.language)).all()))


def add_examples(session: Session, project_id: int, added: Examples) -> None:
    add = upsert(session, EntityExample)
    replace = add.on_conflict_do_update(
        index_elements=["project_id", "language", "digest"],
        set_={"entities": add.excluded.entities},
    )
    for language, own in added.items():
        rows = [
            {"project_id": project_id, "language": language, "entities": [*map(list, entities)]}
            | {"digest": sha256(text.encode()).hexdigest(), "text": text, "characters": len(text)}
            for text, entities in dict(own).items()
        ]
        session.connection().execute(replace, rows)
    size = select(func.sum(EntityExample.characters)).filter_by(project_id=project_id)
    if (session.scalar(size) or 0) > MOST_CHARACTERS:
        raise ConflictError(
            "a project keeps at most %(limit)s characters of examples", limit=f"{MOST_CHARACTERS:,}"
        )


def remove_examples(session: Session, project_id: int) -> None:
    session.execute(delete(EntityExample).filter_by(project_id=project_id))

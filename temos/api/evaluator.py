"""Measuring a project's model."""

from collections.abc import Iterable
from typing import Any

from temos.api.opening import open_project
from temos.api.sources import Source, listed, read
from temos.shared.core.documents import Progress, no_progress
from temos.shared.formats.columns import Columns
from temos.shared.formats.fields import as_language
from temos.shared.indexing.evaluation import testing


def evaluate(
    project: str,
    documents: Iterable[Source] | Source,
    *,
    model: str | None = None,
    against: str | None = None,
    language: str | None = None,
    encoding: str | None = None,
    columns: Columns | None = None,
    progress: Progress = no_progress,
) -> dict[str, Any]:
    """The quality of the active model, or of `model`, on labelled documents. Nothing is stored."""
    service, stored = open_project(project)
    models = [service.model(stored, name) for name in ([model, against] if against else [model])]
    thesaurus = service.thesaurus(stored)
    service.database.close()
    return testing.evaluate(
        models,
        read(*listed(documents), encoding=encoding, columns=columns),
        thesaurus,
        language=as_language(language or ""),
        precision=stored.precision_target,
        progress=progress,
    )

"""Taking back what `train` imported."""

from temos.api.opening import open_project
from temos.shared.training import undoing


def undo_import(project: str, number: int) -> None:
    """Undo an import of labelled documents or a load of the thesaurus. Later work stays."""
    service, stored = open_project(project)
    undoing.undo(service, stored, number)

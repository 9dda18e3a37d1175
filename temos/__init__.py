"""Thesaurus descriptors for documents.

The names below are imported on first use, so that the command line starts quickly.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from shared.documents import Document, Failure, Indexed, Suggestion
    from shared.errors import TemosError
    from temos.evaluator import evaluate
    from temos.indexer import Indexer, load
    from temos.sources import read
    from temos.trainer import Training, train

__all__ = [
    "Document",
    "Failure",
    "Indexed",
    "Indexer",
    "Suggestion",
    "TemosError",
    "Training",
    "evaluate",
    "load",
    "read",
    "train",
]

_MODULES = (
    "shared.errors",
    "shared.documents",
    "temos.sources",
    "temos.indexer",
    "temos.trainer",
    "temos.evaluator",
)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in __all__:
            modules = map(importlib.import_module, _MODULES)
            return next(getattr(module, name) for module in modules if hasattr(module, name))
        raise AttributeError(f"module 'temos' has no attribute {name!r}")

"""Thesauri: their concepts, the files they come in, and what changes between releases."""

from shared.thesaurus.concepts import Concept, Kind, Note
from shared.thesaurus.thesaurus import Thesaurus

__all__ = ["Concept", "Kind", "Note", "Thesaurus"]

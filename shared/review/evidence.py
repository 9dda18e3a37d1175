"""Why a document might have a descriptor."""

from dataclasses import dataclass

from shared.service import Service
from shared.store.tables.projects import CorpusDocument, Project


@dataclass(frozen=True, slots=True)
class Evidence:
    words: list[str]
    spans: list[tuple[int, int]]
    similar: list[CorpusDocument]


def evidence_for(service: Service, project: Project, document_id: int, uri: str) -> Evidence:
    return Evidence([], [], [])

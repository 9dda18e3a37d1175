"""A file of records, given back with descriptors."""

from collections.abc import Callable, Iterator, Sequence
from os import PathLike

from temos.api.sources import existing
from temos.shared.core.documents import Failure
from temos.shared.core.errors import InputError
from temos.shared.exports.enriching import Contributor, Enrichment
from temos.shared.exports.exporting import check_label_language
from temos.shared.formats.columns import Columns, choices_of
from temos.shared.formats.faults import as_damage
from temos.shared.formats.fields import as_language
from temos.shared.formats.kinds import TABLE_KINDS, FileKind
from temos.shared.formats.reading import opened, read_file
from temos.shared.projects import projects as stored_projects
from temos.shared.service.service import Service
from temos.shared.store.tables.base import now

_FORMS = {
    FileKind.MARC: ("mrc",),
    FileKind.ALEPH: ("seq",),
    FileKind.XML_RECORDS: ("xml",),
    **dict.fromkeys(TABLE_KINDS, ("csv", "tsv", "xlsx")),
}
_KNOWN_FORMS = {"xls", "ods", "json", "jsonl"}.union(*_FORMS.values())


def enrich(
    projects: str | Sequence[str],
    source: str | PathLike[str],
    *,
    on_failure: Callable[[Failure], None] = lambda _: None,
    on_warning: Callable[[str], None] = lambda _: None,
    labels: str | None = None,
    language: str | None = None,
    encoding: str | None = None,
    columns: Columns | None = None,
    form: str | None = None,
) -> Iterator[bytes]:
    """The file's MARC records or rows with the projects' descriptors, in pieces of bytes.

    A record that a project cannot index gets nothing from it, and `on_failure` is told.
    `on_warning` is told of the first warning of each kind.
    `form` is the suffix of the file to be written.
    """
    path = existing(source)
    contributors = _contributors(projects, as_language(labels or ""))
    stated = as_language(language or ""), encoding
    enrichment = Enrichment(contributors, on_failure, on_warning, now().date(), *stated)
    with as_damage(), path.open("rb") as file:
        kind, stream = opened(path.name, file, columns)
        if kind not in _FORMS:
            raise InputError(
                "only MARC records and tables are enriched; for other files, use temos index",
                file=path.name,
            )
        if form in _KNOWN_FORMS and form not in _FORMS[kind]:
            raise InputError(
                "it comes back in its own form, so let the output's name end in %(suffixes)s",
                file=path.name,
                suffixes=", ".join(f".{it}" for it in _FORMS[kind]),
            )
        if kind in TABLE_KINDS:
            yield from enrichment.table(path.name, stream, choices_of(columns), form)
        else:
            read = read_file(path.name, file, encoding=encoding)
            yield from enrichment.records(read, is_xml=kind is FileKind.XML_RECORDS)


def _contributors(names: str | Sequence[str], labels: str | None) -> list[Contributor]:
    service, found = Service(), {}
    for name in names.split(",") if isinstance(names, str) else names:
        with service.database.read() as session:
            project = stored_projects.get(session, name.strip())
        model, thesaurus = service.project_model(project, None), service.thesaurus(project)
        check_label_language(thesaurus, labels)
        language = thesaurus.nearest_language(labels or project.language)
        found[project.id] = Contributor(project.name, model, thesaurus, language)
    service.database.close()
    return [*found.values()]

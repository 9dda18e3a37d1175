"""From files to a project's trained model."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from temos.api.new_projects import found_or_created
from temos.api.sources import Source, existing, listed, read
from temos.api.waiting import finished_job
from temos.shared.core.documents import Progress, no_progress
from temos.shared.core.errors import InputError
from temos.shared.formats.columns import Columns
from temos.shared.formats.fields import as_language
from temos.shared.indexing.base.settings import METHODS
from temos.shared.language.majority import main_language
from temos.shared.projects import corpus, models, projects
from temos.shared.service.service import Service
from temos.shared.store.tables.projects import Project
from temos.shared.thesaurus.reading import read_thesaurus_file
from temos.shared.training import parallel_job, thesaurus_job
from temos.shared.training.corpus_job import CorpusImporter, wanted_languages
from temos.shared.training.train_job import TrainModel


@dataclass
class Training:
    """What one call of `train` did."""

    model: str = ""
    report: dict[str, Any] = field(default_factory=dict)
    """The model's size and its quality on documents that it did not see."""
    held_back: str | None = None
    """Why the model was not activated, if it is clearly worse than the active one."""
    import_id: int | None = None
    """The number by which `undo_import` takes the documents out again."""
    added: int = 0
    updated: int = 0
    """Of those added, the ones that the corpus had already."""
    renamed: int = 0
    """Of those added, the ones kept under a longer id, because another text has theirs."""
    replaced: int = 0
    failed: int = 0
    """Documents that could not be read."""
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    thesaurus_changes: dict[str, int] = field(default_factory=dict)
    thesaurus_left_out: list[str] = field(default_factory=list)


def train(
    project: str,
    documents: Iterable[Source] | Source = (),
    *,
    thesaurus: str | PathLike[str] | None = None,
    parallel: Iterable[Source] | Source = (),
    language: str | None = None,
    only_languages: Iterable[str] | str = (),
    method: str | None = None,
    encoding: str | None = None,
    columns: Columns | None = None,
    activate: bool = False,
    replace: bool = False,
    force: bool = False,
    progress: Progress = no_progress,
) -> Training:
    """Create the project if it is new, add the documents to its corpus, and train it.

    With `only_languages`, documents in other languages are not added.
    With `replace`, a document takes the place of another text that has its id and language.
    With `force`, the thesaurus is loaded even if it lacks most of the descriptors in use.
    """
    if method not in {None, *METHODS}:
        raise InputError("the method must be one of %(names)s", names=", ".join(METHODS))
    projects.check_name(project)
    sources = listed(documents)
    language = as_language(language or "")
    wanted = wanted_languages(only_languages)
    service, training = Service(), Training()
    with service.database.read() as session:
        known = projects.find(session, project)
        settled = known and corpus.sizes(session, known.id)
    if not thesaurus and not (known and known.thesaurus_blob):
        raise InputError(
            "project %(project)s has no thesaurus yet: give one with --thesaurus", project=project
        )
    found = language or (
        None if settled else main_language(read(*sources, encoding=encoding, columns=columns))
    )
    if wanted and not settled and found not in wanted:
        found = wanted[0]
    loaded = None
    if thesaurus:
        progress("Reading the thesaurus", 0.0)
        untagged = found or (known.language if known else "en")
        with existing(thesaurus).open("rb") as file:
            loaded, training.thesaurus_left_out = read_thesaurus_file(
                Path(thesaurus).name, file, language=untagged
            )
        if not found and not known and loaded.languages and "en" not in loaded.languages:
            found = loaded.languages[0]
    with found_or_created(service, project, found or "en") as stored:
        if loaded is not None and thesaurus:
            report = thesaurus_job.install(
                service, stored, loaded, Path(thesaurus).name, force=force
            )
            training.thesaurus_changes = report.get("changes", {})
        stored = _configured(service, stored, None if settled else found, method)
        if sources:
            importer = CorpusImporter(
                service, stored, _file_names(sources), replace, languages=wanted
            )
            vars(training).update(
                importer.add(read(*sources, encoding=encoding, columns=columns), language, progress)
            )
        if texts := listed(parallel):
            added = parallel_job.add(
                service, stored, read(*texts, encoding=encoding, columns=columns), None, progress
            )
            training.failed += added["failed"]
            training.warnings += added["warnings"]
        result = finished_job(service, stored, TrainModel(activate), progress)
    with service.database.read() as session:
        training.report = models.get(session, stored.id, result["model"]).report
    training.model, training.held_back = result["model"], result["held_back"]
    return training


def _file_names(sources: Iterable[Source]) -> list[str]:
    paths = [it for it in sources if isinstance(it, str | PathLike)]
    return [Path(path).absolute().name for path in paths] or ["temos.train()"]


def _configured(
    service: Service, project: Project, language: str | None, method: str | None
) -> Project:
    with service.database.write() as session:
        project = projects.by_id(session, project.id, lock=True)
        project.language = language or project.language
        project.method = method or project.method
    return project

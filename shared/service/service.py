"""One process's handle on an installation: what the pages, workers and commands start from."""

from functools import cache
from typing import TYPE_CHECKING

from temos.shared.core.errors import ConflictError, InputError
from temos.shared.core.settings import Settings
from temos.shared.projects.model_files import ModelFiles
from temos.shared.projects.recent import RecentlyUsed
from temos.shared.queue.broker import Broker
from temos.shared.store import blobs, schema
from temos.shared.store.database import Database
from temos.shared.store.schema import Upgrade
from temos.shared.store.tables.projects import Project
from temos.shared.thesaurus import Thesaurus

if TYPE_CHECKING:
    from temos.shared.indexing.model import Model
    from temos.shared.indexing.project_model import ProjectModel
    from temos.shared.indexing.revision.layer import Layer

OPEN_THESAURI = OPEN_LAYERS = 8


class Service:
    def __init__(
        self, settings: Settings | None = None, upgrade: Upgrade = Upgrade.IF_IDLE
    ) -> None:
        self.settings = settings or Settings.from_environment()
        try:
            self.settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                "the data folder (TEMOS_HOME) cannot be used: %(cause)s", cause=error
            ) from error
        self.database = Database(self.settings.database_url)
        schema.prepare(self.database, upgrade)
        self.broker = Broker(self.settings.redis_url)
        self.model_files = ModelFiles(self.database, self.settings.home / "models")
        self._thesauri = RecentlyUsed[tuple[str, Thesaurus]](lambda _: 1 / OPEN_THESAURI)
        self._layers = RecentlyUsed[tuple[object, "Layer"]](lambda _: 1 / OPEN_LAYERS)

    def model(self, project: Project, name: str | None = None) -> "Model":
        """The project's model of that name, or its active one."""
        return self.model_files.open(project.id, name or active_model(project))

    def project_model(self, project: Project, name: str | None = None) -> "ProjectModel":
        """That model under the project's policy and, if it is the active one, as revised."""
        from temos.shared.indexing.project_model import ProjectModel

        model = self.model(project, name)
        is_revised = project.active_revision and model.id == project.active_model
        layer = self._layer(project, model) if is_revised else None
        return ProjectModel(model, project.policy, layer)

    def _layer(self, project: Project, model: "Model") -> "Layer":
        from temos.shared.projects import layers

        wanted = model, project.active_revision, project.policy.replaced

        def load() -> tuple[object, "Layer"]:
            with self.database.read() as session:
                return wanted, layers.load(session, project, model)

        return self._layers.get(project.id, lambda kept: kept[0] == wanted, load)[1]

    def thesaurus(self, project: Project) -> Thesaurus:
        """A process keeps one release each for the projects that it served last."""
        if not (blob := project.thesaurus_blob):
            raise ConflictError(
                "project %(project)s has no thesaurus yet: load one first", project=project.name
            )
        _, thesaurus = self._thesauri.get(
            project.id, lambda kept: kept[0] == blob, lambda: (blob, self.read_thesaurus(blob))
        )
        return thesaurus

    def labeller(self, project: Project) -> Thesaurus:
        """The project's thesaurus, or an empty one, which names each descriptor by its URI."""
        return self.thesaurus(project) if project.thesaurus_blob else _no_thesaurus()

    def read_thesaurus(self, blob: str) -> Thesaurus:
        with self.database.read() as session, blobs.fetch(session, [blob])[blob] as file:
            if data := file.read():
                return Thesaurus.from_bytes(data)
        raise ConflictError("the project's thesaurus was replaced just now: try again")


def active_model(project: Project) -> str:
    if not project.active_model:
        raise ConflictError(
            "project %(project)s has no model yet: train it first", project=project.name
        )
    return project.active_model


@cache
def _no_thesaurus() -> Thesaurus:
    return Thesaurus.build([])

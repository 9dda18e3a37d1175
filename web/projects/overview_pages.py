"""A project's first page: its recent batches, and the steps that lead to a model."""

from flask import Blueprint, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from temos.shared.batches import listings
from temos.shared.batches.reindex_job import Reindex
from temos.shared.core.roles import Role
from temos.shared.projects import corpus, imports, models, projects
from temos.shared.queue import jobs
from temos.shared.store.paging import Window
from temos.shared.store.tables.projects import Project
from temos.shared.training.train_job import TrainModel
from temos.web.core.access import allow
from temos.web.core.context import back, caller, read, referring_page, service
from temos.web.projects.intake import accept_thesaurus

blueprint = Blueprint("overview", __name__, url_prefix="/projects/<project>")


@blueprint.get("")
@allow(Role.UPLOADER)
def index(project: Project) -> str:
    with read() as session:
        shown: dict[str, object] = {
            "totals": listings.totals(session, caller(), project.id),
            "batches": listings.batches(session, caller(), project.id, Window(size=5)),
        }
        if caller().sees_all(project.id):
            # The project again, so that it and its jobs are seen at the same moment.
            project = projects.by_id(session, project.id)
            shown |= {
                "present_load": imports.present_load(session, project.id),
                "corpus_sizes": corpus.sizes(session, project.id),
                "model": project.active_model
                and models.get(session, project.id, project.active_model),
                "last": {
                    kind: listings.last_job(session, project.id, kind)
                    for kind in ("demo", "thesaurus", "corpus", "train")
                },
            }
    thesaurus = service().thesaurus(project) if project.thesaurus_blob else None
    return render_template("projects/overview.html", project=project, thesaurus=thesaurus, **shown)


@blueprint.post("/thesaurus-file")
@allow(Role.ADMINISTRATOR)
def load_thesaurus(project: Project) -> ResponseReturnValue:
    accept_thesaurus(project)
    return back()


@blueprint.post("/train")
@allow(Role.ADMINISTRATOR)
def train(project: Project) -> ResponseReturnValue:
    TrainModel().submit(service(), project)
    return redirect(referring_page() or url_for(".index"), 303)


@blueprint.post("/renew")
@allow(Role.ADMINISTRATOR)
def renew(project: Project) -> ResponseReturnValue:
    """Train, and then index the stored documents again. A project's jobs run in order."""
    with read() as session:
        last = listings.last_job(session, project.id, "train")
    if not (last and last.state in jobs.OPEN):
        TrainModel().submit(service(), project)
    Reindex().submit(service(), project)
    return redirect(url_for(".index"), 303)

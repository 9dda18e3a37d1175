"""Stopping a job from the page that shows its progress."""

from flask import Blueprint
from flask.typing import ResponseReturnValue

from shared.roles import Role
from shared.store import jobs
from shared.store.tables.work import Job
from web.access import allow
from web.context import back, write

blueprint = Blueprint("jobs", __name__)


@blueprint.post("/jobs/<int:job>/cancel")
@allow(Role.ADMINISTRATOR)
def cancel(job: Job) -> ResponseReturnValue:
    with write() as session:
        jobs.cancel(session, job.id)
    return back()

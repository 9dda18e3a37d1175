"""The blueprints of the HTTP API, and the answer to long work."""

from typing import Any

from apiflask import APIBlueprint
from flask import url_for

from temos.shared.store.tables.work import Job

Accepted = tuple[Job, int, dict[str, str]]
STILL_DELETING: Any = {202: {"description": "It is large, and workers delete the rest."}}


def api_blueprint(area: str, url_prefix: str = "/api/v1") -> APIBlueprint:
    """A blueprint named `api_AREA`, whose calls the OpenAPI page lists under that area."""
    tag = area.replace("_", " ").capitalize()
    return APIBlueprint(f"api_{area}", __name__, tag=tag, url_prefix=url_prefix)


def accepted(job: Job) -> Accepted:
    """The answer of a call that has queued a job."""
    return job, 202, {"Location": url_for("api_jobs.show", job=job.id)}

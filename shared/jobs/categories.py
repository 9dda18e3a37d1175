"""Sorts a project's stored documents into categories named by keywords."""

from typing import Any

from shared.analysis import running
from shared.analysis.categories import Category, sort_into
from shared.jobs.running import RunningJob


def run(job: RunningJob) -> dict[str, Any]:
    categories = [Category(**category) for category in job.parameters["categories"]]
    sorting = sort_into(categories, running.tokens(job, end=0.9))
    return running.keep(job, "categories", sorting.result, sorting.placements)

"""Groups a project's stored documents."""

from typing import Any

from shared.analysis import clusters, running
from shared.analysis.choices import Basis
from shared.jobs.running import RunningJob


def run(job: RunningJob) -> dict[str, Any]:
    if job.parameters["by"] == Basis.TERMS:
        features = clusters.term_features(running.tokens(job))
    else:
        thesaurus = job.service.thesaurus(job.project)
        features = clusters.descriptor_features(running.pages(job, text=False), thesaurus)
    job.progress("finding clusters", 0.7)
    return running.keep(job, "clusters", *clusters.find_clusters(features, job.parameters["count"]))

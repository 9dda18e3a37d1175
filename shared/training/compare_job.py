"""Compares two models on the documents of the corpus that neither had learnt."""

from dataclasses import dataclass
from typing import Any

from temos.shared.core.errors import InputError
from temos.shared.projects import corpus
from temos.shared.service.running import RunningJob
from temos.shared.training.model_trials import ModelsRequest


@dataclass
class CompareModels(ModelsRequest):
    kind = "compare_models"

    def run(self, job: RunningJob) -> dict[str, Any]:
        from temos.shared.indexing.evaluation.comparison import (
            FEWEST_DOCUMENTS,
            differences,
            fair_trials,
        )

        first, second = self.opened(job)
        job.progress("Comparing", 0.0)
        with job.service.database.read() as session:
            names = {*first.held_out_ids, *second.held_out_ids}
            held_out = corpus.documents(session, job.project.id, names)
            trials = list(fair_trials(first, second, held_out))
        if not (found := differences(first, second, trials)):
            raise InputError(
                "the corpus has %(count)s held-out documents that neither model learnt, and a "
                "comparison needs %(least)s: test both on labelled files instead",
                count=len(trials),
                least=FEWEST_DOCUMENTS,
            )
        return {
            "model": first.id,
            "against": second.id,
            "documents": len(trials),
            "differences": [difference._asdict() for difference in found.values()],
        }

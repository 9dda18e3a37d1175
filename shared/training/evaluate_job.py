"""Measures a model, and perhaps a rival, against labelled files."""

from dataclasses import dataclass
from typing import Any

from temos.shared.service.running import FilesRequest, RunningJob
from temos.shared.training.model_trials import ModelsRequest


@dataclass
class EvaluateModels(ModelsRequest, FilesRequest[dict[str, Any]]):
    kind = "evaluate"

    def run(self, job: RunningJob) -> dict[str, Any]:
        from temos.shared.indexing.evaluation.testing import evaluate

        service, project = job.service, job.project
        return evaluate(
            self.opened(job),
            (item for name, file in job.files() for item in self.read(name, file)),
            service.thesaurus(project),
            language=self.language,
            precision=project.precision_target,
            progress=job.progress,
        )

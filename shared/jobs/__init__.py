"""Long work on a project. The job of kind `x` is `shared.jobs.x.run(job: RunningJob) -> dict`.

A job may be run again after its worker is lost, so it must be safe to repeat.
"""

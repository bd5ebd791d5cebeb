"""These jobs copy results to their readable names."""

from situspace.io.files import copy_file
from situspace.workflow.copies import copy_results, made_results
from situspace.workflow.job import Job


def result(job: Job) -> None:
    (copy,) = job.outputs
    if copy in job.plan.results:
        copy_file(job.plan.results[copy], copy)
    elif copy != job.study.paths.config:
        copy_file(job.of_models(copy.name)[copy.parent.name], copy)


def everything(job: Job) -> None:
    copy_results(made_results(job.plan))

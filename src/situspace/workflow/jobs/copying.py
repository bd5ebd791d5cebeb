"""These jobs copy results to their readable names."""

from situspace.io.files import copy_file
from situspace.workflow.copies import copy_results, made_results
from situspace.workflow.job import Job


def result(job: Job) -> None:
    copy_file(job.inputs[0], job.outputs[0])


def model(job: Job, name: str) -> None:
    for copy in job.outputs:
        copy_file(job.of_models(copy.name)[name], copy)


def everything(job: Job) -> None:
    copy_results(made_results(job.plan))

"""These jobs copy results to their readable names."""

from situspace.io.files import copy_file
from situspace.workflow.copies import copy_results, made_models
from situspace.workflow.job import Job


def start(job: Job) -> None:
    """Do no more than any job does first, which is to put the plan in force."""


def results(job: Job) -> None:
    copy_results({name: job.plan.results[name] for name in job.outputs})


def model(job: Job, name: str) -> None:
    for copy in job.outputs:
        copy_file(job.of_models(copy.name)[name], copy)


def models(job: Job) -> None:
    copy_results(dict(made_models(job.plan)))

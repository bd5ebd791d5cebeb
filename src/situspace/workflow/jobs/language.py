"""These jobs generate the sentences, and find their competitors."""

from situspace.study.stages import corpus_of, evaluation_of
from situspace.workflow.job import Job


def corpus(job: Job) -> None:
    job.write("corpus", corpus_of(job.study))


def competitors(job: Job) -> None:
    sentences, table = evaluation_of(job.study, job.read("corpus"))
    job.write("sentences", sentences)
    job.write("competitors", table)

"""This job adds the study's models and baselines, and any fits to their results, to its archive."""

from situspace.analysis.mixed_models import COLUMNS
from situspace.io.files import read_json, read_metadata
from situspace.study.archiving import add_to_archive
from situspace.workflow.job import Job

_FIT_KEYS = ("versions", *COLUMNS, "contrasts", "slopes", "means", "script")


def archive(job: Job) -> None:
    """The fits are those that happen to have been made, since an archive needs no R."""
    files = (file if file.exists() else copy for copy, file in job.plan.results.items())
    made = (read_json(file) for file in files if file.suffix == ".json" and file.exists())
    add_to_archive(
        job.study,
        job.read,
        read_metadata(job.table("histories"))["models"],
        {file.stem: vectors for file, vectors in zip(job.plan.spaces, job.vectors, strict=True)},
        job.plan.versions,
        {it["fit"]: {k: it[k] for k in _FIT_KEYS if k in it} for it in made if "fit" in it},
    )

"""All that a reader of a run's results should be told."""

from collections.abc import Collection

from situspace.store.stamps import Record, read_stamp
from situspace.study.definition import StudyDefinition


def run_warnings(
    study: StudyDefinition, record: Record, jobs: Collection[str] | None = None
) -> list[str]:
    """From the study's files, and from the stamps of all current results or of these jobs'."""
    found = list(study.notes)
    for name, result in record["results"].items():
        if name != "page" and (jobs is None or name.split()[0] in jobs):
            stamp = read_stamp(study.paths.run / result["files"][0])
            if stamp.get("identity") == result["identity"]:
                found += stamp.get("warnings", [])
    return list(dict.fromkeys(found))

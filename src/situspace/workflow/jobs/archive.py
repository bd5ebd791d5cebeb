"""Adds the study's models to its archive."""

from pathlib import Path

from situspace.storage import read_metadata, read_table
from situspace.store.stamps import Record
from situspace.study.archives import add_to_archive
from situspace.study.study import Study


def run(
    study: Study,
    record: Record,
    scores: Path,
    histories: Path,
    measures: list[Path],
    spaces: list[Path],
) -> None:
    add_to_archive(
        study,
        read_table(scores),
        read_table(histories),
        read_table(measures[0]) if measures else None,
        read_metadata(histories)["models"],
        {path.stem: read_table(path) for path in spaces},
        record["versions"],
    )

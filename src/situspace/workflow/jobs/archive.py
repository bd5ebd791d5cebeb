"""This job adds the study's models and baselines, and any fits to their results, to its archive."""

from collections.abc import Iterator
from pathlib import Path

from situspace.analysis.mixed_models import COLUMNS
from situspace.io.files import read_metadata, read_table
from situspace.store.stamps import Record, whole_result
from situspace.study.archives import add_to_archive
from situspace.study.definition import StudyDefinition

_FITTING_STEPS = ("cell", "shortfall_cell", "item_contrasts", "human_fits")
_FIT_KEYS = ("versions", *COLUMNS, "contrasts", "slopes", "means", "script")


def run(
    study: StudyDefinition,
    record: Record,
    scores: Path,
    histories: Path,
    measures: list[Path],
    spaces: list[Path],
    floors: Path | None = None,
) -> None:
    add_to_archive(
        study,
        read_table(scores),
        read_table(histories),
        read_table(measures[0]) if measures else None,
        read_metadata(histories)["models"],
        {path.stem: read_table(path) for path in spaces},
        record["versions"],
        dict(_current_fits(study, record)),
        read_table(floors) if floors else None,
    )


def _current_fits(study: StudyDefinition, record: Record) -> Iterator[tuple[str, Record]]:
    """Yield the fits that happen to have been made, since an archive needs no R."""
    for name, result in record["results"].items():
        path = study.paths.run / result["files"][0]
        if name.split()[0] in _FITTING_STEPS and (fit := whole_result([path], result["identity"])):
            yield fit["fit"], {key: fit[key] for key in _FIT_KEYS if key in fit}

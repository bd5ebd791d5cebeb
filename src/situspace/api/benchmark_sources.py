"""A benchmark can be exported from a study's file, from a run or from an archive."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from situspace.api.materials import Materials
from situspace.errors import SituspaceError, suggestion
from situspace.io.files import read_table
from situspace.space.vectors import Space
from situspace.study.archives import archived_study, open_archive
from situspace.study.config import load_study
from situspace.study.definition import StudyDefinition
from situspace.study.paths import RUNS, Paths, space_name
from situspace.study.stored_run import last_run, started_studies


def _archived_vectors(folder: Path, index: int) -> pd.DataFrame:
    if not (path := open_archive(folder).space_file(space_name(index))):
        raise SituspaceError(
            f"{folder}: does not hold its vectors, which are the authors'; export from its study's "
            "file, with `release` set"
        )
    return read_table(path)


def _study_of_archive(folder: Path) -> StudyDefinition:
    """Return the study with the headline that decided which of its sentences were scored."""
    study = archived_study(folder)
    if not Space(_archived_vectors(folder, 0)).binary:
        return study
    return replace(study, headline=open_archive(folder).headline(study.settings.models))


def open_source(name: str) -> Materials:
    """Open the study's file, the run or the archive that has this name."""
    path = Path(name)
    if path.is_file():
        # The networks play no part in a benchmark, and their outputs may not exist yet.
        return Materials(load_study([path], {"architectures": ["srn"]}))
    if any(Paths(folder, path).record.is_file() for folder in (RUNS / name, path)):
        run = last_run(name)
        return Materials(run.study, lambda index: run.read(run.paths.space(index)))
    for folder in (Paths.of(name).archive, path):
        if folder.is_dir():
            return Materials(_study_of_archive(folder), partial(_archived_vectors, folder))
    raise SituspaceError(
        f"'{name}' is not a study's file, an archive or a study that has been run"
        + suggestion(name, started_studies())
    )

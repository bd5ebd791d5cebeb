"""A benchmark can be exported from a study's file, from a run or from an archive."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from situspace.api.materials import Materials
from situspace.errors import SituspaceError, suggestion
from situspace.io.files import read_table
from situspace.space.vectors import Space
from situspace.store.archive import Archive
from situspace.study.archives import archived_study, open_archive
from situspace.study.config import load_study
from situspace.study.definition import StudyDefinition
from situspace.study.paths import RUNS, Paths, space_name
from situspace.study.stored_run import last_run, started_studies
from situspace.study.upgrades import earlier_settings


def _archived_vectors(folder: Path, index: int) -> pd.DataFrame:
    if not (path := open_archive(folder).space_file(space_name(index))):
        raise SituspaceError(
            f"{folder}: does not hold its vectors, which are the authors'; export from its study's "
            "file, with `release` set"
        )
    return read_table(path)


def _study_of_archive(folder: Path) -> StudyDefinition:
    """Return the study with the rules that decided which of its sentences were scored."""
    study, archive = archived_study(folder), open_archive(folder)
    earlier = bool(earlier_settings(archive)) and not study.settings.draws
    binary = Space(_archived_vectors(folder, 0)).binary
    headline = archive.headline(study.settings.models) if binary else "advantage"
    return replace(study, headline=headline, archived_competitors=earlier)


def open_archived(name: str) -> tuple[Archive, Materials]:
    """Open the archive that has this name, or that is in this folder."""
    folder = own if (own := Paths.of(name).archive).is_dir() else Path(name)
    if not folder.is_dir():
        raise SituspaceError(f"'{name}' is no archive: neither {own} nor {name} is a folder")
    return open_archive(folder), Materials(
        _study_of_archive(folder), partial(_archived_vectors, folder)
    )


def open_source(name: str) -> Materials:
    """Open the study's file, the run or the archive that has this name."""
    path = Path(name)
    if path.is_file():
        # The networks play no part in a benchmark, and their outputs may not exist yet.
        return Materials(load_study([path], {"architectures": ["srn"]}))
    if any(Paths(folder, path).record.is_file() for folder in (RUNS / name, path)):
        run = last_run(name)
        return Materials(run.study, lambda index: run.read(run.paths.space(index)))
    if Paths.of(name).archive.is_dir() or path.is_dir():
        return open_archived(name)[1]
    raise SituspaceError(
        f"'{name}' is not a study's file, an archive or a study that has been run"
        + suggestion(name, started_studies())
    )

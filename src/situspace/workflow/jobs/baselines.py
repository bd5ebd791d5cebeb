"""This job scores the baselines, in each space and split."""

from pathlib import Path

from situspace.analysis.baselines import score_baselines
from situspace.io.files import read_table
from situspace.space.vectors import Space
from situspace.store.stamps import Stamp
from situspace.study.definition import StudyDefinition


def run(
    study: StudyDefinition,
    spaces: list[Path],
    sentences: Path,
    competitors: Path,
    floors: Path,
    stamp: Stamp,
) -> None:
    tables = read_table(sentences), read_table(competitors)
    opened, settings = [Space(read_table(path)) for path in spaces], study.settings
    stamp.write_table(
        floors, score_baselines(*tables, opened, settings.tested_pairs, settings.seed)
    )

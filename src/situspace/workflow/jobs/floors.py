"""Scores the baselines, in each space and split."""

from pathlib import Path

from situspace.analysis.baselines import score_baselines
from situspace.io.files import read_table
from situspace.space.vectors import Space
from situspace.store.stamps import Stamp


def run(
    splits: list[int],
    seed: int,
    spaces: list[Path],
    sentences: Path,
    competitors: Path,
    floors: Path,
    stamp: Stamp,
) -> None:
    opened = [Space(read_table(path)) for path in spaces]
    stamp.write_table(
        floors,
        score_baselines(read_table(sentences), read_table(competitors), opened, splits, seed),
    )

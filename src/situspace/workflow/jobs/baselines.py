"""This job scores the baselines, in each space and split, or takes their scores from an archive."""

from pathlib import Path

from situspace.analysis.baselines import baseline_identities, score_baselines
from situspace.io.files import read_table
from situspace.space.vectors import Space
from situspace.store.stamps import Stamp
from situspace.study.archives import open_source_archive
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
    vectors, settings = [read_table(path) for path in spaces], study.settings
    pairs, archive = settings.tested_pairs, open_source_archive(study)
    identities = baseline_identities(*tables, vectors, pairs, settings.seed)
    known = archive.baselines() if archive and not settings.retrain else {}
    stored = {pair: known[own] for pair, own in identities.items() if own in known}
    table = score_baselines(*tables, [*map(Space, vectors)], pairs, settings.seed, stored)
    keys = zip(table["space"], table["split"], strict=True)
    stamp.write_table(floors, table.assign(identity=[identities[pair] for pair in keys]))

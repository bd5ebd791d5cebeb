"""This job lists the held-out sentences that get no score, in each space and split."""

import logging
from pathlib import Path

import pandas as pd

from situspace.errors import SituspaceError
from situspace.experiment.evaluation import LOST, SATURATED, Evaluation
from situspace.io.files import read_table
from situspace.language.competitors import NO_COMPETITOR
from situspace.space.fidelity import CURE
from situspace.space.vectors import Space
from situspace.store.stamps import Stamp
from situspace.study.definition import StudyDefinition

log = logging.getLogger(__name__)


def run(
    study: StudyDefinition,
    spaces: list[Path],
    sentences: Path,
    competitors: Path,
    left_out: Path,
    stamp: Stamp,
) -> None:
    tables = read_table(sentences), read_table(competitors)
    opened = [Space(read_table(path)) for path in spaces]
    parts, scored = [], 0
    for space, split in study.settings.tested_pairs:
        evaluation = Evaluation(*tables, opened[space], split)
        if not evaluation.held_out.any():
            reasons = "; ".join(evaluation.left_out()["reason"].unique())
            raise SituspaceError(
                f"split {split}: no held-out sentence can be scored in space {space} ({reasons})"
            )
        parts.append(evaluation.left_out().assign(space=space, split=split))
        scored += evaluation.held_out.sum()
    table = pd.concat(parts)[["space", "split", "group", "sentence", "reason"]]
    avoidable = table["reason"].isin([NO_COMPETITOR, LOST, SATURATED]).sum()
    if avoidable > scored and study.headline == "advantage":
        share = avoidable / (avoidable + scored)
        log.warning(
            "%.0f%% of the test sentences get no score in this space. %s", 100 * share, CURE
        )
    stamp.write_table(left_out, table)

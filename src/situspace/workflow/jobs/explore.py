"""This job writes the explorer."""

from pathlib import Path

from situspace.io.files import read_table, write_text
from situspace.report.explorer.content import ShownModel, explorer_content
from situspace.report.explorer.page import render_explorer
from situspace.space.vectors import Space
from situspace.store.stamps import Stamp
from situspace.study.definition import StudyDefinition
from situspace.training.checkpoint import load_checkpoint
from situspace.training.trial import Trial
from situspace.world.model import build_world


def run(
    study: StudyDefinition,
    trials: list[Trial],
    checkpoints: list[Path],
    spaces: list[Path],
    corpus: Path,
    part: Path,
    page: Path,
    stamp: Stamp,
) -> None:
    models = [
        ShownModel(trial, load_checkpoint(path, [trial.structure.module]), Space(read_table(space)))
        for trial, path, space in zip(trials, checkpoints, spaces, strict=True)
    ]
    content = explorer_content(study, read_table(corpus), build_world(study.files).atoms, models)
    write_text(page, render_explorer(study.settings, *content))
    stamp.write_json(part, {}, [page])

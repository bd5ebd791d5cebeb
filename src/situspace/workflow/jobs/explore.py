"""This job writes the explorer."""

from pathlib import Path

from situspace.io.files import read_table, write_text
from situspace.report.explorer.content import ShownModel, explorer_content
from situspace.report.explorer.page import render_explorer
from situspace.space.design import read_distribution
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
    situations: Path,
    samples: Path,
    sentences: Path,
    competitors: Path,
    part: Path,
    page: Path,
    stamp: Stamp,
) -> None:
    models = [
        ShownModel(trial, load_checkpoint(path, [trial.structure.module]), Space(read_table(space)))
        for trial, path, space in zip(trials, checkpoints, spaces, strict=True)
    ]
    world, tables = build_world(study.files), (read_table(sentences), read_table(competitors))
    known = read_distribution(world, situations, samples)
    content = explorer_content(study, world, known, *tables, models)
    write_text(page, render_explorer(study.settings, *content))
    stamp.write_json(part, {}, [page])

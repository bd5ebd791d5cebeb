"""This job makes one table or figure of the catalogue."""

from dataclasses import replace
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any

from situspace.report.catalogue import catalogue
from situspace.report.results import Results
from situspace.report.style import panels, styled
from situspace.report.writing import write_item
from situspace.store.stamps import Stamp
from situspace.study.definition import StudyDefinition


def preload(study: StudyDefinition, arguments: dict[str, Any]) -> None:
    catalogue(study)  # which parses the world's files
    if arguments["name"].startswith("figure"):
        _warm_up()


@cache
@styled
def _warm_up() -> None:
    """The first figure that is saved loads the style, the writers and the fonts."""
    figure, _ = panels(1, 1, (1, 1))
    for kind in ("pdf", "png"):
        figure.savefig(BytesIO(), format=kind)


def run(
    study: StudyDefinition,
    name: str,
    inputs: list[Path],
    files: list[Path],
    part: Path,
    stamp: Stamp,
) -> None:
    item = catalogue(study)[name]
    narrowed: dict[str, Any] = {"architectures": item.networks} if item.networks else {}
    narrowed |= {} if item.any_split else {"splits": study.settings.tested_splits}
    study = replace(study, settings=study.settings.model_copy(update=narrowed))
    stamp.write_json(part, write_item(item, Results(study, {path: path for path in inputs}), files), files)

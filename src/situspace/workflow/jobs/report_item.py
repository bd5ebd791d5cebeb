"""Makes one table or figure of the catalogue."""

from dataclasses import replace
from functools import cache
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import Any

from situspace.report.catalogue import ReportItem
from situspace.report.results import Results
from situspace.report.writing import write_item
from situspace.store.stamps import Stamp
from situspace.study.definition import StudyDefinition


def preload(*, arguments: dict[str, Any]) -> None:
    import_module(f"situspace.report.{arguments['item']['maker'].rpartition('.')[0]}")
    if arguments["item"]["name"].startswith("figure"):
        _warm_up()


@cache
def _warm_up() -> None:
    """The first figure that is saved loads the writers and the fonts."""
    figure = import_module("matplotlib.figure").Figure()
    figure.subplots()
    for kind in ("pdf", "png"):
        figure.savefig(BytesIO(), format=kind)


def run(
    study: StudyDefinition,
    item: ReportItem,
    needs: list[Path],
    files: list[Path],
    part: Path,
    stamp: Stamp,
) -> None:
    if not item.any_split:
        splits = {"splits": study.settings.tested_splits}
        study = replace(study, settings=study.settings.model_copy(update=splits))
    stamp.write_json(part, write_item(item, Results(study, needs), files), files)

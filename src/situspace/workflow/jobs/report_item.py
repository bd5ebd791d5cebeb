"""Makes one table or figure of the catalogue."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from situspace.report.catalogue import Item
from situspace.report.items import write_item
from situspace.report.results import Results
from situspace.store.stamps import Stamp
from situspace.study.study import Study


def preload(*, arguments: dict[str, Any]) -> None:
    import_module(f"situspace.report.{arguments['item']['maker'].split('.')[0]}")


def run(
    study: Study, item: Item, needs: list[Path], files: list[Path], part: Path, stamp: Stamp
) -> None:
    if not item.any_split:
        splits = {"splits": study.settings.tested_splits}
        study = replace(study, settings=study.settings.model_copy(update=splits))
    stamp.write_json(part, write_item(item, Results(study, needs), files), files)

"""The catalogue lists every table and figure, and says which ones a study cannot have."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path

import yaml

from situspace.report.general import catalogue as general
from situspace.report.paper2026 import catalogue as paper
from situspace.report.report_item import ReportItem
from situspace.report.requirements import Requirements
from situspace.study.definition import StudyDefinition


def catalogue(study: StudyDefinition) -> dict[str, ReportItem]:
    """Return the items by name, in the order of the page.

    The paper's world shows an item under its number, and any other world under its general name.
    """
    needs = Requirements(study)
    items = {}
    for source in (general.findings, paper.tables, general.audits, paper.figures, _added_items):
        for item in source(needs):
            if needs.no_held_out and not item.any_split:
                item = replace(item, lacking=needs.no_held_out)
            of_paper = item.papers_only or bool(re.match(r"[a-z]+_\d", item.name))
            items[item.name] = replace(item, shown=needs.is_papers_world or not of_paper)
            if item.general_name:
                shown = not (needs.is_papers_world or item.papers_only)
                items[item.general_name] = replace(item, name=item.general_name, shown=shown)
    return items


def _added_items(needs: Requirements) -> Iterator[ReportItem]:
    """Yield the items that a user has added to catalogue.yaml."""
    entries = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
    for name, entry in (entries or {}).items():
        module, function = entry.pop("maker").rsplit(".", 1)
        maker = getattr(import_module(f"situspace.report.{module}"), function)
        inputs = []
        for need in entry.pop("needs", "").split():
            response, _, phase = need.partition(":")
            tables = needs.spaces if need == "spaces" else needs.tables(need)
            inputs += needs.fits(phase, response=response) if phase else tables
        maker = partial(maker, **entry.pop("arguments", {}))
        yield ReportItem(name, maker=maker, inputs=inputs, **entry)

"""This module puts every table and figure on one HTML page that needs no other file."""

import base64
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2

from situspace.report.abstract import asked, found, trust, unjudged
from situspace.report.report_item import ReportItem
from situspace.study.definition import StudyDefinition


def render_page(
    study: StudyDefinition,
    items: list[ReportItem],
    tables: Mapping[str, dict[str, Any]],
    images: Mapping[str, bytes],
    warnings: list[str],
    methods: Mapping[str, Any],
    has_explorer: bool,
) -> str:
    """Return the page's HTML.

    `tables` holds what `write_item` returned for each table, and `images` holds each figure's PNG.
    """
    settings = study.settings
    shown = [item for item in items if not item.lacking]
    main = next((item for item in shown if item.kind == "figure"), None)
    first = [item for item in shown if item.first and item != main]
    sections = {
        "Findings": first,
        "Tables": [item for item in shown if item.kind == "table" and item not in first],
        "Figures": [item for item in shown if item.kind == "figure" and item not in [*first, main]],
    }
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    template = Path(__file__).with_suffix(".html.j2").read_text(encoding="utf-8")
    return environment.from_string(template).render(
        settings=settings,
        asked=asked(study),
        found=found(tables),
        trust=trust(study, tables),
        unjudged=unjudged(tables),
        main=main,
        warnings=warnings,
        methods=methods,
        has_explorer=has_explorer,
        sections={title: members for title, members in sections.items() if members},
        tables=tables,
        images={name: base64.b64encode(image).decode() for name, image in images.items()},
        compared=any("paper" in table for table in tables.values()),
        left_out=[item for item in items if item.lacking and item.heading],
    )

"""This module puts the answer, and every table and figure, on one page that needs no other file."""

import base64
import struct
from collections.abc import Mapping
from typing import Any

from situspace.report.abstract import asked, fill, trust
from situspace.report.report_item import ReportItem
from situspace.report.verdicts import Tables, answers, judgements
from situspace.study.definition import StudyDefinition

_FORMATS = {".csv": "CSV", ".tex": "LaTeX", ".md": "Markdown", ".pdf": "PDF", ".png": "PNG"}
_SCALE = 0.75  # CSS pixels for each of a figure's own, at which its type is as large as a table's


def render_page(
    study: StudyDefinition,
    items: list[ReportItem],
    tables: Tables,
    images: Mapping[str, bytes],
    warnings: list[str],
    methods: Mapping[str, Any],
    has_explorer: bool,
) -> str:
    """Return the page's HTML.

    `tables` holds what `write_item` returned for each table, and `images` holds each figure's PNG.
    """
    shown = [item for item in items if not item.lacking]
    main = next((item for item in shown if item.kind == "figure"), None)
    example = next((item for item in shown if item.name == "table_example"), None)
    rest = [item for item in shown if item not in (main, example)]
    sections = {
        "Main results": [item for item in rest if item.first],
        "Further tables": [item for item in rest if not item.first and item.kind == "table"],
        "Further figures": [item for item in rest if not item.first and item.kind == "figure"],
    }
    return fill(
        "page.html.j2",
        study,
        tables,
        answers=answers(study.settings, judgements(tables)),
        facts=lambda name: tables.get(name, {}).get("facts", {}),
        asked=asked(study),
        trust=trust(study, tables),
        main=main,
        example=example,
        warnings=warnings,
        methods=methods,
        has_explorer=has_explorer,
        sections=sections,
        links={item.name: _links(study, item) for item in shown},
        images={name: base64.b64encode(png).decode() for name, png in images.items()},
        # A PNG has its width in these four bytes.
        widths={name: _SCALE * struct.unpack(">I", png[16:20])[0] for name, png in images.items()},
        compared=any("paper" in table for table in tables.values()),
        left_out=[item for item in items if item.lacking and item.heading],
    )


def _links(study: StudyDefinition, item: ReportItem) -> dict[str, str]:
    files = study.paths.item_files(item.kind, item.name)
    return {_FORMATS[f.suffix]: f.relative_to(study.paths.report).as_posix() for f in files}

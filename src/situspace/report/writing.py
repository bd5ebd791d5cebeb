"""This module computes an item of the catalogue, and writes it in each of its formats."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from situspace.io.files import write_text
from situspace.report.formats import to_csv, to_markdown, to_tex
from situspace.report.report_item import ReportItem
from situspace.report.results import Results
from situspace.report.style import save_figure
from situspace.report.table import Table, beside_paper

_ACROSS = 118  # the characters that fit across a printed page, in the page's smallest type


def write_item(item: ReportItem, results: Results, files: list[Path]) -> dict[str, Any]:
    """Write the item's files, and return what the page needs in order to show a table."""
    table = item.maker(results)
    if not isinstance(table, Table):
        save_figure(table, *files)
        return {}
    if not table.rows:
        table = replace(table, rows=[{"Result": "Nothing in this study fits this table."}], keys=1)
    title = ": ".join(filter(None, [item.heading, item.title]))
    texts = {
        ".csv": to_csv(table),
        ".md": to_markdown(table, title, item.caption),
        ".tex": to_tex(table, item.name, item.title, item.caption),
    }
    for path in files:
        write_text(path, texts[path.suffix])
    reference = results.study.references.get(f"{item.name}.csv")
    shown = {"columns": table.columns, "cells": table.cells(), "numeric": table.numeric()}
    if reference and table.as_in_paper and results.paper.networks:
        shown |= beside_paper(table, reference[1], results.paper.labels)
    shown |= {"widths": table.widths(), "blocks": table.blocks(_ACROSS), "notes": table.notes}
    # The page gets plain numbers with all their digits, so it rounds them as the table does.
    facts = json.dumps(table.facts, default=np.generic.item)
    return shown | {"facts": json.loads(facts, parse_constant=lambda _: None)}

"""Computes an item of the catalogue, and writes it in each of its formats."""

from importlib import import_module
from pathlib import Path
from typing import Any

from situspace.io.files import write_text
from situspace.report.catalogue import ReportItem
from situspace.report.formats import to_csv, to_markdown, to_tex
from situspace.report.results import Results
from situspace.report.table import Table, beside_paper


def make_item(item: ReportItem, results: Results) -> Any:
    """A Table, or a matplotlib Figure."""
    module, function = item.maker.rsplit(".", 1)
    return getattr(import_module(f"situspace.report.{module}"), function)(results, **item.arguments)


def write_item(item: ReportItem, results: Results, files: list[Path]) -> dict[str, Any]:
    """Returns what the page needs in order to show a table."""
    table = make_item(item, results)
    if not isinstance(table, Table):
        from situspace.report.style import save_figure  # tables do without matplotlib

        save_figure(table, *files)
        return {}
    if not table.rows:
        table = Table([{"Result": "Nothing in this study fits this table."}], 1, notes=table.notes)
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
    return shown | {
        "notes": table.notes,
        **(beside_paper(table, reference[1]) if reference else {}),
    }

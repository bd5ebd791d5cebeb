"""Makes one table or figure of the catalogue."""

from importlib import import_module
from pathlib import Path

from situspace.report.catalogue import Item, catalogue
from situspace.report.formats import to_csv, to_markdown, to_tex
from situspace.report.results import Results
from situspace.report.table import Table, beside_paper
from situspace.storage import write_json, write_text
from situspace.study.references import reference_file
from situspace.study.study import Study


def run(study: Study, name: str) -> None:
    results = Results(study)
    item = catalogue(study, list(results.groups))[name]
    module, function = item.maker.split(".")
    made = getattr(import_module(f"situspace.report.{module}"), function)(results, **item.arguments)
    stem = study.paths.report / f"{item.kind}s" / name
    if isinstance(made, Table):
        _write_table(study, item, made, stem)
    else:
        from situspace.report.style import save_figure  # tables do without matplotlib

        save_figure(made, Path(f"{stem}.pdf"), Path(f"{stem}.png"))


def _write_table(study: Study, item: Item, table: Table, stem: Path) -> None:
    if not table.rows:
        table = Table([{"Result": "Nothing in this study fits this table."}], 1, notes=table.notes)
    title = ": ".join(filter(None, [item.heading, item.title]))
    write_text(stem.with_suffix(".csv"), to_csv(table))
    write_text(stem.with_suffix(".md"), to_markdown(table, title, item.caption))
    write_text(stem.with_suffix(".tex"), to_tex(table, item.name, item.title, item.caption))
    reference = reference_file(study, f"{item.name}.csv")
    shown = {"columns": table.columns, "cells": table.cells(), "numeric": table.numeric()}
    shown |= {"notes": table.notes, **(beside_paper(table, reference) if reference else {})}
    write_json(study.paths.page_part(item.name), shown)

"""Puts every table and figure on one page that needs no other file."""

import base64

import jinja2

from situspace.report.catalogue import catalogue
from situspace.report.results import Results
from situspace.resources import PACKAGE
from situspace.storage import read_json, write_text
from situspace.study.study import Study

TEMPLATE = PACKAGE / "report" / "page.html.j2"


def run(study: Study) -> None:
    items = catalogue(study, list(Results(study).groups)).values()
    shown = [item for item in items if not item.lacking]
    tables = {i.name: read_json(study.paths.page_part(i.name)) for i in shown if i.kind == "table"}
    images = {
        item.name: base64.b64encode(
            (study.paths.report / "figures" / f"{item.name}.png").read_bytes()
        ).decode()
        for item in shown
        if item.kind == "figure"
    }
    first = [item for item in shown if item.first]
    sections = {
        "Findings": first,
        "Tables": [item for item in shown if item.kind == "table" and item not in first],
        "Figures": [item for item in shown if item.kind == "figure" and item not in first],
    }
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    page = environment.from_string(TEMPLATE.read_text(encoding="utf-8")).render(
        settings=study.settings,
        sections=sections,
        tables=tables,
        images=images,
        compared=any("paper" in table for table in tables.values()),
        left_out=[item for item in items if item.lacking and item.heading],
    )
    write_text(study.paths.report / "index.html", page)

"""This job puts the report's items on one page."""

from pathlib import Path

from situspace.io.files import read_json, write_text
from situspace.report.catalogue import catalogue
from situspace.report.page import render_page
from situspace.store.stamps import Record, Stamp
from situspace.study.definition import StudyDefinition
from situspace.study.stored_run import run_warnings


def run(
    study: StudyDefinition,
    record: Record,
    parts: list[Path],
    images: list[Path],
    methods: Path,
    has_explorer: bool,
    page: Path,
    part: Path,
    stamp: Stamp,
) -> None:
    items = [item for item in catalogue(study).values() if item.shown]
    tables = {path.stem: read_json(path) for path in parts}
    pictures = {path.stem: path.read_bytes() for path in images}
    extras = run_warnings(study, record), read_json(methods), has_explorer
    write_text(page, render_page(study, items, tables, pictures, *extras))
    stamp.write_json(part, {}, [page])

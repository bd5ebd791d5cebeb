"""Puts the report's items on one page."""

from pathlib import Path

from situspace.io.files import read_json, read_metadata, write_text
from situspace.report.catalogue import ReportItem
from situspace.report.page import render_page
from situspace.store.stamps import Record, Stamp
from situspace.study.definition import StudyDefinition
from situspace.study.provenance import other_code_notes
from situspace.study.run_warnings import run_warnings


def run(
    study: StudyDefinition,
    record: Record,
    items: list[ReportItem],
    training_code: str,
    parts: list[Path],
    images: list[Path],
    histories: Path,
    page: Path,
    part: Path,
    stamp: Stamp,
) -> None:
    models = {} if study.settings.uses_released_models else read_metadata(histories)["models"]
    warnings = run_warnings(study, record) + other_code_notes(
        (own["code"] for own in models.values()), training_code
    )
    tables = {path.stem: read_json(path) for path in parts}
    pictures = {path.stem: path.read_bytes() for path in images}
    write_text(page, render_page(study, items, tables, pictures, warnings))
    stamp.write_json(part, {}, [page])

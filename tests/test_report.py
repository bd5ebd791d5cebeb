"""The report of a study that has hardly anything to report."""

import json

from situspace.jobs import cell, page, report_item

from situspace.report.catalogue import catalogue
from situspace.storage import read_table, write_table
from situspace.study.study import Study, open_study


def test_one_model_an_empty_group_and_no_training_phase(project, monkeypatch):
    monkeypatch.chdir(project.path)
    whole = open_study("tiny")
    less = {"architectures": ["rope"], "entities": [True], "seeds": 1}
    study = Study(whole.settings.model_copy(update=less), whole.files, whole.paths)
    model = "architecture == 'rope' and entities and seed == 0"
    kept = {
        "scores": f"{model} and group == 'pairing' and phase == 'test'",
        "histories": f"{model} and best",
        "sentences": "group != 'synonym'",
    }
    for name, rows in kept.items():
        write_table(study.paths.table(name), read_table(study.paths.table(name)).query(rows))
    for path in sorted(project.run.glob("statistics/cells/*/*/*.json")):
        cell.run(study, path.parts[-3], path.stem, path.parts[-2])

    items = catalogue(study, ["synonym", "pairing"])
    for name in (name for name, item in items.items() if not item.lacking):
        report_item.run(study, name)
    page.run(study)

    assert json.loads(study.paths.page_part("table_01").read_text())["cells"][0][2] == "–"
    assert (
        "Not fitted, because one seed" in (project / "reports/tiny/tables/table_19.md").read_text()
    )
    assert (
        "Table 20: it compares architectures" in (project / "reports/tiny/index.html").read_text()
    )

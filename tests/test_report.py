"""The report of a study that has hardly anything to report."""

import json
from itertools import product

import pytest

import synthetic
from situspace.analysis.mixed_models import modelled_phases
from situspace.report.contents import NUMBERED
from synthetic import GROUPS, Report, study, where


@pytest.mark.long
def test_one_model_an_empty_group_and_no_training_phase(tmp_path):
    model = {"architecture": "rope", "objective": "entities", "split": 1, "seed": 0}
    tables = synthetic.tables() | {
        "scores": synthetic.held_out(**model, group="pairing"),
        "histories": where(synthetic.histories(), **model, best=True),
        "sentences": where(synthetic.sentences()[:-1], group="pairing"),
    }
    less = {"architectures": ["rope"], "entities": [True], "objectives": [], "splits": [1]}
    report = Report(tmp_path, study(**less, seeds=1), **tables)
    for response, phases in modelled_phases("advantage").items():
        for group, phase in product(GROUPS, phases):
            synthetic.fit(report, group, phase, response)
    files = {
        name: synthetic.write(report, name)
        for name, item in report.items.items()
        if name not in NUMBERED.values()  # each of those is made under its number
        and not item.lacking
        and not item.maker.func.__module__.endswith("setup_tables")
    }

    advantage = f"{synthetic.mean(tables['scores']):.2f}"
    assert json.loads(files["table_01"]["json"].read_bytes())["cells"] == [
        ["RoPE", "with", "–", advantage]
    ]
    texts = {name: own["md"].read_text("utf-8") for name, own in files.items() if "md" in own}
    assert "Not fitted, because one seed" in texts["table_19"]
    assert "Nothing in this study fits this table" in texts["table_findings"]
    assert "has 1 seed on 1 split, trained for 4 epochs" in texts["table_01"]
    assert not [name for name, text in texts.items() if "(s)" in text or " nan " in text]
    assert report.items["table_20"].lacking.startswith("it compares architectures")

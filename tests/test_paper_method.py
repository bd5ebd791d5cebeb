"""A paper's values stand only beside its own networks and method."""

import json
from itertools import product

import pandas as pd
import pytest

import synthetic
from helpers import ROOT, write_world
from situspace.report.abstract import trust
from situspace.report.paper_method import PaperMethod, world_digest
from situspace.report.requirements import PAPER_ARCHITECTURES
from situspace.study.config import load_study
from situspace.world.files import read_world_files
from synthetic import Report


def paper_with(**changes):
    return load_study(overrides={"extends": "paper"} | changes)


def report_of(folder, study):
    """Every model gets made-up scores on one sentence of each kind."""
    kinds = product(study.groups, ["test", "train"], ["canonical", "location+manner"])
    rows = pd.DataFrame(
        [(*model, *kind) for model, kind in product(study.settings.models, kinds)],
        columns=[*synthetic.MODEL, "group", "phase", "modifiers"],
    )
    rows = rows.assign(space=0, advantage=rows.index % 7 / 7, ceiling=1.0, shortfall=0.0)
    rows["described"] = 1.0
    return Report(folder, study, scores=rows, novelty=[{"split": 1}])


def page_part(report, name):
    return json.loads(synthetic.write(report, name)["json"].read_bytes())


def compared_with_the_paper(report):
    """Whether each table of the mixed models may have the paper's values beside it."""
    anova = {"effect": "arch", "F": 1.0, "num_df": 1.0, "den_df": 9.0, "p": 0.5}
    for group in report.study.groups:
        for phase in ("test", "train"):
            report.write_cell(group, phase, anova=[anova])
    return [report[f"table_{number}"].as_in_paper for number in range(19, 25)]


@pytest.mark.parametrize("world", ["frank2009", "dss2019", "dfs2022", "erp2021"])
def test_a_method_has_the_digest_of_its_world(world):
    text = (ROOT / f"data/worlds/{world}/reference/method.yaml").read_text("utf-8")
    assert f'world: "{world_digest(read_world_files(world))}"' in text


@pytest.mark.parametrize("name", ["paper", "dss2019", "dfs2022", "erp2021"])
def test_a_study_that_rebuilds_a_paper_has_its_method(monkeypatch, name):
    monkeypatch.chdir(ROOT)
    study = load_study([ROOT / f"data/studies/{name}.yaml"], {"seeds": 3, "seed": 9})
    assert PaperMethod(study).networks == study.settings.architectures


@pytest.mark.parametrize(
    ("changes", "key"),
    [
        ({"networks": {"gru": {"family": "bag_of_words"}}}, "family"),
        ({"networks": {"gru": {"width": 91}}}, "width"),
        ({"networks": {"gru": {"dropout": 0.2}}}, "dropout"),
        ({"networks": {"gru": {"peak_rate": 0.001}}}, "peak_rate"),
        ({"networks": {"gru": {"fraction": 0.5}}}, "fraction"),
        ({"training": {"epochs": 50}}, "epochs"),
        ({"training": {"loss": "cross_entropy"}}, "loss"),
        ({"training": {"validation": "last_epoch"}}, "validation"),
        ({"space": {"units": 60}}, "space.units"),
        ({"space": {"kind": "situations"}}, "space.kind"),
        ({"splits": [1]}, "splits"),
        ({"entity_targets": "atoms"}, "entity_targets"),
    ],
)
def test_any_departure_hides_the_values_and_is_named(changes, key):
    study = paper_with(architectures="gru", **changes)
    assert PaperMethod(study).networks == []
    cause = f"beside {study.settings.label('gru')}, because this study differs from it in `{key}`."
    assert cause in trust(study, {})[-1]


def test_a_changed_world_is_not_the_papers_but_a_comment_changes_nothing(folder):
    world = write_world(folder, base="frank2009", grammar=("\n", "\n# a remark\n\n"))
    assert "gru" in PaperMethod(paper_with(world=str(world))).networks
    folder.edit("own/tests.yaml", "times: 4", "times: 2")
    assert PaperMethod(paper_with(world=str(world))).settings == ["world"]


def test_a_bag_of_words_named_gru_gets_none_of_the_grus_values(tmp_path):
    report = report_of(tmp_path, paper_with(networks={"gru": {"family": "bag_of_words"}}))
    others = {report.study.settings.label(name) for name in PAPER_ARCHITECTURES} - {"gru"}
    assert {row["Architecture"] for row in report["table_comparison"].rows} == others
    assert len(report["figure_comparison"].axes[0].containers) == 6 * 2 * 4
    table = page_part(report, "table_01")
    compared = {
        cells[0] for cells, paper in zip(table["cells"], table["paper"], strict=True) if any(paper)
    }
    assert compared == {"SRN", "LSTM", "AbsPE", "RoPE"}
    assert "paper" not in page_part(report, "table_02")
    assert not any(compared_with_the_paper(report))
    findings = report["table_findings"]
    with_value = [row["Claim"] for row in findings.rows if row["Paper's"] is not None]
    judged = [row["Claim"] for row in findings.rows if row["Verdict"] != "no verdict"]
    without_gru = [
        "The SRN is level with attention on Basic, with entities",
        "Width 80 does not materially help attention",
    ]
    assert with_value == judged == without_gru
    assert findings.notes[-1].endswith("would need: the paper's own gru.")


def test_the_papers_own_study_gets_them_all(tmp_path):
    report = report_of(tmp_path, paper_with())
    assert len(report["table_comparison"].rows) == 56
    assert all(row["Paper's"] is not None for row in report["table_findings"].rows)
    assert all(map(any, page_part(report, "table_02")["paper"]))
    assert all(compared_with_the_paper(report))


def test_another_network_with_the_papers_label_gets_no_value(tmp_path):
    networks = {"bag": {"family": "bag_of_words", "label": "GRU"}}
    report = report_of(tmp_path, paper_with(networks=networks, architectures=["srn", "bag"]))
    assert [any(row) for row in page_part(report, "table_01")["paper"]] == [
        True,
        True,
        False,
        False,
    ]


def test_a_published_training_score_is_only_for_the_papers_network(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    study = load_study([ROOT / "data/studies/dss2019.yaml"], {"architectures": ["elman", "gru"]})
    scores = {"architecture": ["elman", "gru"], "objective": "truth", "split": 0, "seed": 0}
    scores |= {"space": 0, "phase": "train", "sentence": "a", "described": 0.5}
    sentences = {"sentence": ["a"], "repeats": 1, "frequency": 1.0}
    table = Report(tmp_path, study, scores=scores, sentences=sentences)["table_learning"]
    assert [row["Paper's"] for row in table.rows] == [0.89, None]
    assert ["0.89" in note for note in table.notes] == [True, False]

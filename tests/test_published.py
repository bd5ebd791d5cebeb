"""From the authors' checkpoints to their scores and the paper's tables."""

import contextlib
import json

import numpy as np
import pandas as pd
import pytest

from helpers import ROOT, Folder
from situspace.jobs import report_item
from situspace.report.finding_tables import cell_means
from situspace.study.study import open_study


@pytest.fixture(scope="module")
def run(shared, tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("published"), str(ROOT / "data/studies/published.yaml"))
    folder.snakemake("scores", "--cores", "2", "--config", f"release={shared / 'release'}")
    return folder / "data/runs/published"


def test_every_score_is_the_published_one(run, shared):
    theirs, measures = (
        pd.read_parquet(shared / "published/scores.parquet"),
        ["described", "competing", "advantage"],
    )
    ours = pd.read_parquet(run / "scores.parquet")
    both = theirs.merge(ours, on=list(theirs.columns.drop(measures)))
    assert len(both) == len(ours) == 108_640
    assert max((both[f"{m}_x"] - both[f"{m}_y"]).abs().max() for m in measures) < 0.001


def test_the_ceilings(run):
    scores = pd.read_parquet(run / "scores.parquet").query("phase == 'test'")
    by_group = scores.groupby("group")["ceiling"].mean()
    groups = ["word", "sentence", "complex_event", "basic_event"]
    assert by_group[groups].round(3).tolist() == [1.759, 1.268, 1.459, 0.913]
    by_modifier = scores.query("group == 'sentence'").groupby("modifiers")["ceiling"].mean()
    modifiers = ["canonical", "location", "manner", "location+manner"]
    assert by_modifier[modifiers].round(3).tolist() == [1.832, 1.404, 1.270, 1.051]
    assert round((scores["shortfall"] < 0).mean(), 3) == 0.084


def make(run, name):
    with contextlib.chdir(run.parents[2]):
        report_item.run(open_study("published"), name)
    return json.loads((run / f"page/{name}.json").read_text())


@pytest.mark.parametrize("number", [1, 2, 3, 4, 5, 6, 9, 10, *range(11, 19)])
def test_each_cell_is_printed_as_in_the_paper(run, number):
    table = make(run, f"table_{number:02}")
    compared = [
        (row[:3], ours, *paper)
        for row, papers in zip(table["cells"], table["paper"], strict=True)
        for ours, paper in zip(row, papers, strict=True)
        if paper
    ]
    assert compared and table["only_paper"] == []
    assert [cell for cell in compared if not cell[-1]] == []


def test_the_reference_figures_are_the_published_ones(run):
    reference = pd.read_csv(ROOT / "data/worlds/frank2009/reference/cell_means.csv")
    both = reference.merge(cell_means(pd.read_parquet(run / "scores.parquet")))
    assert len(both) == 56
    for measure in ("mean", "sd", "ceiling"):
        np.testing.assert_allclose(both[measure], both[f"paper_{measure}"], atol=1e-4)
    make(run, "table_findings")
    findings = pd.read_csv(run.parents[2] / "reports/published/tables/table_findings.csv")
    np.testing.assert_allclose(findings["Ours"], findings["Paper's"], atol=6e-4)

"""The tiny study, end to end."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

from situspace import SituspaceError, open_run
from situspace.analysis import r_bridge
from situspace.cli import main


def test_the_contracts_files_and_columns(finished):
    contract = {
        "situations": ["does(ann,reading)", "probability"],
        "samples": ["chain", "draw", "does(ann,reading)"],
        "space": ["does(ann,reading)", "ann"],
        "sentences": ["sentence", "formula", "consistent", "held_out_1", "group", "modifiers"],
        "competitors": ["sentence", "competitor"],
        "models/gru_entities_split1_seed1/history": [
            *("epoch", "train_loss", "train_score", "learning_rate", "validation_loss"),
            *("validation_score", "held_out_synonym"),
        ],
        "scores": [
            *("architecture", "entities", "split", "seed", "group", "phase", "sentence"),
            *("modifiers", "described", "competing", "advantage", "ceiling"),
        ],
        "statistics/anova": ["group", "phase", "effect", "F", "num_df", "den_df", "p"],
        "statistics/pairwise": ["first", "second", "estimate", "p"],
        "statistics/entity_effects": ["architecture", "estimate", "p"],
        "statistics/selection": ["formula", "singular", "warnings"],
    }
    for name, columns in contract.items():
        table = pd.read_parquet(finished.run / f"{name}.parquet")
        assert len(table) and set(columns) <= set(table), name
    assert "torch" in json.loads((finished.run / "run.json").read_text())["versions"]
    assert "lme4" in json.loads((finished.run / "statistics/versions.json").read_text())


def test_the_networks_learn_and_the_summary_shows_it(finished):
    scores = open_run(finished.run).scores().query("phase == 'test' and group == 'synonym'")
    assert scores.groupby("architecture")["advantage"].mean().min() > scores["ceiling"].mean() / 2
    table = pd.read_csv(finished / "reports/tiny/tables/table_summary.csv")
    expected = scores.query("architecture == 'gru' and not entities")["advantage"].mean()
    assert table.loc[0, "Synonym"] == pytest.approx(expected, rel=1e-12)


def test_a_label_stays_text(finished):
    page = (finished / "reports/tiny/index.html").read_text()
    assert "R&lt;b&gt;&amp;_$%#" in page
    assert "R<b>" not in page and "http" not in page.replace("base64", " ").split("data:image")[0]
    assert r"R$<$b$>$\&\_\$\%\#" in (finished / "reports/tiny/tables/table_summary.tex").read_text()


def test_a_release_that_is_not_there_says_how_to_get_it(project):
    settings = "release=nowhere", "from_release=vectors"
    assert "git clone" in project.make("--config", *settings, fails=True)


def test_a_copy_of_a_run_leaves_the_originals_report_alone(project):
    shutil.copytree(project.run, project.run.with_name("copy"))
    report = sorted((project / "reports/tiny").rglob("*"))
    project.make("table_summary", "--config", "study=copy")
    assert sorted((project / "reports/tiny").rglob("*")) == report


def test_a_damaged_result_is_made_again(project):
    path, whole = project.run / "scores.parquet", project.table("scores")
    path.write_bytes(path.read_bytes()[:-100])
    project.make("table_01")
    assert project.table("scores").equals(whole)


def test_an_archive_in_parts(project, finished, capsys, monkeypatch):
    project.edit("tiny.yaml", "[gru, rope]", "gru")
    project.make("archive", "--config", "seeds=1")
    shutil.rmtree(project / "data/runs")
    from_archive = ("--config", "archive=reports/tiny/archive")
    jobs = project.planned("scores", *from_archive)
    assert (jobs["train"], jobs["space"]) == (2, 0)
    refusal = project.make("scores", *from_archive, "training={epochs: 9}", "seed=1", fails=True)
    assert "`epochs` is 40 there and 9 here" in refusal and "its space comes from" in refusal
    project.make("archive", "--cores", "2", *from_archive)
    assert "train" not in project.planned("--forceall", *from_archive)
    for name in ("scores.parquet", "histories.parquet"):
        whole = pd.read_parquet(finished.run / name).query("architecture == 'gru'")
        pd.testing.assert_frame_equal(pd.read_parquet(project.run / name), whole)
    monkeypatch.chdir(project.path)
    assert main(["status"]) == 0
    assert "tiny: 4 of 4 models done" in capsys.readouterr().out
    damaged = next(project.path.glob("reports/tiny/archive/scores.*.parquet"))
    damaged.write_bytes(damaged.read_bytes()[:-1])
    assert f"{damaged.name}: missing, or not as" in project.make(*from_archive, fails=True)


@pytest.mark.long
def test_an_archive_keeps_its_fits_so_that_its_tables_need_no_r(project, monkeypatch):
    def no_r():
        raise SituspaceError("The statistics need R")

    project.make("archive")
    table = project / "reports/tiny/tables/table_anova.csv"
    expected = table.read_text()
    shutil.rmtree(project / "data/runs")
    table.unlink()
    monkeypatch.setattr(r_bridge, "start_r", no_r)
    arguments = "table_anova", "--config", "archive=reports/tiny/archive"
    project.make(*arguments)
    assert table.read_text() == expected
    assert "The statistics need R" in project.make(*arguments, "entities=false", fails=True)


def test_split_0_beside_another_stays_out_of_the_held_out_tables(small):
    small.make("table_18", "table_learning", "--config", "splits=[0, 1]", "seeds=1")
    scores = small.table("scores").query("phase == 'train' and group == 'synonym'")
    by_split = scores.groupby("split")["advantage"].mean()
    table = pd.read_csv(small / "reports/tiny/tables/table_18.csv").select_dtypes(float)
    assert [np.isclose(table, mean).any() for mean in by_split] == [False, True]


def test_exported_matrices_can_be_a_studys_samples_and_space(project):
    open_run(project.run).export(project / "out", entities=True)
    before = {
        name: pd.read_parquet(project.run / f"{name}.parquet") for name in ("samples", "space")
    }
    project.make("data/runs/tiny/space.parquet", "--config", "sampling={source: out/samples.txt}")
    samples = pd.read_parquet(project.run / "samples.parquet")
    assert samples.iloc[:, 2:].equals(before["samples"].iloc[:, 2:])
    project.make(
        "data/runs/tiny/space.parquet", "--config", "space={source: out/vectors.txt, units: 7}"
    )
    assert pd.read_parquet(project.run / "space.parquet").equals(before["space"])


@pytest.mark.long
def test_several_spaces_and_a_sweep(project):
    project.edit("tiny.yaml", "width: 32", "width: 32, peak_rate: [1e-5, 7e-3]")
    project.edit("tiny.yaml", "epochs: 40", "epochs: 20")
    cell = "data/runs/tiny/statistics/cells/advantage/test/synonym.json"
    overrides = ("--config", "spaces=2", "architectures=gru")
    project.make("table_spaces", "table_training", cell, "--cores", "2", *overrides)
    assert open_run(project.run).scores().groupby("space")["ceiling"].mean().nunique() == 2
    tuned = pd.read_csv(project / "reports/tiny/tables/table_training.csv").iloc[0]
    assert (tuned["Peak rate"], tuned["Epoch chosen by"]) == (0.007, "training share")
    (model,) = json.loads((project / cell).read_text())["selection"]
    assert model["fitted"] and "(1|space)" in model["formula"]


def test_table_3_counts_the_units_of_a_given_space(project):
    open_run(project.run).export(project / "out")
    lines = (project / "out/vectors.txt").read_text().splitlines(True)
    project.write("ten.txt", "".join(lines[:11]))
    project.make("table_03", "--config", "space={source: ten.txt}", "architectures=gru")
    words = len((project / "out/words.txt").read_text().split())
    expected = (words + 1) * 32 + 3 * (64 * 32 + 32) + 10 * 33
    assert f",{expected}," in (project / "reports/tiny/tables/table_03.csv").read_text()

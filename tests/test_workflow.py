"""The tiny study, end to end."""

import json
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from helpers import TINY
from situspace import open_run
from situspace.cli import main


def data_files(folder):
    patterns = ("samples.parquet", "space.parquet", "sentences.parquet", "models/*entities*seed0/*")
    return {p.relative_to(folder.run): p.read_bytes() for g in patterns for p in folder.run.glob(g)}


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


def test_another_folder_order_core_count_and_locale_give_the_same_bits(finished, folder):
    fewer = TINY.replace("[gru, rope]", "[rope, gru]").replace(
        "seeds: 2", "seeds: 1\nentities: yes"
    )
    folder.write("tiny.yaml", fewer)
    folder.write("no_r/rpy2/__init__.py", "raise ImportError")
    environment = {"LC_ALL": "C", "PYTHONHASHSEED": "7", "PYTHONPATH": "no_r"}
    assert "The statistics need R" in folder.snakemake("table_19", fails=True, **environment)
    assert (folder.run / "scores.parquet").exists()
    assert len(data_files(folder)) == 9
    assert data_files(folder) == data_files(finished)


def test_faults_end_in_one_message(project):
    output = project.snakemake("--config", "training={epocs: 3}", fails=True)
    assert (
        output.splitlines()[-1]
        == "Error: --config: training.epocs: unknown key; did you mean 'epochs'?"
    )
    assert "git clone" in project.snakemake(
        "--config", "release=nowhere", "from_release=vectors", fails=True
    )


def test_a_damaged_result_is_made_again(project):
    path, whole = project.run / "scores.parquet", project.table("scores")
    path.write_bytes(path.read_bytes()[:-100])
    project.snakemake("table_01")
    assert project.table("scores").equals(whole)


def test_an_archive_in_parts(project, finished, capsys, monkeypatch):
    project.edit("tiny.yaml", "[gru, rope]", "gru")
    project.snakemake("archive", "--config", "seeds=1")
    shutil.rmtree(project / "data/runs")
    from_archive = ("--config", "archive=reports/tiny/archive")
    jobs = project.planned("scores", *from_archive)
    assert (jobs["train"], jobs["space"]) == (2, 0)
    refusal = project.snakemake(
        "scores", *from_archive, "training={epochs: 9}", "seed=1", fails=True
    )
    assert "`epochs` is 40 there and 9 here" in refusal and "its space comes from" in refusal
    project.snakemake("archive", "--cores", "2", *from_archive)
    assert "train" not in project.planned("--forceall", *from_archive)
    for name in ("scores.parquet", "histories.parquet"):
        whole = pd.read_parquet(finished.run / name).query("architecture == 'gru'")
        pd.testing.assert_frame_equal(pd.read_parquet(project.run / name), whole)
    monkeypatch.chdir(project.path)
    assert main(["status"]) == 0
    assert "tiny: 4 of 4 models done" in capsys.readouterr().out
    damaged = next(project.path.glob("reports/tiny/archive/scores.*.parquet"))
    damaged.write_bytes(damaged.read_bytes()[:-1])
    assert f"{damaged.name}: missing, or not as" in project.snakemake(*from_archive, fails=True)


def test_an_archive_keeps_its_fits_so_that_its_tables_need_no_r(project):
    project.snakemake("archive")
    table = project / "reports/tiny/tables/table_anova.csv"
    expected = table.read_text()
    shutil.rmtree(project / "data/runs")
    table.unlink()
    project.write("no_r/rpy2/__init__.py", "raise ImportError")
    arguments = "table_anova", "--config", "archive=reports/tiny/archive"
    project.snakemake(*arguments, PYTHONPATH="no_r")
    assert table.read_text() == expected
    fewer = project.snakemake(*arguments, "entities=false", fails=True, PYTHONPATH="no_r")
    assert "The statistics need R" in fewer


def test_a_run_ends_with_its_result_or_with_the_cause_of_its_failure(small):
    lines = small.snakemake("table_summary").splitlines()
    assert len(lines) < 50 and not any("jobid" in line for line in lines)
    assert any(line.startswith("Perfect interpreter") for line in lines)
    assert any(line.startswith("Warning: The chains have not mixed") for line in lines)
    assert lines[-1].startswith("Wrote reports/tiny/tables/table_summary.csv")
    assert "jobid" in next(small.path.glob(".snakemake/log/*")).read_text()
    output = small.snakemake("scores", "--config", "space={kind: situations, units: 2}", fails=True)
    assert output.splitlines()[-1].startswith("Error in space space: space.units is 2")


def test_split_0_beside_another_stays_out_of_the_held_out_tables(small):
    small.snakemake("table_18", "table_learning", "--config", "splits=[0, 1]", "seeds=1")
    scores = small.table("scores").query("phase == 'train' and group == 'synonym'")
    by_split = scores.groupby("split")["advantage"].mean()
    table = pd.read_csv(small / "reports/tiny/tables/table_18.csv").select_dtypes(float)
    assert [np.isclose(table, mean).any() for mean in by_split] == [False, True]


def test_exported_matrices_can_be_a_studys_samples_and_space(project):
    open_run(project.run).export(project / "out", entities=True)
    before = {
        name: pd.read_parquet(project.run / f"{name}.parquet") for name in ("samples", "space")
    }
    project.snakemake(
        "data/runs/tiny/space.parquet", "--config", "sampling={source: out/samples.txt}"
    )
    samples = pd.read_parquet(project.run / "samples.parquet")
    assert samples.iloc[:, 2:].equals(before["samples"].iloc[:, 2:])
    project.snakemake(
        "data/runs/tiny/space.parquet", "--config", "space={source: out/vectors.txt, units: 7}"
    )
    assert pd.read_parquet(project.run / "space.parquet").equals(before["space"])


def test_several_spaces_and_a_sweep(project):
    project.edit("tiny.yaml", "width: 32", "width: 32, peak_rate: [1e-5, 7e-3]")
    cell = "data/runs/tiny/statistics/cells/advantage/test/synonym.json"
    overrides = ("--config", "spaces=2", "architectures=gru")
    project.snakemake("table_spaces", "table_training", cell, "--cores", "2", *overrides)
    assert open_run(project.run).scores().groupby("space")["ceiling"].mean().nunique() == 2
    tuned = pd.read_csv(project / "reports/tiny/tables/table_training.csv").iloc[0]
    assert (tuned["Peak rate"], tuned["Epoch chosen by"]) == (0.007, "training share")
    (model,) = json.loads((project / cell).read_text())["selection"]
    assert model["fitted"] and "(1|space)" in model["formula"]


def test_only_training_asks_for_a_gpu(project):
    output = project.snakemake("scores", "-n", "--config", "training={device: cuda}")
    asking = [job.split(":")[0] for job in output.split("\nrule ") if "gpu_jobs=1" in job]
    assert asking == ["train"] * 8
    project.write("src/situspace/workflow/jobs/train.py", "def run(): raise SystemExit(1)")
    command = project.command(
        "scores", "-p", "--cores", "8", "--config", "training={device: cuda, jobs_per_gpu: 3}"
    )
    result = subprocess.run(command, cwd=project.path, capture_output=True, text=True)
    assert "Execute 3 jobs" in result.stderr

"""Results are never stale, never lost, and never needlessly redone."""

import os
import re
import shutil
import subprocess

import pandas as pd
import pytest
import torch

from helpers import ROOT, model_bytes
from situspace import SituspaceError, open_run, open_study
from situspace.cli import main
from situspace.io.files import read_metadata, read_table, write_table
from situspace.study.archives import open_archive

MODEL = "gru_truth_split1_seed0"


def bag(width, fault="none"):
    network = f"{{module: 'bag.py:Bag', width: {width}, options: {{fault: {fault}}}}}"
    return "--config", f"networks={{bag: {network}}}", "architectures=bag", "seeds=1"


def test_without_snakemakes_memory_a_changed_setting_still_counts(small):
    small.make("scores", "table_01")
    three = small.table("scores")
    shutil.rmtree(small / ".snakemake")
    small.make("scores", "--config", "training={epochs: 20}")
    assert len(small.table(f"models/{MODEL}/history")) == 20
    assert not small.table("scores").equals(three)
    assert not (small / "reports/tiny/tables/table_01.csv").exists()
    before = small.trained()
    small.make("scores")
    assert small.trained() == before
    assert small.table("scores").equals(three)


def test_a_failed_retraining_fails_again_and_loses_nothing(small, capsys):
    small.make("scores", *bag(8))
    scores, before = small.table("scores"), small.trained()
    for _ in range(2):
        output = small.make("scores", "--keep-going", *bag(16, "raise"), fails=True)
        assert "bag.py:20: RuntimeError: out of memory" in output
        with pytest.raises(SituspaceError, match="not computed yet"):
            open_run("tiny").scores()
    assert "bag.py:22: SystemExit" in small.make("scores", *bag(16, "exit"), fails=True)
    assert main(["clean"]) == 0
    assert "a model of other settings" in capsys.readouterr().out
    small.make("scores", *bag(8))
    assert small.trained() == before
    assert small.table("scores").equals(scores)


def test_clean_removes_only_what_is_not_current(small, capsys):
    small.make("scores", "--config", "networks={gru: {width: 5}}", "seeds=1")
    small.make("scores", "--config", "seeds=1")
    assert len(small.trained()) == 2
    assert main(["clean", "--remove"]) == main(["clean"]) == 0
    assert capsys.readouterr().out.endswith("Everything is current.\n")
    assert len(small.trained()) == 1
    assert small.planned("scores", "--config", "seeds=1") == {}


def test_models_that_were_deleted_to_save_room_are_not_missed(project):
    for name in ("models", "store", "state", "stages/train", "stages/report"):
        shutil.rmtree(project.run / name)
    assert set(project.planned("table_summary")) == {"make_table"}
    target = f"data/runs/tiny/models/{MODEL}/checkpoint.pt"
    assert project.planned(target, "--config", "statistics={alpha: 0.01}")["train"] == 1
    scores = (project.run / "scores.parquet").read_bytes()
    project.make("table_07", "--config", "seeds=1")
    assert [path.read_bytes() for path in project.run.glob("store/tables_*/scores.parquet")] == [
        scores
    ]


def test_models_whose_store_was_deleted_are_taken_from_their_copies(scored):
    models = model_bytes(scored.run)
    for name in ("store", "state", "stages"):
        shutil.rmtree(scored.run / name)
    assert "train" not in scored.planned("scores")
    assert "epoch" not in scored.make("scores").replace("space.epochs", "").replace("epochs", "")
    assert model_bytes(scored.run) == models and len(scored.trained()) == 2


def test_retrained_models_leave_no_statistics_of_the_earlier_ones(project):
    project.make("table_07", "--config", "retrain=true")
    assert (
        not list(project.run.glob("statistics/**/*.*"))
        and not (project.run / "scores.parquet").exists()
    )


def test_an_archive_has_the_fits_even_if_their_stage_is_gone(project):
    shutil.rmtree(project.run / "stages/statistics")
    project.make("archive")
    assert len(open_archive(project / "reports/tiny").fits()) == 10


def test_an_archive_waits_for_the_other_targets_of_its_command(scored):
    said = scored.make("archive", "statistics", "--dry-run")
    assert re.search(r"rule archive:\n.*\n? +input: [^\n]*statistics.done", said)


def test_a_batch_that_has_lost_a_file_says_what_to_delete(scored):
    next(scored.run.glob("stages/train/*/batches/*/*/checkpoint.pt")).unlink()
    assert "is missing; delete data/runs/tiny/stages/train/" in scored.make("explore", fails=True)


def test_the_api_refuses_a_file_of_other_settings(project):
    shutil.copy(project.run / "histories.parquet", project.run / "scores.parquet")
    with pytest.raises(SituspaceError, match=r"scores\.parquet: not made with the settings in"):
        open_run(project.run).scores()
    assert project.planned("scores") == {}
    project.make("scores")
    assert "advantage" in open_run(project.run).scores()


def rewrite(path, change):
    """Change a table but keep its stamp, as another machine's rounding would."""
    write_table(path, change(read_table(path)), **read_metadata(path))


def test_a_copy_that_was_edited_is_restored(scored):
    models = model_bytes(scored.run)
    rewrite(scored.run / f"models/{MODEL}/scores.parquet", lambda rows: rows.round(3))
    scored.make("scores")
    assert model_bytes(scored.run) == models


def test_a_model_is_never_scored_with_other_vectors_than_it_was_trained_on(scored):
    history, scores = scored.table(f"models/{MODEL}/history"), scored.table("scores")
    (space,) = scored.run.glob("stages/space/*/space.parquet")
    rewrite(space, lambda vectors: vectors * 0.9)
    scored.make("scores")
    assert not scored.table(f"models/{MODEL}/history").equals(history)
    assert not scored.table("scores")["described"].equals(scores["described"])
    written = space.stat().st_mtime
    rewrite(space, lambda vectors: vectors * 0.9)
    os.utime(space, (written, written))  # so that Snakemake cannot tell
    said = scored.make("scores", "--forcerun", "score", fails=True)
    assert f"{MODEL} was trained on other sentences or vectors" in said


def test_a_damaged_checkpoint_is_restored_from_the_store(scored):
    checkpoint, before = scored.run / f"models/{MODEL}/checkpoint.pt", scored.trained()
    whole = checkpoint.read_bytes()
    checkpoint.write_bytes(whole[:-1])
    scored.make("scores")
    assert checkpoint.read_bytes() == whole and scored.trained() == before


def test_a_notebook_gets_the_workflows_bits(finished, folder):
    study, name = open_study(finished / "tiny.yaml"), "rope_entities_split1_seed1"
    torch.set_default_dtype(torch.float64)  # as a notebook may have it
    try:
        model = study.train(name)
        scores = model.scores()
    finally:
        torch.set_default_dtype(torch.float32)
    saved = torch.load(finished.run / f"models/{name}/checkpoint.pt")["weights"]
    assert {k: w.tobytes() for k, w in model.weights.items()} == {
        k: w.numpy().tobytes() for k, w in saved.items()
    }
    rows = finished.table("scores").query("architecture == 'rope' and entities and seed == 1")
    pd.testing.assert_frame_equal(scores, rows.reset_index(drop=True), check_exact=True)
    assert list(folder.path.iterdir()) == []


def test_the_checkpoint_has_the_best_epochs_weights(small):
    def train(**training):
        rate = {"gru": {"peak_rate": 0.5}}  # so high that a later epoch is worse
        return open_study("tiny.yaml", networks=rate, training=training).train(MODEL)

    model = train(epochs=12)
    ((best, score),) = model.history.query("best")[["epoch", "validation_score"]].to_numpy()
    assert best < 12 and score == model.history["validation_score"].max()
    stopped = train(epochs=int(best), validation="last_epoch")
    assert all((stopped.weights[name] == own).all() for name, own in model.weights.items())


def test_each_model_is_scored_in_its_own_space(small):
    small.make("scores", "--config", "spaces=2")
    scores = small.table("scores").query("sentence == 'ann sings'")
    assert scores["space"].tolist() == [0, 1]
    expected = [small.table(name)["does(ann,singing)"].mean() for name in ("space", "space_1")]
    assert expected[0] != expected[1]
    assert scores["probability"].tolist() == pytest.approx(expected)


def test_a_model_records_the_commit_that_trained_it(scored):
    git = subprocess.run(["git", "rev-parse", "HEAD"], cwd=ROOT, capture_output=True, text=True)
    if git.returncode:
        pytest.skip("this is no git checkout")
    scored.make("archive")
    assert open_archive("reports/tiny").models[MODEL]["commit"][:12] == git.stdout[:12]

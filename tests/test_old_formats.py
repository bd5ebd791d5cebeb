"""What each released format stored opens whole.

Commits 2758376, 4bd6619, 558884e and 5b70597 made the files of versions 1 to 4. The runs come from
their old.yaml. Each world has a checksum of the sentences and forms that its release gave.
"""

import shutil
import tarfile

import pandas as pd
import pytest

from helpers import CASES, Folder, checksum
from situspace import SituspaceError, open_run
from situspace.cli import main
from situspace.language.load import load_language
from situspace.study.archives import open_archive
from situspace.world.files import read_world_files
from situspace.world.formulas import to_smtlib

TRUTH, ENTITIES = "gru_truth_split1_seed0", "gru_entities_split1_seed0"


def unpack(name, folder):
    with tarfile.open(CASES / f"{name}.tar.gz") as files:
        files.extractall(folder.path, filter="data")
    unpacked = Folder(folder.path, "old.yaml")
    unpacked.run = folder / "data/runs/old"
    return unpacked


def upgraded(version, folder):
    """A stored project, after the step that the changelog gives."""
    project = unpack(f"format_version_{version}", folder)
    project.write("old.yaml", f"extends: paper\n{(project / 'old.yaml').read_text()}")
    return project


@pytest.fixture
def old(folder):
    return upgraded(1, folder)


@pytest.mark.parametrize("version", [1, 2])
def test_worlds_have_the_same_sentences_and_forms(folder, version):
    worlds = list(unpack(f"worlds_version_{version}", folder).path.iterdir())
    assert len(worlds) == 3
    for world in worlds:
        readings = load_language(read_world_files(world))[0].readings
        lines = (f"{text} {to_smtlib(found[0].formula)}" for text, found in readings.items())
        assert checksum(lines) == (world / "sentences.sha256").read_text(), world.name


def test_a_run_and_an_archive_of_version_2_need_no_training(folder):
    old = upgraded(2, folder)
    run, trained = open_run("old"), old.trained()
    scores, measures = run.scores(), run.measures()
    assert run.models == [TRUTH, ENTITIES] and len(run.trace(TRUTH, "ann sings")) == 3
    old.make("scores")
    assert old.trained() == trained
    assert_same(old.table("scores"), scores)
    shutil.rmtree(old.run)
    old.make("archive", "--config", "archive=reports/old/archive", "seeds=2")
    assert len(old.trained()) == 2 and len(open_archive("reports/old").models) == 4
    assert_same(old.table("measures").query("seed == 0").reset_index(drop=True), measures)


def assert_same(scores, stored):
    pd.testing.assert_frame_equal(scores[list(stored)], stored, atol=1e-5)


def test_a_run_opens_as_it_is(old):
    run = open_run("old")
    assert run.models == [TRUTH, ENTITIES]
    assert_same(run.scores(), old.table("scores"))
    scored = run.scores().query("entities and sentence == 'ann sings'")["described"].item()
    assert run.trace(ENTITIES, "ann sings")["described"].iloc[-1] == pytest.approx(scored, abs=1e-5)


def test_a_run_retrains_only_the_models_whose_targets_changed(old):
    stored = old.table("scores")
    assert old.planned("scores")["train"] == 1
    old.make("scores")
    assert_same(old.table("scores").query("not entities"), stored.query("not entities"))
    before = old.trained()
    old.make("scores", "--config", "entity_targets=atoms")
    assert old.trained() == before
    assert_same(old.table("scores"), stored)
    longer = old.make("scores", "--config", "training={epochs: 4}", "entities=false")
    assert "Going on from epoch 3" in longer


def test_reading_and_dry_runs_leave_a_run_of_version_1_alone(old):
    before, same = files_of(old), ("scores", "--config", "entity_targets=atoms")
    assert len(open_run("old").scores()) and main(["status"]) == main(["clean", "--remove"]) == 0
    assert "train" not in old.planned(*same)
    assert old.planned(*same, "retrain=true")["train"] == 2
    assert files_of(old) == before


def test_a_model_of_earlier_settings_than_its_run_is_refused_but_kept(old, tmp_path_factory):
    old.edit(f"data/runs/old/state/{TRUTH}.json", "72f808abcb44556a", "0" * 16)
    assert open_run("old").models == [ENTITIES]
    with pytest.raises(SituspaceError, match="not made with the settings"):
        open_run("old").scores()
    files = old.run / f"models/{TRUTH}/checkpoint.pt", old.run / "scores.parquet"
    stored = [path.read_bytes() for path in files]
    scratch = shutil.move(old / "data/runs", tmp_path_factory.mktemp("scratch"))
    (old / "data/runs").symlink_to(scratch)  # as on a cluster
    old.make("scores", "--config", "entity_targets=atoms")
    assert set(stored) <= {path.read_bytes() for path in old.run.glob("store/*_*/*.*")}
    assert not any((old / "reports/old/tables").iterdir())
    assert open_run("old").models == [TRUTH, ENTITIES]


def test_a_study_follows_an_archives_entity_rule_and_adds_to_it(old):
    stored, source = old.table("scores"), ("--config", "archive=reports/old/archive")
    shutil.rmtree(old.run)
    refusal = old.make("scores", *source, "entity_targets=roles", fails=True)
    assert "`entity_targets` is atoms there and roles here" in refusal
    assert "this study has `entity_targets: atoms`" in old.make("archive", *source, "seeds=2")
    assert len(old.trained()) == 2
    assert_same(old.table("scores").query("seed == 0").reset_index(drop=True), stored)
    models = dict(sorted(open_archive("reports/old").models.items()))
    assert [own["trial"]["objective"] for own in models.values()] == ["atoms"] * 2 + ["truth"] * 2


def files_of(folder):
    files = (path for path in folder.path.rglob("*") if ".snakemake" not in path.parts)
    return {path: path.read_bytes() for path in files if path.is_file()}


@pytest.mark.parametrize("version", [1, 2, 3])
def test_results_of_the_earlier_defaults_stop_a_run_that_would_replace_them(folder, version):
    old = unpack(f"format_version_{version}", folder)
    before = files_of(old)
    refusal = old.make("scores", fails=True)
    assert "data/runs/old: its results were made under other defaults for" in refusal
    assert "add `extends: paper` to the study" in refusal and files_of(old) == before
    shutil.move(old.run, old / "aside")
    refusal = old.make("scores", "--config", "archive=reports/old", fails=True)
    assert "reports/old: its results" in refusal and "add `extends: paper` to" in refusal
    assert old.planned("scores")["train"] == 2


def test_a_run_under_the_earlier_default_name_is_not_trained_again(folder):
    old = upgraded(3, folder)
    old.edit("old.yaml", "study: old\n", "")
    old.run.rename(old.run.with_name("paper"))
    old.edit("data/runs/paper/run.json", '"study": "old"', '"study": "paper"')
    assert "add `study: paper` to the study" in old.make("scores", fails=True)
    assert "train" not in old.planned("scores", "--config", "study=paper")
    assert old.planned("scores", "--config", "seed=1")["train"] == 2  # That is another study.


def test_an_earlier_runs_own_settings_still_describe_it(folder):
    old = unpack("format_version_3", folder)
    old.config = "data/runs/old/config.yaml"
    assert "train" not in old.planned("scores")


def test_a_run_of_version_3_gets_mcc_without_training(folder):
    old = upgraded(3, folder)
    stored, trained = open_run("old").scores(), old.trained()
    old.make("scores")
    scores = old.table("scores")
    assert old.trained() == trained and scores["mcc"].notna().all()
    same = ["seed", "sentence", "described", "all_right"]
    assert_same(scores.merge(stored[["seed", "sentence"]]), stored[same])


def test_an_archive_of_version_3_keeps_its_sentences_and_competitors(folder):
    old = upgraded(3, folder)
    stored = old.table("scores")
    assert stored["ceiling"].mean() < 1.6  # Its competitors can be true with their sentences.
    shutil.rmtree(old.run)
    old.make("archive", "--config", "archive=reports/old", "seeds=3")
    assert len(old.trained()) == 1
    grown = old.table("scores")
    assert "mcc" not in grown and grown.groupby("seed").size().nunique() == 1
    assert_same(grown.query("seed < 2"), stored)
    shutil.rmtree(old.run)
    old.make("scores", "--config", "archive=reports/old", "seeds=3")
    assert_same(old.table("scores"), grown)


def test_a_run_of_version_4_opens_and_needs_no_training(folder):
    old = unpack("format_version_4", folder)
    run, trained = open_run("old"), old.trained()
    scores, measures = run.scores(), run.measures()
    assert len(run.models) == len(trained) == 2 and len(run.trace(TRUTH, "ann sings")) == 3
    assert "train" not in old.planned("scores")
    old.make("scores")
    assert old.trained() == trained
    assert_same(old.table("scores"), scores)
    assert_same(old.table("measures"), measures)


def test_an_archive_of_version_4_gives_its_results_and_grows(folder):
    old = unpack("format_version_4", folder)
    stored = {name: old.table(name) for name in ("scores", "histories", "measures", "floors")}
    shutil.rmtree(old.run)
    old.make("archive", "--config", "archive=reports/old", "seeds=3")
    assert len(old.trained()) == 1 and len(open_archive("reports/old").models) == 3
    for name, table in stored.items():
        first_two = old.table(name).query("seed < 2" if name == "histories" else "space < 2")
        assert_same(first_two.reset_index(drop=True), table)

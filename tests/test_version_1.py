"""What format version 1 stored opens whole. Commit 2758376 made the files, from their old.yaml."""

import shutil
import tarfile

import pandas as pd
import pytest

from helpers import CASES, Folder
from situspace import open_run
from situspace.study.archives import open_archive

TRUTH, ENTITIES = "gru_truth_split1_seed0", "gru_entities_split1_seed0"


@pytest.fixture
def old(folder):
    with tarfile.open(CASES / "format_version_1.tar.gz") as files:
        files.extractall(folder.path, filter="data")
    own = Folder(folder.path, "old.yaml")
    own.run = folder / "data/runs/old"
    return own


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
    jobs = old.planned("scores")
    assert (jobs["train"], jobs["restore"]) == (1, 1)
    old.snakemake("scores")
    assert_same(old.table("scores").query("not entities"), stored.query("not entities"))
    before = old.trained()
    old.snakemake("scores", "--config", "entity_targets=atoms")
    assert old.trained() == before
    assert_same(old.table("scores"), stored)
    old.snakemake("scores", "--config", "training={epochs: 4}", "entities=false")
    assert "Going on from epoch 3" in (old.run / f"logs/train/{TRUTH}.log").read_text()


def test_a_study_follows_an_archives_entity_rule_and_adds_to_it(old):
    stored, source = old.table("scores"), ("--config", "archive=reports/old/archive")
    shutil.rmtree(old.run)
    refusal = old.snakemake("scores", *source, "entity_targets=roles", fails=True)
    assert "`entity_targets` is atoms there and roles here" in refusal
    assert "this study has `entity_targets: atoms`" in old.snakemake("archive", *source, "seeds=2")
    assert len(old.trained()) == 2
    assert_same(old.table("scores").query("seed == 0").reset_index(drop=True), stored)
    models = dict(sorted(open_archive("reports/old").models.items()))
    assert [own["trial"]["objective"] for own in models.values()] == ["atoms"] * 2 + ["truth"] * 2

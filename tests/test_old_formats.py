"""What each released format stored opens whole.

Commit 2758376 made the files of version 1, and commit 4bd6619 those of version 2. The runs come
from their old.yaml. Each world has a checksum of the sentences and forms that its release gave.
"""

import shutil
import tarfile

import pandas as pd
import pytest

from helpers import CASES, Folder, checksum
from situspace import open_run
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


@pytest.fixture
def old(folder):
    return unpack("format_version_1", folder)


@pytest.mark.parametrize("version", [1, 2])
def test_worlds_have_the_same_sentences_and_forms(folder, version):
    worlds = list(unpack(f"worlds_version_{version}", folder).path.iterdir())
    assert len(worlds) == 3
    for world in worlds:
        readings = load_language(read_world_files(world))[0].readings
        lines = (f"{text} {to_smtlib(found[0].formula)}" for text, found in readings.items())
        assert checksum(lines) == (world / "sentences.sha256").read_text(), world.name


def test_a_run_and_an_archive_of_version_2_need_no_training(folder):
    old = unpack("format_version_2", folder)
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
    jobs = old.planned("scores")
    assert (jobs["train"], jobs["restore"]) == (1, 1)
    old.make("scores")
    assert_same(old.table("scores").query("not entities"), stored.query("not entities"))
    before = old.trained()
    old.make("scores", "--config", "entity_targets=atoms")
    assert old.trained() == before
    assert_same(old.table("scores"), stored)
    longer = old.make("scores", "--config", "training={epochs: 4}", "entities=false")
    assert "Going on from epoch 3" in longer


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

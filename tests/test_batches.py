"""A job takes many models, and its models fare as they would alone."""

import contextlib
import json
import os
import random
import shutil
import signal
import subprocess
import time
from types import SimpleNamespace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from helpers import CASES, model_bytes
from situspace import open_run, open_study
from situspace.study.config import load_study
from situspace.study.identities import Identities
from situspace.workflow.batches import expected_minutes
from situspace.workflow.planning import make_plan
from situspace.workflow.resources import of_batch

MODEL = "gru_truth_split1_seed0"
NETWORKS = """
networks:
  crash: {module: "bag.py:Bag", width: 8, options: {fault: crash}}
  error: {module: "bag.py:Bag", width: 8, options: {fault: raise}}
  meddle: {module: "bag.py:Bag", width: 8, options: {fault: meddle}}
"""


def plan_of(**settings):
    study = load_study([CASES / "workflow/tiny.yaml"], settings)
    return make_plan(study, Identities(study))


@given(st.integers(1, 300), st.integers(1, 20_000))
def test_batches_hold_each_model_once_and_keep_all_cores_busy(seeds, epochs):
    plan = plan_of(seeds=seeds, training={"epochs": epochs})
    assert sorted(model for models in plan.batches.values() for model in models) == sorted(
        plan.trials
    )
    minutes, sizes = expected_minutes(plan.trials[MODEL]), [*map(len, plan.batches.values())]
    assert max(sizes) - min(sizes) <= 1
    assert max(sizes) == 1 or max(sizes) * minutes <= min(60, max(1, seeds * minutes / 64)) + 1e-6


def test_short_models_share_few_jobs_and_the_papers_have_one_each():
    assert len(plan_of(seeds=200, networks={"gru": {"width": 8}}).batches) <= 25
    study = load_study([], {})
    assert len(make_plan(study, Identities(study)).batches) == 140


def test_one_networks_batches_do_not_depend_on_the_others():
    both = plan_of(seeds=30, architectures=["srn", "gru"]).batches
    assert plan_of(seeds=30).batches.items() < both.items()


def test_a_job_asks_for_its_models_time_together_and_for_one_models_memory():
    wide = {"networks": {"gru": {"width": 600}}, "architectures": ["gru", "srn"]}
    plan = plan_of(seeds=200, training={"epochs": 1}, **wide)
    asked = of_batch(plan, trains=True)
    for name in plan.batches:
        trials, wildcards = plan.batch(name), SimpleNamespace(batch=name)
        assert trials[1:]
        assert asked["runtime"](wildcards, 2) == 2 * round(10 + sum(map(expected_minutes, trials)))
        assert (asked["mem_mb"](wildcards, 1) > 1500) == name.startswith("gru")


def test_one_models_file_is_a_target_that_trains_only_that_model(small):
    small.make(f"data/runs/tiny/models/{MODEL}/scores.parquet", "--config", "seeds=50")
    assert len(small.trained()) == 1 and len(model_bytes(small.run)) == 3


def test_only_the_models_that_the_store_lacks_are_trained(scored):
    shutil.rmtree(scored.run / "models" / MODEL)
    before = scored.trained()
    assert scored.planned("scores", "--config", "seeds=3")["train"] == 1
    scored.make("scores", "--config", "seeds=3")
    assert len(scored.trained().items() - before.items()) == 1 and len(model_bytes(scored.run)) == 9


def test_a_model_with_other_weights_is_scored_again(scored):
    def scored_at():
        return {path: path.stat().st_mtime_ns for path in scored.run.glob("stages/*/*/kept/*/*")}

    before = scored_at()
    (checkpoint,) = scored.run.glob(f"stages/train/*/batches/*/{MODEL}/checkpoint.pt")
    other = checkpoint.parents[1] / MODEL.replace("seed0", "seed1") / checkpoint.name
    shutil.copy(other, checkpoint)
    scored.make("scores", "--forcerun", "score")
    assert len(scored_at().items() - before.items()) == 2  # the new one, and the one put aside
    by_seed = scored.table("scores").groupby("seed")["described"].mean()
    assert by_seed[0] == by_seed[1]


def test_a_model_that_crashes_fails_or_meddles_leaves_the_others_as_they_are_alone(
    scored, monkeypatch
):
    (alone,) = (path.read_bytes() for path in scored.run.glob(f"models/{MODEL}/checkpoint.pt"))
    for name in ("models", "store", "state", "stages"):
        shutil.rmtree(scored.run / name)
    scored.write("tiny.yaml", (scored / "tiny.yaml").read_text() + NETWORKS)
    monkeypatch.setattr("situspace.workflow.planning.divide", lambda trials, _: {"all": [*trials]})
    settings = "--config", "seeds=1", "architectures=[crash, error, meddle, gru]"
    said = scored.make("scores", *settings, fails=True)
    assert open_run("tiny").models == ["meddle_truth_split1_seed0", MODEL]
    assert alone in [path.read_bytes() for path in scored.trained()]
    assert not list(scored.run.glob("stages/train/*/batches/*"))
    assert "Error in train crash_truth_split1_seed0: its process was killed" in said
    assert "2 models of this job failed" in said
    assert "out of memory" in (scored.run / "logs/train/error_truth_split1_seed0.log").read_text()


def test_models_that_share_a_batchs_data_equal_those_that_prepare_their_own(small):
    settings = {"entities": [False, True], "spaces": 2, "training": {"epochs": 1}}
    words = "--config", "entities=[false, true]", "spaces=2", "training={epochs: 1}"
    assert small.jobs("scores", *words)["train"] == 1
    small.make("scores", *words)
    study, run = open_study("tiny.yaml", **settings), open_run("tiny")
    for name in run.models:
        ours = torch.load(small.run / f"models/{name}/checkpoint.pt")["weights"]
        assert all(
            (ours[key].numpy() == own).all() for key, own in study.train(name).weights.items()
        )
    assert len(run.models) == 4


def test_a_model_records_its_time_and_memory(scored):
    progress = json.loads((scored.run / f"state/{MODEL}.json").read_text())
    assert progress["seconds"] > 0 and 50 < progress["megabytes"] < 10_000


@pytest.mark.long
def test_a_failed_job_shows_its_cause_and_keeps_its_other_models(small):
    small.write("tiny.yaml", (small / "tiny.yaml").read_text() + NETWORKS)
    settings = "--keep-going", "--config", "seeds=8", "architectures=[error, gru]"
    output = small.launch("scores", *settings, fails=True)
    assert "Error in train error_" in output and "out of memory" in output
    assert len(small.trained()) == 8
    assert "train" not in small.planned("scores", "--config", "seeds=8")


@pytest.mark.long
def test_kills_at_random_moments_lose_no_model_and_change_no_bit(small, tmp_path_factory):
    settings = "--config", "seeds=30", "training={epochs: 40, save_seconds: 0}"
    unbroken = small.copy_to(tmp_path_factory.mktemp("unbroken") / "study")
    unbroken.make("scores", *settings)
    rng, quiet = random.Random(0), {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    for kill in range(6):
        stored = small.trained()
        command = small.command(
            "scores", "--rerun-incomplete", "--cores", str(rng.randint(1, 3)), *settings
        )
        with subprocess.Popen(command, start_new_session=True, **quiet) as process:
            while len(small.trained()) == len(stored):
                assert process.poll() is None
                time.sleep(0.01)
            time.sleep(rng.uniform(0, 0.5))
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        if not kill:
            assert "--unlock" in small.launch("scores", *settings, fails=True)
        shutil.rmtree(small / ".snakemake/locks")  # as --unlock does
        assert stored.items() <= small.trained().items()
    stored = small.trained()
    small.launch("scores", "--rerun-incomplete", *settings)
    assert len(stored) < 30 and stored.items() <= small.trained().items()
    assert model_bytes(small.run) == model_bytes(unbroken.run)

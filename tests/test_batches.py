"""A job takes many models, and its models fare as they would alone."""

import contextlib
import heapq
import os
import random
import shutil
import signal
import subprocess
import time
from types import SimpleNamespace

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

import in_process
from helpers import model_bytes
from situspace.io.files import remove
from situspace.workflow.batches import divide
from situspace.workflow.jobs import batch
from situspace.workflow.resources import expected_minutes, of_batch
from situspace.workflow.runner import run_step
from situspace.workflow.usage import measured

MODEL = "gru_truth_split1_seed0"
TRAINED = "checkpoint.pt", "history.parquet"
NETWORKS = """
networks:
  crash: {module: "bag.py:Bag", width: 8, options: {fault: crash}}
  error: {module: "bag.py:Bag", width: 8, options: {fault: raise}}
  meddle: {module: "bag.py:Bag", width: 8, options: {fault: meddle}}
"""


def workflow(*words):
    return in_process.Workflow([*words, "--configfile", "tiny.yaml"])


@given(st.lists(st.floats(0.1, 100), max_size=300), st.integers(1, 16))
def test_batches_hold_each_model_once_and_keep_all_cores_busy(times, cores):
    minutes = {str(number): value for number, value in enumerate(times)}
    batches = list(divide(minutes, cores, 0))
    assert sorted(model for models in batches for model in models) == sorted(minutes)
    lengths = [sum(minutes[model] for model in models) for models in batches]
    assert all(t <= 60.001 or len(models) == 1 for t, models in zip(lengths, batches, strict=True))
    ends = [0.0] * cores
    for length in sorted(lengths, reverse=True):
        heapq.heapreplace(ends, ends[0] + length)
    assert max(ends) <= sum(times) / cores + max(times, default=0) + 1e-6


def test_short_models_share_few_jobs_and_fewer_on_a_cluster():
    minutes = dict.fromkeys(map(str, range(200)), 0.125)
    assert len(list(divide(minutes, 2, 0))) <= 20
    assert [len(models) for models in divide(minutes, 150, 10)] == [80, 80, 40]


def test_a_job_asks_for_its_models_time_together_and_the_largest_ones_memory(small):
    wide = "networks={gru: {width: 600}}", "training={epochs: 1}", "architectures=[gru, srn]"
    run = workflow("scores", "--config", "seeds=9", *wide)
    asked, mixed = of_batch(run.plan, "train"), 0
    for job in (job for job in run.jobs if job.startswith("train ")):
        trials = [run.plan.trials[model] for model in run.plan.steps[job].arguments["models"]]
        wildcards = SimpleNamespace(batch=job.split()[1])
        total = sum(expected_minutes(trial, trains=True) for trial in trials)
        assert asked["runtime"](wildcards, 2) == 2 * round(10 + total)
        architectures = {trial.key.architecture for trial in trials}
        assert (asked["mem_mb"](wildcards, 1) > 1500) == ("gru" in architectures)
        mixed += len(architectures) == 2
    assert mixed


def test_one_models_file_is_a_target_that_trains_only_that_model(small):
    target = f"data/runs/tiny/models/{MODEL}/scores.parquet"
    steps = workflow(target, "--config", "seeds=50").steps
    assert [name for name in steps if "seed" in name] == [f"train {MODEL}", f"score {MODEL}"]


def test_only_models_to_train_are_in_the_jobs_of_train(scored):
    shutil.rmtree(scored.run / "models" / MODEL)
    run = workflow("scores", "--config", "seeds=3")
    held = {job: [*run.plan.steps[job].arguments["models"]] for job in run.jobs if "seed" in job}
    assert held == {
        f"score 1_from_{MODEL}": [MODEL],
        "train 1_from_gru_truth_split1_seed2": ["gru_truth_split1_seed2"],
    }


@pytest.mark.parametrize("table", ["space", "corpus"])
def test_models_are_scored_again_when_their_data_are_made_again(scored, table):
    (scored.run / f"{table}.parquet").unlink()
    assert scored.planned("scores")["score"] == 2 and "train" not in scored.jobs("scores")


def test_a_model_that_is_trained_again_is_scored_again(scored):
    for name in ("store", "histories.parquet", *(f"models/{MODEL}/{f}" for f in TRAINED)):
        remove(scored.run / name)
    assert [scored.planned("scores")[step] for step in ("train", "score")] == [1, 1]


@pytest.mark.filterwarnings("ignore:This process:DeprecationWarning")  # has idle threads
def test_a_model_that_crashes_fails_or_meddles_leaves_the_others_as_they_are_alone(scored, caplog):
    alone = model_bytes(scored.run)
    for name in ("models", "store", "state"):
        shutil.rmtree(scored.run / name)
    scored.write("tiny.yaml", (scored / "tiny.yaml").read_text() + NETWORKS)
    run = workflow("scores", "--config", "architectures=[crash, error, meddle, gru]")
    models = [f"{name}_truth_split1_seed0" for name in ("crash", "error", "meddle")] + [MODEL]
    work = {model: [f"train {model}", f"score {model}"] for model in models}
    with pytest.raises(SystemExit, match="1"):
        batch.run(run.specs(), work, scored / "marker")
    assert not (scored / "marker").exists()
    made = model_bytes(scored.run)
    assert {path.parent.name for path in made} == set(models[2:])
    assert all(made[path] == alone[path] for path in alone if path.parent.name == MODEL)
    assert f"Error in train {models[0]}: its process was killed" in caplog.text
    assert "2 models of this job failed" in caplog.text
    assert "out of memory" in (scored.run / f"logs/train/{models[1]}.log").read_text()


@pytest.mark.filterwarnings("ignore:This process:DeprecationWarning")
def test_models_that_share_a_batchs_data_equal_those_that_prepare_their_own(small):
    settings = "--config", "entities=[false, true]", "seeds=2", "training={epochs: 1}"
    small.make("scores", *settings)
    specs = workflow("scores", *settings, "--forcerun", "train").specs()
    steps = [name for name in specs.steps if name.startswith("train ") and "_from_" not in name]
    steps.sort(key=lambda name: name[-1])  # so that the objective changes back and forth
    made = []
    for together in (False, True):
        for name in ("models", "store", "state"):
            shutil.rmtree(small.run / name)
        if together:
            batch.run(specs, {name: [name] for name in steps}, small / "marker")
        else:
            for name in steps:
                run_step(specs, name)
        made.append(model_bytes(small.run))
    assert len(steps) == 4 and len(made[0]) >= 4 and made[0] == made[1]


def test_a_models_benchmark_counts_its_cpu_time_to_the_end():
    with measured() as usage:
        start = time.process_time()
        while time.process_time() < start + 0.2:
            pass
    row = dict(zip(usage.get_header(), usage.get_benchmarks(), strict=True))
    assert row["cpu_time"] >= start + 0.15
    assert row["mean_load"] / 100 * float(row["s"]) >= 0.19
    assert row["max_rss"] >= 0.99 * psutil.Process().memory_info().rss / 2**20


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
        command = small.command("scores", "--cores", str(rng.randint(1, 3)), *settings)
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
    small.launch("scores", *settings)
    assert len(stored) < 30 and stored.items() <= small.trained().items()
    assert model_bytes(small.run) == model_bytes(unbroken.run)
    assert not list(small.run.glob("state/*.done"))

"""Interrupted training ends in the same bits as an unbroken run."""

import contextlib
import json
import multiprocessing
import random
import shutil
import subprocess
import time
import warnings

import psutil
import pytest

from situspace.study.config import load_study
from situspace.workflow.job_specs import JobSpecs, read_job_specs
from situspace.workflow.plan import Plan
from situspace.workflow.runner import run_step

MODEL = "gru_truth_split1_seed0"
STEP = f"train {MODEL}"


def epochs_done(scored):
    with contextlib.suppress(FileNotFoundError):
        return json.loads((scored.run / f"state/{MODEL}.json").read_text())["epochs"]
    return 0


def wait_for_progress(scored, alive):
    start = epochs_done(scored)
    while epochs_done(scored) <= start:
        assert alive(), "it ended before it could be killed"
        time.sleep(0.002)


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def results(scored):
    folder = scored.run / "models" / MODEL
    return [(folder / name).read_bytes() for name in ("checkpoint.pt", "history.parquet")]


def job_specs(scored, **training):
    plan = Plan(load_study([scored / "tiny.yaml"], {"training": training}))
    specs = JobSpecs(plan.study, plan.record, plan.steps, [STEP])
    return read_job_specs(specs.write().absolute())


def start_job(specs):
    """Train in a fork of this process, which has already imported torch."""
    process = multiprocessing.get_context("fork").Process(target=run_step, args=(specs, STEP))
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # of idle threads
        process.start()
    return process


def train(scored, **training):
    shutil.rmtree(scored.run / "models")
    run_step(job_specs(scored, **training), STEP)
    return results(scored)


@pytest.mark.parametrize(
    ("engine", "epochs", "delay"),
    [("compiled", 100, 0.02), pytest.param("torch", 40, 0.1, marks=pytest.mark.long)],
)
def test_ten_kills_at_random_moments(scored, engine, epochs, delay):
    rng, settings = random.Random(0), {"engine": engine, "epochs": epochs, "save_seconds": 0}
    shutil.rmtree(scored.run / "state")
    unbroken = train(scored, **settings | {"save_seconds": 99})
    shutil.rmtree(scored.run / "state")
    specs = job_specs(scored, **settings)
    for _ in range(10):
        process = start_job(specs)
        wait_for_progress(scored, process.is_alive)
        time.sleep(rng.uniform(0, delay))
        process.kill()
        process.join()
    assert 10 <= epochs_done(scored) < epochs
    assert train(scored, **settings) == unbroken


def test_more_or_fewer_epochs_give_what_a_fresh_run_gives(scored, caplog):
    caplog.set_level("INFO", "situspace")
    three = results(scored)
    assert train(scored, epochs=5) != three
    assert "Going on from epoch 3" in caplog.text
    assert train(scored, epochs=3) == three


@pytest.mark.long
def test_a_job_ends_with_a_killed_snakemake(scored):
    shutil.rmtree(scored.run / "state")
    target = f"data/runs/tiny/models/{MODEL}/checkpoint.pt"
    arguments = (target, "--config", "training={epochs: 100, save_seconds: 0}")
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(scored.command(*arguments), cwd=scored.path, **quiet) as process:
        wait_for_progress(scored, lambda: process.poll() is None)
        jobs = psutil.Process(process.pid).children(recursive=True)
        process.kill()
    while any(map(is_alive, jobs)):
        time.sleep(0.01)
    assert epochs_done(scored) < 100
    assert "Going on from epoch" in scored.make(target, "--config", "training={epochs: 100}")
    assert epochs_done(scored) == 100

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

from direct_training import train_directly
from helpers import model_bytes

MODEL = "gru_truth_split1_seed0"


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


def start_training(scored, **training):
    """Train in a fork of this process, which has already imported torch."""
    process = multiprocessing.get_context("fork").Process(
        target=train, args=[scored], kwargs=training
    )
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # of idle threads
        process.start()
    return process


def train(scored, **training):
    return train_directly(scored, MODEL, training=training)[0]


@pytest.mark.parametrize(
    ("engine", "epochs", "delay"),
    [("compiled", 100, 0.02), pytest.param("torch", 40, 0.1, marks=pytest.mark.long)],
)
def test_ten_kills_at_random_moments(scored, engine, epochs, delay):
    rng, settings = random.Random(0), {"engine": engine, "epochs": epochs, "save_seconds": 0}
    shutil.rmtree(scored.run / "state")
    unbroken = train(scored, **settings | {"save_seconds": 99})
    shutil.rmtree(scored.run / "state")
    for _ in range(10):
        process = start_training(scored, **settings)
        wait_for_progress(scored, process.is_alive)
        time.sleep(rng.uniform(0, delay))
        process.kill()
        process.join()
    assert 10 <= epochs_done(scored) < epochs
    assert train(scored, **settings) == unbroken


def test_more_or_fewer_epochs_give_what_a_fresh_run_gives(scored):
    three = model_bytes(scored.run)
    assert "Going on from epoch 3" in scored.make("scores", "--config", "training={epochs: 5}")
    assert model_bytes(scored.run) != three
    shutil.rmtree(scored.run / "store")
    scored.make("scores")
    assert model_bytes(scored.run) == three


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
    shutil.rmtree(scored / ".snakemake/locks")  # as --unlock does
    assert "Going on from epoch" in scored.make(target, "--config", "training={epochs: 100}")
    assert epochs_done(scored) == 100

"""Interrupted training ends in the same bits as an unbroken run."""

import contextlib
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time

import pytest

MODEL = "gru_truth_split1_seed0"


def epochs_done(project):
    with contextlib.suppress(FileNotFoundError):
        return json.loads((project.run / f"state/{MODEL}.json").read_text())["epochs"]
    return 0


def wait_for_progress(project, process):
    start = epochs_done(project)
    while epochs_done(project) <= start:
        assert process.poll() is None, "it ended before it could be killed"
        time.sleep(0.002)


def results(project):
    folder = project.run / "models" / MODEL
    return [(folder / name).read_bytes() for name in ("checkpoint.pt", "history.parquet")]


def job(project, **training):
    record = json.loads((project.run / "run.json").read_text())
    record["settings"]["training"] |= training
    project.write("snapshot.json", json.dumps(record))
    command = [sys.executable, "-m", "situspace.jobs", "snapshot.json", "log", "train", MODEL, "-"]
    return subprocess.Popen(command, cwd=project.path, env=os.environ | {"PYTHONPATH": "src"})


@pytest.mark.parametrize(
    ("engine", "epochs", "delay"), [("compiled", 250, 0.02), ("torch", 50, 0.1)]
)
def test_ten_kills_at_random_moments(project, engine, epochs, delay):
    rng, settings = random.Random(0), {"engine": engine, "epochs": epochs, "save_seconds": 0}
    shutil.rmtree(project.run / "state")
    assert job(project, **settings | {"save_seconds": 99}).wait() == 0
    unbroken = results(project)
    shutil.rmtree(project.run / "state")
    shutil.rmtree(project.run / "models")
    for _ in range(10):
        with job(project, **settings) as process:
            wait_for_progress(project, process)
            time.sleep(rng.uniform(0, delay))
            process.kill()
    assert 10 <= epochs_done(project) < epochs
    assert job(project, **settings).wait() == 0
    assert results(project) == unbroken


def test_more_or_fewer_epochs_give_what_a_fresh_run_gives(project):
    forty = results(project)
    assert job(project, epochs=45).wait() == 0
    assert "Going on from epoch 40" in (project / "log").read_text()
    assert job(project, epochs=40).wait() == 0
    assert results(project) == forty


def test_after_a_killed_snakemake_the_lock_names_the_way_out(project):
    shutil.rmtree(project.run / "state")
    target = f"data/runs/tiny/models/{MODEL}/checkpoint.pt"
    arguments = (target, "--config", "training={epochs: 400, save_seconds: 0}")
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "start_new_session": True}
    with subprocess.Popen(project.command(*arguments), cwd=project.path, **quiet) as process:
        wait_for_progress(project, process)
        os.killpg(process.pid, signal.SIGKILL)
    assert "--unlock" in project.snakemake(*arguments, fails=True)
    project.snakemake("--unlock")
    project.snakemake(*arguments)
    assert "Going on from epoch" in (project.run / f"logs/train/{MODEL}.log").read_text()
    assert epochs_done(project) == 400

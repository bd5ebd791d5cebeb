"""Interrupted training ends in the same bits as an unbroken run."""

import contextlib
import json
import multiprocessing
import random
import shutil
import subprocess
import time

import psutil
import pytest

from situspace.study.config import load_study
from situspace.workflow.job_specs import run_record, write_orders
from situspace.workflow.plan import Plan
from situspace.workflow.runner import main

MODEL = "gru_truth_split1_seed0"


def epochs_done(project):
    with contextlib.suppress(FileNotFoundError):
        return json.loads((project.run / f"state/{MODEL}.json").read_text())["epochs"]
    return 0


def wait_for_progress(project, alive):
    start = epochs_done(project)
    while epochs_done(project) <= start:
        assert alive(), "it ended before it could be killed"
        time.sleep(0.002)


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def results(project):
    folder = project.run / "models" / MODEL
    return [(folder / name).read_bytes() for name in ("checkpoint.pt", "history.parquet")]


def start_job(project, **training):
    """In a process of its own, forked from one that has already imported torch."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["situspace.workflow.jobs.train", "torch._dynamo"])
    paths = {"log": project / "log", "corpus": "corpus.parquet", "space": "space.parquet"}
    paths |= {"checkpoint": f"models/{MODEL}/checkpoint.pt"}
    paths |= {"history": f"models/{MODEL}/history.parquet"}
    options = [
        word for key, path in paths.items() for word in (f"--{key}", str(project.run / path))
    ]
    with contextlib.chdir(project.path):
        plan = Plan(load_study([project / "tiny.yaml"], {"training": training}))
        orders = write_orders(
            plan, plan.steps, run_record(plan, plan.steps), forced=[f"train {MODEL}"]
        )
        process = context.Process(target=main, args=(str(orders), "train", MODEL, *options))
        process.start()
    return process


def train(project, **training):
    shutil.rmtree(project.run / "models")
    start_job(project, **training).join()
    return results(project)


@pytest.mark.parametrize(
    ("engine", "epochs", "delay"),
    [("compiled", 300, 0.02), pytest.param("torch", 40, 0.1, marks=pytest.mark.long)],
)
def test_ten_kills_at_random_moments(project, engine, epochs, delay):
    rng, settings = random.Random(0), {"engine": engine, "epochs": epochs, "save_seconds": 0}
    shutil.rmtree(project.run / "state")
    unbroken = train(project, **settings | {"save_seconds": 99})
    shutil.rmtree(project.run / "state")
    for _ in range(10):
        process = start_job(project, **settings)
        wait_for_progress(project, process.is_alive)
        time.sleep(rng.uniform(0, delay))
        process.kill()
        process.join()
    assert 10 <= epochs_done(project) < epochs
    assert train(project, **settings) == unbroken


def test_more_or_fewer_epochs_give_what_a_fresh_run_gives(project):
    forty = results(project)
    assert train(project, epochs=45) != forty
    assert "Going on from epoch 40" in (project / "log").read_text()
    assert train(project, epochs=40) == forty


def test_a_job_ends_with_a_killed_snakemake_and_the_lock_names_the_way_out(project):
    shutil.rmtree(project.run / "state")
    target = f"data/runs/tiny/models/{MODEL}/checkpoint.pt"
    arguments = (target, "--config", "training={epochs: 400, save_seconds: 0}")
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "start_new_session": True}
    with subprocess.Popen(project.command(*arguments), cwd=project.path, **quiet) as process:
        wait_for_progress(project, lambda: process.poll() is None)
        jobs = psutil.Process(process.pid).children(recursive=True)
        process.kill()
    while any(map(is_alive, jobs)):
        time.sleep(0.01)
    assert epochs_done(project) < 400
    assert "--unlock" in project.snakemake(*arguments, fails=True)
    project.snakemake("--unlock")
    project.snakemake(*arguments)
    assert "Going on from epoch" in (project.run / f"logs/train/{MODEL}.log").read_text()
    assert epochs_done(project) == 400

"""The batched engine against the torch engine, on the CPU."""

import copy
import multiprocessing
import os
import random
import shutil
import signal
import subprocess
import threading
import time
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from helpers import model_bytes
from situspace import SituspaceError
from situspace.networks.build import build_network
from situspace.networks.spec import Structure
from situspace.training.engines import stack_server
from situspace.training.engines.batched_engine import BatchedEngine
from situspace.training.engines.engine import Optimisation
from situspace.training.engines.stack import Member, Stack
from situspace.training.engines.torch_engine import TorchEngine
from situspace.workflow.batches import divide_for_stacks
from situspace.workflow.jobs import batch
from situspace.workflow.resources import of_batch
from test_batches import workflow
from test_engines import ALL, VARIANTS, WORDS, random_examples
from test_resuming import epochs_done, wait_for_progress

ODD = [name for name in ALL if name.startswith("odd")]
CASES = [(name, {}) for name in ODD]
CASES += [(name, variant) for name in ("odd_lstm", "odd_rope") for variant in VARIANTS]
forks = pytest.mark.filterwarnings("ignore:This process:DeprecationWarning")  # has idle threads


def member(name, seed, dropout=0.0, **settings):
    """Each seed has its own weights, sentences and targets."""
    structure = Structure(**ALL[name], dropout=dropout)
    structure.causal = structure.attends and settings.get("every_word", False)
    examples = random_examples(20, 12, count=60 + seed, longest=6, seed=seed)
    torch.manual_seed(seed)
    network = build_network(structure, WORDS, 20)
    optimisation = Optimisation(**{"batch_size": 16, "weight_decay": 0.1} | settings)
    return Member(network, structure, examples, optimisation, seed, "cpu")


def steps(count, rate=1e-3, done=0):
    rows = np.random.default_rng(count).integers(60, size=count)
    return rows, np.linspace(rate, rate / 2, -(-count // 16)), done


def same(ours, theirs):
    return ours.keys() == theirs.keys() and all((ours[k] == theirs[k]).all() for k in ours)


@pytest.mark.parametrize(("name", "variant"), CASES, ids=str)
def test_each_member_trains_as_it_does_alone_in_torch(name, variant):
    members = [member(name, seed, clip_norm=0.03, **variant) for seed in range(3)]
    stack = Stack(members)
    alone = [TorchEngine(copy.deepcopy(m.network), m.examples, m.optimisation, 0) for m in members]
    starts = [engine.weights() for engine in alone]
    # The members differ in their rates, in their last batches, and in the steps that they sit out.
    for requests in (
        {0: steps(48), 1: steps(21, 2e-3)},
        {0: steps(5, done=3), 1: steps(40, done=2), 2: steps(33, 5e-4)},
    ):
        for number, sums in stack.answer("train", requests).items():
            np.testing.assert_allclose(sums, alone[number].train(*requests[number]), 2e-4)
    rows = {number: (np.arange(100 * number + 70) % 60,) for number in range(3)}
    evaluated = stack.answer("evaluate", rows)
    for number, weights in stack.answer("weights", dict.fromkeys(range(3), ())).items():
        np.testing.assert_allclose(evaluated[number], alone[number].evaluate(*rows[number]), 2e-4)
        expected = alone[number].weights()
        assert list(weights) == list(expected)
        for key in expected:
            moved = np.linalg.norm(expected[key] - starts[number][key])
            assert np.linalg.norm(weights[key] - expected[key]) <= 2e-3 * moved, key


@pytest.mark.parametrize("name", ["odd_gru", "odd_rope"])
def test_dropout_adds_as_much_noise_as_torchs(name):
    own = member(name, 0, dropout=0.4, batch_size=60)
    engines = BatchedEngine(own), TorchEngine(own.network, own.examples, own.optimisation, 0)
    rows = np.tile(np.arange(60), 30)
    clean = engines[1].evaluate(rows)[:, 2]
    np.testing.assert_allclose(engines[0].evaluate(rows)[:, 2], clean, 1e-5)
    ours, theirs = (e.train(rows, np.zeros(30), 0)[:, 2] - clean for e in engines)
    assert ours.std() == pytest.approx(theirs.std(), rel=0.08)
    assert ours.reshape(30, 60).std(0).mean() == pytest.approx(
        theirs.reshape(30, 60).std(0).mean(), rel=0.08
    )
    assert ours.mean() == pytest.approx(theirs.mean(), abs=0.15 * theirs.std())


def test_dropout_follows_from_the_seed_and_the_step_whatever_the_company():
    own, (rows, rates, _) = member("odd_rope", 0, dropout=0.3), steps(48)
    alone = BatchedEngine(own).train(rows, rates, 0)
    stack = Stack([member("odd_rope", 1, dropout=0.3), replace(own, seed=7), own])
    parts = [
        stack.answer("train", dict.fromkeys(range(3), request))
        for request in ((rows[:16], rates[:1], 0), (rows[16:], rates[1:], 1))
    ]
    reseeded, together = (np.concatenate([part[n] for part in parts]) for n in (1, 2))
    np.testing.assert_allclose(together, alone, 1e-5)
    assert np.abs(reseeded / alone - 1).max() > 1e-2


def test_a_member_resumes_exactly_and_a_neighbour_that_diverges_changes_no_bit():
    members, ask = [member("odd_gru", seed, dropout=0.1) for seed in range(2)], {0: ()}
    unbroken, resumed = Stack(members), Stack(members)
    unbroken.answer("train", {0: steps(40)})
    saved = unbroken.answer("weights", ask)[0], unbroken.answer("moments", ask)[0]
    unbroken.answer("train", {1: steps(40)})
    assert same(unbroken.answer("weights", ask)[0], saved[0])
    assert same(unbroken.answer("moments", ask)[0], saved[1])
    resumed.answer("restore", {0: saved})
    unbroken.answer("train", {0: steps(30, done=3)})
    sums = resumed.answer("train", {0: steps(30, done=3), 1: steps(64, rate=np.nan)})
    assert np.isnan(sums[1][-1]).all()
    assert same(unbroken.answer("weights", ask)[0], resumed.answer("weights", ask)[0])


def served(members, work):
    """Run `work` on each member's engine in a thread, and return what each returns or raises."""
    pipes, results = [multiprocessing.Pipe() for _ in members], {}

    def client(number):
        with pipes[number][0] as connection:
            try:
                engine = type("Connected", (BatchedEngine,), {"server": connection})
                results[number] = work(number, engine)
            except Exception as error:
                results[number] = error

    threads = [threading.Thread(target=client, args=[n], daemon=True) for n in range(len(members))]
    for thread in threads:
        thread.start()
    stack_server.serve([other for _, other in pipes])
    for thread, (_, other) in zip(threads, pipes, strict=True):
        other.close()
        thread.join()
    return [results[number] for number in range(len(members))]


def test_a_server_answers_members_that_are_out_of_step_and_stacks_those_of_one_shape(monkeypatch):
    members = [member(name, seed) for name in ("odd_srn", "odd_bag") for seed in range(3)]
    sizes = []
    monkeypatch.setattr(stack_server, "Stack", lambda own: sizes.append(len(own)) or Stack(own))

    def work(number, make):
        if number == 4:  # as if its model were already stored
            return []
        for _ in range(1 + number % 2):  # as in a sweep
            engine, sums = make(members[number]), []
            for step in range(number):  # a warm-up
                sums.append(engine.train(*steps(16, done=step)))
            sums += [engine.train(*steps(40, done=number)), engine.evaluate(np.arange(9 + number))]
        return sums

    for number, sums in enumerate(served(members, work)):
        for ours, alone in zip(sums, work(number, BatchedEngine), strict=True):
            np.testing.assert_allclose(ours, alone, 1e-5)
    assert sizes == [3, 2]


def test_a_stack_that_fills_the_gpu_says_so_and_the_others_go_on(monkeypatch):
    members = [member("odd_srn", 0), member("odd_bag", 0)]

    def stack(own):
        if own[0].structure.family == "srn":
            raise torch.OutOfMemoryError
        return Stack(own)

    monkeypatch.setattr(stack_server, "Stack", stack)
    failed, sums = served(members, lambda number, make: make(members[number]).train(*steps(20)))
    assert isinstance(failed, SituspaceError) and "training.models_per_gpu" in str(failed)
    assert sums.shape == (20, 3)


@given(st.integers(1, 700), st.integers(1, 300))
def test_stacked_batches_are_few_and_even(count, most):
    models = [f"model{number}" for number in range(count)]
    batches = divide_for_stacks(models, most)
    assert [model for models in batches for model in models] == sorted(models)
    sizes = [len(models) for models in batches]
    assert max(sizes) <= min(most, min(sizes) + 1) and (len(sizes) - 1) * most < count


def test_a_stacked_job_takes_a_whole_gpu_and_memory_for_each_model(small):
    networks = "networks={gru: {engine: batched}}", "architectures=[gru, srn]"
    training = "training={device: cuda, models_per_gpu: 25, jobs_per_gpu: 3}"
    run = workflow("scores", "--config", "seeds=40", training, *networks)
    asked, seen = of_batch(run.plan, "train"), []
    for job in (job for job in run.jobs if job.startswith("train ")):
        needs = {key: f(SimpleNamespace(batch=job.split()[1]), 1) for key, f in asked.items()}
        if "gru" in job:
            seen.append(len(run.plan.steps[job].arguments["models"]))
            assert (needs["gpu"], needs["gpu_jobs"]) == (1, 3) and needs["mem_mb"] > 6000
        else:
            assert (needs["gpu_jobs"], needs["cpus_per_task"]) == (1, 1)
    assert seen == [20, 20]


def run_stacked(scored, *settings):
    run = workflow("scores", "--config", *settings)
    (job,) = (job for job in run.jobs if job.startswith("train "))
    batch.run(run.specs(), marker=scored / "marker", **run.plan.steps[job].arguments)


@forks
def test_a_stacked_job_gives_the_torch_engines_models(scored):
    networks = "networks={gru: {width: 12, dropout: 0, peak_rate: [1e-3, 3e-3]}}"
    tables = []
    for engine in ("torch", "batched"):
        settings = networks, "entities=[false, true]", f"training={{engine: {engine}, epochs: 2}}"
        if engine == "batched":
            run_stacked(scored, *settings)
            assert "train" not in scored.planned("scores", "--config", *settings)
        scored.make("scores", "--config", *settings)
        tables.append(
            [scored.table(name).select_dtypes("number") for name in ("histories", "scores")]
        )
        for name in ("models", "store", "state"):
            shutil.rmtree(scored.run / name)
    for ours, theirs in zip(*tables, strict=True):
        pd.testing.assert_frame_equal(ours, theirs, atol=1e-4, rtol=1e-3)


@forks
def test_the_models_of_a_killed_server_say_so_and_keep_no_older_files(scored, monkeypatch, caplog):
    monkeypatch.setattr(Stack, "answer", lambda *_: os._exit(9))
    with pytest.raises(SystemExit, match="1"):
        run_stacked(scored, "training={engine: batched}")
    assert "2 models of this job failed" in caplog.text and not model_bytes(scored.run)
    for log in scored.run.glob("logs/train/gru*.log"):
        assert "the process that used the GPU was killed" in log.read_text()


@pytest.mark.long
def test_a_stack_that_is_killed_at_random_moments_ends_in_the_same_bits(scored, tmp_path_factory):
    device, epochs = ("cuda", 150) if torch.cuda.is_available() else ("cpu", 30)
    training = f"training={{engine: batched, device: {device}, epochs: {epochs}, save_seconds: 0}}"
    arguments = "scores", "--config", training, "architectures=[gru, rope]", "seeds=3"
    unbroken = scored.copy_to(tmp_path_factory.mktemp("unbroken") / "study")
    unbroken.launch(*arguments)
    shutil.rmtree(scored.run / "state")
    rng, quiet = random.Random(0), {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    for _ in range(3):
        with subprocess.Popen(scored.command(*arguments), start_new_session=True, **quiet) as run:
            wait_for_progress(scored, lambda: run.poll() is None)
            time.sleep(rng.uniform(0, 0.2))
            os.killpg(run.pid, signal.SIGKILL)
        shutil.rmtree(scored / ".snakemake/locks")  # as --unlock does
    assert 3 <= epochs_done(scored) < epochs
    scored.launch(*arguments)
    ours, theirs = model_bytes(scored.run), model_bytes(unbroken.run)
    assert len(ours) == 6 * 3 and [path for path in ours if ours[path] != theirs[path]] == []

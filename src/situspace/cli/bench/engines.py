"""This module implements `bench`, which times a training step in each engine.

It runs on one thread, and trains on the sentences of the default study.
"""

import ctypes
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import torch

from situspace.cli.bench.word_by_word import word_by_word_line
from situspace.errors import SituspaceError
from situspace.experiment.examples import make_examples, vocabulary_of
from situspace.experiment.objectives import OBJECTIVES
from situspace.experiment.splits import partition
from situspace.networks.build import build_network, with_width
from situspace.space.vectors import Space
from situspace.study.config import load_study
from situspace.study.progress import duration
from situspace.study.stages import corpus_of
from situspace.training.engines.compiler import load_kernels
from situspace.training.engines.engine import Engine, Optimisation
from situspace.training.engines.select_engine import make_engine
from situspace.training.loop import Trainer
from situspace.training.schedule import Schedule
from situspace.training.state import State
from situspace.world.model import build_world

_PRODUCT = (416, 80, 320)  # the sizes when a batch's tokens pass through a feed-forward layer
_REPEATS = 300
_TRIALS = 5
_EPOCHS = 2


def _seconds(work: Callable[[], object]) -> float:
    """Return the median CPU time of a few calls, after one call to warm up."""
    clock = []
    for _ in range(_TRIALS + 1):
        work()
        clock.append(time.process_time())
    return float(np.median(np.diff(clock)))


def _matrix_rate() -> float:
    """Print how fast each engine multiplies matrices, and return the higher rate in FLOPS."""
    a, b = torch.rand(_PRODUCT[:2]), torch.rand(_PRODUCT[1:])
    out = a @ b
    operations = 2 * np.prod(_PRODUCT) * _REPEATS
    theirs = operations / _seconds(lambda: [torch.mm(a, b, out=out) for _ in range(_REPEATS)])
    ours = operations / _seconds(lambda: load_kernels().repeat_product(*_PRODUCT, _REPEATS))
    print(f"Matrix products: {theirs / 1e9:.0f} GFLOPS by torch, {ours / 1e9:.0f} compiled")
    return float(max(theirs, ours))


def _step_seconds(engine: Engine, rows: np.ndarray, steps: int, batch_size: int) -> float:
    batches = np.random.default_rng(0).choice(rows, steps * batch_size)
    return _seconds(lambda: engine.train(batches, np.full(steps, 1e-3), 0)) / steps


def _more_epochs(trainer: Trainer, state: State) -> None:
    trainer.run(state, state.epochs + _EPOCHS, lambda _: None, np.inf)


def bench_engines(architectures: list[str], steps: int) -> None:
    """Print each network's time for a step and an epoch, and estimate the whole study's."""
    if steps < _TRIALS:
        raise SituspaceError(f"--steps must be at least {_TRIALS}")
    torch.set_num_threads(1)
    study = load_study(overrides={"architectures": architectures} if architectures else {})
    settings = study.settings
    corpus, signature = corpus_of(study), build_world(study.files).signature
    vocabulary = vocabulary_of(corpus["sentence"])
    sentences = corpus[corpus["consistent"]]
    units = settings.space.least_units
    # The time does not depend on the targets' values.
    columns = [*signature.atoms, *signature.entities]
    space = Space(
        pd.DataFrame(np.random.default_rng(0).random((units, len(columns))), columns=columns)
    )
    examples = make_examples(sentences, vocabulary, space, OBJECTIVES["truth"])
    division = partition(sentences, settings.splits[0], 0, 0)
    size = settings.training_config(settings.architectures[0]).batch(len(division.training))
    steps_per_epoch = -(-len(division.training) // size)
    rate = _matrix_rate()
    rows = {}
    counter = load_kernels().operations_done
    counter.restype = ctypes.c_double
    for name in settings.architectures:
        structure = with_width(settings.networks[name], vocabulary, units)
        module = build_network(structure, vocabulary, units)
        make = partial(make_engine, device="cpu", network=module, structure=structure)
        plain, fast = (
            make(w, examples=examples, optimisation=Optimisation(size), seed=0)
            for w in ("torch", "auto")
        )
        before = counter()
        step = _step_seconds(fast, division.training, steps, size)
        operations = (counter() - before) / steps / (_TRIALS + 1)
        state = State("", Schedule(1e-3, 1e-4, 0, steps_per_epoch, 2))
        trainer = Trainer(fast, examples, division, size, "held_out", 0)
        rows[name] = {
            "torch ms": 1e3 * _step_seconds(plain, division.training, steps // _TRIALS, size),
            "compiled ms": 1e3 * step,
            "MFLOP": operations / 1e6,
            "epoch ms": 1e3 * _seconds(partial(_more_epochs, trainer, state)) / _EPOCHS,
        }
    table = pd.DataFrame(rows).T
    table.loc["all"] = table.sum()
    table["ratio"] = table["torch ms"] / table["compiled ms"]
    table["% of matrix rate"] = 1e11 * table["MFLOP"] / table["compiled ms"] / rate
    table["epoch / its steps"] = table["epoch ms"] / table["compiled ms"] / steps_per_epoch
    print(table.to_string(float_format="{:.2f}".format))
    epochs = settings.training.epochs * len(settings.models) / len(settings.architectures)
    total = table.loc["all"] * epochs / 1e3
    print(
        f"{len(settings.models)} models of {settings.training.epochs} epochs on one core: "
        f"{duration(total['epoch ms'])} compiled, "
        f"{duration(total['torch ms'] * steps_per_epoch)} with torch"
    )
    if not architectures:
        print(word_by_word_line())

"""This module trains the network that a trial describes."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd
import torch

from situspace.experiment.examples import Examples, make_examples, vocabulary_of
from situspace.experiment.objectives import OBJECTIVES
from situspace.experiment.splits import Partition
from situspace.networks.build import build_network, with_width
from situspace.networks.custom import users_code
from situspace.networks.readout import Readout
from situspace.networks.spec import Structure
from situspace.space.vectors import Space
from situspace.training.checkpoint import Checkpoint, plain_torch
from situspace.training.engines.engine import Optimisation
from situspace.training.engines.select_engine import make_engine
from situspace.training.loop import Trainer
from situspace.training.schedule import Schedule
from situspace.training.state import State, StateStore
from situspace.training.trial import Trial


@dataclass(frozen=True)
class Fitted:
    """This class holds the best network of a trial, with its history by epoch."""

    checkpoint: Checkpoint
    history: pd.DataFrame
    sweep: list[tuple[float, float]]  # each peak rate, with its best validation score


def fit(
    trial: Trial,
    corpus: pd.DataFrame,
    space: Space,
    state_store: StateStore | None = None,
    embeddings: pd.DataFrame | None = None,
) -> Fitted:
    """Train once for each peak rate, and return the best epoch of the best run.

    With a `state_store`, training resumes from a saved state. The result is bit for bit that of an
    uninterrupted run. A pretrained network takes the `embeddings` of the corpus.
    """
    vocabulary = vocabulary_of(corpus["sentence"])
    sentences = corpus[corpus["consistent"]]
    every_word = trial.regime.targets_at == "every_word"
    examples = make_examples(sentences, vocabulary, space, OBJECTIVES[trial.objective], every_word)
    with plain_torch(trial.regime.device):
        structure = with_width(trial.structure, vocabulary, space.units)
        run = _TrainingRun(trial, structure, vocabulary, sentences, examples, embeddings)
        state_store = state_store or StateStore()
        states = [run.train(rate, state_store) for rate in trial.regime.peak_rate]
    best = max(states, key=lambda state: state.best_score)
    weights = {name: torch.from_numpy(array) for name, array in best.best_weights.items()}
    history = pd.DataFrame(best.history, dtype="float32")
    history.insert(0, "epoch", range(1, len(history) + 1))
    outputs = examples.targets.shape[1]
    return Fitted(
        Checkpoint(
            structure, vocabulary, outputs, best.best_epoch, weights, trial.identity, embeddings
        ),
        history.assign(peak_rate=best.schedule.peak, best=history["epoch"] == best.best_epoch),
        [(state.schedule.peak, state.best_score) for state in states],
    )


@dataclass(frozen=True)
class _TrainingRun:
    """This class holds what the runs of a learning-rate sweep have in common."""

    trial: Trial
    structure: Structure
    vocabulary: list[str]
    sentences: pd.DataFrame
    examples: Examples
    embeddings: pd.DataFrame | None

    @cached_property
    def partition(self) -> Partition:
        return self.trial.partition(self.sentences)

    def train(self, rate: float, state_store: StateStore) -> State:
        """Train the network with this peak rate, and return the final state."""
        regime = self.trial.regime
        seed = self.trial.network_seed(self.structure)
        torch.manual_seed(seed)
        outputs, wanted = self.examples.targets.shape[1], regime.engine
        network = build_network(self.structure, self.vocabulary, outputs, self.embeddings)
        if isinstance(network, Readout):
            network.fit_preprocessing(self.trial.trained_on(self.sentences)["sentence"].tolist())
            wanted = "torch"
        batch = regime.batch(len(self.partition.training))
        optimisation = Optimisation(
            batch,
            regime.clip_norm,
            regime.weight_decay,
            cross_entropy=regime.loss == "cross_entropy",
            every_word=regime.targets_at == "every_word",
            radius=regime.zero_error_radius,
        )
        engine = make_engine(
            wanted, regime.device, network, self.structure, self.examples, optimisation, seed
        )
        steps = -(-len(self.partition.training) // batch)
        warmup = regime.warmup_epochs * steps
        schedule = Schedule(rate, regime.minimum_rate, warmup, steps, regime.patience)
        state = state_store.start(schedule, engine.name)
        trainer = Trainer(engine, self.examples, self.partition, batch, regime.validation, seed)
        with users_code(self.structure.module):
            trainer.run(state, regime.epochs, state_store.save, state_store.save_seconds)
        return state

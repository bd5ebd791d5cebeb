"""This module trains the network that a trial describes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import torch

from situspace.experiment.examples import Examples, frequencies, make_examples, vocabulary_of
from situspace.experiment.objectives import OBJECTIVES
from situspace.experiment.splits import Partition
from situspace.io.digests import derive_seed
from situspace.language.word_vectors import coals, read_word_vectors, with_identifiers
from situspace.networks.build import build_network, with_width
from situspace.networks.custom import users_code
from situspace.networks.readout import Readout
from situspace.networks.retrieval_integration import RetrievalIntegration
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


def training_examples(
    corpus: pd.DataFrame, space: Space, objective: str, targets_at: str
) -> Examples:
    """Return the consistent sentences, encoded with the words of the whole corpus."""
    vocabulary, sentences = vocabulary_of(corpus["sentence"]), corpus[corpus["consistent"]]
    every_word = targets_at == "every_word"
    return make_examples(sentences, vocabulary, space, OBJECTIVES[objective], every_word)


def fit(
    trial: Trial,
    corpus: pd.DataFrame,
    space: Space,
    state_store: StateStore | None = None,
    embeddings: pd.DataFrame | None = None,
    examples: Examples | None = None,
) -> Fitted:
    """Train once for each peak rate, and return the best epoch of the best run.

    With a `state_store`, training resumes from a saved state. The result is bit for bit that of an
    uninterrupted run. A pretrained network takes the `embeddings` of the corpus. A caller that
    already has the trial's `training_examples` may pass them.
    """
    vocabulary = vocabulary_of(corpus["sentence"])
    sentences = corpus[corpus["consistent"]]
    examples = examples or training_examples(
        corpus, space, trial.objective, trial.regime.targets_at
    )
    with plain_torch(trial.regime.device):
        structure = with_width(trial.structure, vocabulary, space.units)
        run = _TrainingRun(trial, structure, vocabulary, sentences, examples, embeddings)
        state_store = state_store or StateStore()
        runs = [run.train(rate, state_store) for rate in trial.regime.peak_rate]
    stages = max(runs, key=lambda stages: stages[-1].best_score)
    best = stages[-1]
    weights = {name: torch.from_numpy(array) for name, array in best.best_weights.items()}
    # The epochs are counted on through the stages.
    epoch = sum(state.epochs for state in stages[:-1]) + best.best_epoch
    history = pd.DataFrame([row for state in stages for row in state.history], dtype="float32")
    history.insert(0, "epoch", range(1, len(history) + 1))
    outputs = examples.targets.shape[1]
    return Fitted(
        Checkpoint(structure, vocabulary, outputs, epoch, weights, trial.identity, embeddings),
        history.assign(peak_rate=best.schedule.peak, best=history["epoch"] == epoch),
        [(last.schedule.peak, last.best_score) for *_, last in runs],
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

    def _word_vectors(self, seed: int) -> torch.Tensor | None:
        if not self.structure.retrieves:
            return None
        if path := self.structure.word_vector_file:
            return torch.tensor(read_word_vectors(path, self.vocabulary, [])).float()
        heard = self.trial.trained_on(self.sentences)
        bits = coals(zip(heard["sentence"], frequencies(heard), strict=True), self.vocabulary)
        rng = np.random.default_rng(derive_seed(seed, "identifiers"))
        return torch.tensor(with_identifiers(bits, rng)).float()

    def train(self, rate: float, state_store: StateStore) -> list[State]:
        """Train the network with this peak rate, and return the final state of each stage."""
        seed = self.trial.network_seed(self.structure)
        torch.manual_seed(seed)
        outputs, word_vectors = self.examples.targets.shape[1], self._word_vectors(seed)
        network = build_network(
            self.structure, self.vocabulary, outputs, self.embeddings, word_vectors
        )
        if isinstance(network, Readout):
            network.fit_preprocessing(self.trial.trained_on(self.sentences)["sentence"].tolist())
        if not isinstance(network, RetrievalIntegration):
            return [self._train_stage(network, rate, seed, state_store)]
        network.enter_stage(1)
        first = self._train_stage(network, rate, seed, state_store)
        network.load_state_dict({name: torch.tensor(w) for name, w in first.best_weights.items()})
        network.enter_stage(2)
        return [first, self._train_stage(network, rate, seed, state_store, first)]

    def _train_stage(
        self,
        network: torch.nn.Module,
        rate: float,
        seed: int,
        state_store: StateStore,
        after: State | None = None,
    ) -> State:
        regime = self.trial.regime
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
            regime.engine, regime.device, network, self.structure, self.examples, optimisation, seed
        )
        steps = -(-len(self.partition.training) // batch)
        warmup = regime.warmup_epochs * steps
        schedule = Schedule(rate, regime.minimum_rate, warmup, steps, regime.patience)
        state = state_store.start(schedule, engine.name, after)
        trainer = Trainer(engine, self.examples, self.partition, batch, regime.validation, seed)
        with users_code(self.structure.module):
            trainer.run(state, regime.epochs, state_store.save, state_store.save_seconds)
        return state

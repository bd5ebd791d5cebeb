"""This module trains the network that a trial describes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch

from situspace.experiment.examples import Examples, frequencies, make_examples, vocabulary_of
from situspace.experiment.objectives import OBJECTIVES
from situspace.io.digests import derive_seed
from situspace.language.word_vectors import coals, read_word_vectors, with_identifiers
from situspace.networks.build import build_network, with_width
from situspace.networks.custom import users_code
from situspace.networks.network import Network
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
    regime, store = trial.regime, state_store or StateStore()
    examples = examples or training_examples(corpus, space, trial.objective, regime.targets_at)
    vocabulary, outputs = vocabulary_of(corpus["sentence"]), examples.targets.shape[1]
    runs = []
    with plain_torch(regime.device):
        structure = with_width(trial.structure, vocabulary, space.units)
        word_vectors = _word_vectors(trial, corpus, vocabulary) if structure.retrieves else None
        for rate in regime.peak_rate:
            torch.manual_seed(trial.network_seed(structure))
            network = build_network(structure, vocabulary, outputs, embeddings, word_vectors)
            runs.append(_train(network, structure, trial, corpus, examples, rate, store))
    stages = max(runs, key=lambda stages: stages[-1].best_score)
    best = stages[-1]
    weights = {name: torch.from_numpy(array) for name, array in best.best_weights.items()}
    # The epochs are counted on through the stages.
    epoch = sum(state.epochs for state in stages[:-1]) + best.best_epoch
    history = pd.DataFrame([row for state in stages for row in state.history], dtype="float32")
    history.insert(0, "epoch", range(1, len(history) + 1))
    return Fitted(
        Checkpoint(structure, vocabulary, outputs, epoch, weights, trial.identity, embeddings),
        history.assign(peak_rate=best.schedule.peak, best=history["epoch"] == epoch),
        [(last.schedule.peak, last.best_score) for *_, last in runs],
    )


def _word_vectors(trial: Trial, corpus: pd.DataFrame, vocabulary: list[str]) -> torch.Tensor:
    if path := trial.structure.word_vector_file:
        return torch.tensor(read_word_vectors(path, vocabulary, [])).float()
    heard = trial.trained_on(corpus)
    bits = coals(zip(heard["sentence"], frequencies(heard), strict=True), vocabulary)
    rng = np.random.default_rng(derive_seed(trial.network_seed(trial.structure), "identifiers"))
    return torch.tensor(with_identifiers(bits, rng)).float()


def _train(
    network: torch.nn.Module,
    structure: Structure,
    trial: Trial,
    corpus: pd.DataFrame,
    examples: Examples,
    rate: float,
    store: StateStore,
) -> list[State]:
    """Train the network with this peak rate, and return the final state of each stage."""
    regime, seed = trial.regime, trial.network_seed(structure)
    partition = trial.partition(corpus[corpus["consistent"]])
    batch = regime.batch(len(partition.training))
    steps = -(-len(partition.training) // batch)
    optimisation = Optimisation(
        batch,
        regime.clip_norm,
        regime.weight_decay,
        cross_entropy=regime.loss == "cross_entropy",
        every_word=regime.targets_at == "every_word",
        radius=regime.zero_error_radius,
    )
    states: list[State] = []
    for stage in range(1, structure.stages + 1):
        if before := states[-1] if states else None:
            network.load_state_dict({k: torch.tensor(w) for k, w in before.best_weights.items()})
        if isinstance(network, Network):
            network.enter_stage(stage, trial.trained_on(corpus)["sentence"].tolist())
        engine = make_engine(
            regime.engine, regime.device, network, structure, examples, optimisation, seed
        )
        warmup = regime.warmup_epochs * steps
        schedule = Schedule(rate, regime.minimum_rate, warmup, steps, regime.patience)
        states.append(store.start(schedule, engine.name, before))
        trainer = Trainer(engine, examples, partition, batch, regime.validation, seed)
        with users_code(structure.module):
            trainer.run(states[-1], regime.epochs, store.save, store.save_seconds)
    return states

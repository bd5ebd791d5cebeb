"""From a trial to its trained network."""

from dataclasses import dataclass

import pandas as pd
import torch

from situspace.experiment.examples import Examples, make_examples, vocabulary_of
from situspace.experiment.objectives import OBJECTIVES
from situspace.experiment.splits import Partition
from situspace.networks.build import build_network, with_width
from situspace.networks.custom import users_code
from situspace.networks.spec import Structure
from situspace.space.vectors import Space
from situspace.training.checkpoint import Checkpoint, plain_torch
from situspace.training.engines.engine import Optimisation
from situspace.training.engines.select_engine import make_engine
from situspace.training.loop import Trainer
from situspace.training.schedule import Schedule
from situspace.training.state import State, StateKeeper
from situspace.training.trial import Trial


@dataclass(frozen=True)
class Fitted:
    checkpoint: Checkpoint
    history: pd.DataFrame
    sweep: list[tuple[float, float]]  # each peak rate, with its best validation score


def fit(
    trial: Trial, corpus: pd.DataFrame, space: Space, keeper: StateKeeper | None = None
) -> Fitted:
    """Trains once for each peak rate, and keeps the best epoch of the best.

    With a `keeper`, training goes on from a saved state, to the same bits as an unbroken run.
    """
    vocabulary, sentences = vocabulary_of(corpus["sentence"]), corpus[corpus["consistent"]]
    every_word = trial.regime.targets_at == "every_word"
    examples = make_examples(sentences, vocabulary, space, OBJECTIVES[trial.objective], every_word)
    with plain_torch():
        structure = with_width(trial.structure, vocabulary, space.units)
        course = _TrainingRun(trial, structure, vocabulary, examples, trial.partition(sentences))
        states = [course.train(rate, keeper or StateKeeper()) for rate in trial.regime.peak_rate]
    best = max(states, key=lambda state: state.best_score)
    weights = {name: torch.from_numpy(array) for name, array in best.best_weights.items()}
    history = pd.DataFrame(best.history, dtype="float32")
    history.insert(0, "epoch", range(1, len(history) + 1))
    outputs = examples.targets.shape[1]
    return Fitted(
        Checkpoint(structure, vocabulary, outputs, best.best_epoch, weights, trial.identity),
        history.assign(peak_rate=best.schedule.peak, best=history["epoch"] == best.best_epoch),
        [(state.schedule.peak, state.best_score) for state in states],
    )


@dataclass(frozen=True)
class _TrainingRun:
    trial: Trial
    structure: Structure
    vocabulary: list[str]
    examples: Examples
    partition: Partition

    def train(self, rate: float, keeper: StateKeeper) -> State:
        regime, seed = self.trial.regime, self.trial.network_seed(self.structure)
        torch.manual_seed(seed)
        network = build_network(self.structure, self.vocabulary, self.examples.targets.shape[1])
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
        state = keeper.start(schedule, engine.name)
        trainer = Trainer(engine, self.examples, self.partition, batch, regime.validation, seed)
        with users_code(self.structure.module):
            trainer.run(state, regime.epochs, keeper.save, keeper.save_seconds)
        return state

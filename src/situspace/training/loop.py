"""The training loop runs the epochs, validates after each one, and keeps the best."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from situspace.errors import SituspaceError
from situspace.experiment.examples import Examples
from situspace.experiment.splits import Partition
from situspace.io.digests import derive_seed
from situspace.training.engines.engine import Engine
from situspace.training.state import State


@dataclass(frozen=True)
class Trainer:
    engine: Engine
    examples: Examples
    partition: Partition
    batch_size: int
    validation: str
    seed: int

    def run(
        self, state: State, epochs: int, save: Callable[[State], None], save_every: float
    ) -> None:
        """Train from `state` up to `epochs`. Save every `save_every` seconds, and at the end."""
        if state.epochs:
            self.engine.restore(state.weights, state.moments)
        last_saved, cpu_time = time.monotonic(), time.process_time()
        while state.epochs < epochs:
            self._epoch(state)
            if state.epochs == epochs or time.monotonic() - last_saved >= save_every:
                state.weights, state.moments = self.engine.weights(), self.engine.moments()
                state.seconds += time.process_time() - cpu_time
                last_saved, cpu_time = time.monotonic(), time.process_time()
                save(state)

    def _epoch(self, state: State) -> None:
        epoch = state.epochs + 1
        rng = np.random.default_rng(derive_seed(self.seed, epoch))
        rows = rng.permutation(self.partition.training)
        sums = self._train(rows, state)
        loss = float(sums[:, 0].mean(dtype=float))
        if not np.isfinite(loss):
            raise SituspaceError(f"the loss is not finite in epoch {epoch}: lower `peak_rate`")
        state.schedule.after_epoch(loss)
        scores = self.examples.scores(rows, sums)
        record = {
            "train_loss": self.examples.mean_loss(rows, sums)[0],
            "train_score": float(np.average(scores, weights=self.examples.weights[rows])),
            "learning_rate": float(state.schedule.rates(1)[0]),
            **self._validate(),
        }
        state.history.append(record)
        score = record.get("validation_score", record["train_score"])
        if self.validation == "last_epoch" or score > state.best_score:
            state.best_epoch, state.best_score = epoch, score
            state.best_weights = self.engine.weights()

    def _train(self, rows: np.ndarray, state: State) -> np.ndarray:
        """Take one epoch's steps over the rows, and return the engine's sums for each row."""
        schedule, sums = state.schedule, []
        while len(rows):
            # Any step's loss can end the warm-up, so its steps are taken one at a time. After it,
            # the rates of a whole epoch are known in advance.
            warming = schedule.phase == "warmup"
            steps = 1 if warming else -(-len(rows) // self.batch_size)
            step_rows, rows = np.split(rows, [steps * self.batch_size])
            sums.append(self.engine.train(step_rows, schedule.rates(steps), state.steps))
            state.steps += steps
            if warming:
                schedule.after_warmup_step(float(sums[-1][:, 0].mean()))
        return np.concatenate(sums)

    def _measure(self, rows: np.ndarray) -> tuple[float, float, float]:
        """Return the rows' mean loss, their total weight and their mean score."""
        sums = self.engine.evaluate(rows)
        return *self.examples.mean_loss(rows, sums), float(self.examples.scores(rows, sums).mean())

    def _validate(self) -> dict[str, float]:
        """Return the validation loss and score, and the score of each held-out group."""
        groups = self.partition.held_out
        measured = [self._measure(rows) for rows in groups.values()]
        losses, weights, scores = np.reshape(measured, (-1, 3)).T
        if self.validation == "training_share":
            loss, _, score = self._measure(self.partition.share)
        elif not groups:
            return {}
        else:  # As in the paper, the groups have equal weight in the score.
            loss, score = float(np.average(losses, weights=weights)), float(np.mean(scores))
        held_out = {f"held_out_{g}": mean for g, mean in zip(groups, scores.tolist(), strict=True)}
        return {"validation_loss": loss, "validation_score": score, **held_out}

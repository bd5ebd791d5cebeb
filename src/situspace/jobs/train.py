"""Trains one model, going on from its saved state if it has one."""

import logging
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import torch

from situspace.digests import derive_seed, digest, file_checksum
from situspace.networks.build import build_network, with_width
from situspace.networks.spec import Structure
from situspace.space.vectors import Space
from situspace.storage import read_table, write_table
from situspace.study.progress import record_progress
from situspace.study.settings import Model
from situspace.study.study import Study
from situspace.training.checkpoint import Checkpoint, save_checkpoint
from situspace.training.choice import make_engine
from situspace.training.data import Examples, make_examples, vocabulary_of
from situspace.training.engine import Optimisation
from situspace.training.loop import Division, Trainer, divide
from situspace.training.schedule import Schedule
from situspace.training.state import State, load_state, save_state
from situspace.workflow.fingerprints import training_fingerprint

log = logging.getLogger(__name__)


def run(study: Study, name: str, recipe: str) -> None:
    torch.set_num_threads(1)
    settings, paths, model = study.settings, study.paths, Model.parse(name)
    network = settings.networks[model.architecture]
    inputs = paths.table("corpus"), paths.space(settings.space_of(model))
    corpus, space = read_table(inputs[0]), Space(read_table(inputs[1]))
    vocabulary = vocabulary_of(corpus["sentence"])
    sentences = corpus[corpus["consistent"]]
    share = settings.training_of(model.architecture)["share"]
    job = _Job(
        study,
        model,
        with_width(network, len(vocabulary), space.units),
        len(vocabulary),
        make_examples(sentences, vocabulary, space, settings.entity_rule_of(model)),
        divide(sentences, model.split, share, derive_seed(settings.seed, "share", *model[2:])),
        digest([file_checksum(path) for path in inputs], training_fingerprint(network)),
        recipe,
    )
    states: list[State] = []
    for rate in network.peak_rate:
        states.append(job.train(rate, states))
    best = max(states, key=lambda state: state.best_score)

    weights = {key: torch.from_numpy(array) for key, array in best.best_weights.items()}
    outputs = job.examples.targets.shape[1]
    checkpoint = Checkpoint(job.structure, vocabulary, outputs, best.best_epoch, weights)
    save_checkpoint(paths.model(model) / "checkpoint.pt", checkpoint)
    history = pd.DataFrame(best.history, dtype="float32")
    history.insert(0, "epoch", range(1, len(history) + 1))
    history = history.assign(peak_rate=best.schedule.peak, best=history["epoch"] == best.best_epoch)
    sweep = [[state.schedule.peak, state.best_score] for state in states]
    write_table(paths.model(model) / "history.parquet", history, sweep=sweep)


@dataclass(frozen=True)
class _Job:
    study: Study
    model: Model
    structure: Structure
    words: int
    examples: Examples
    division: Division
    sources: str  # a digest of the input files and the code
    recipe: str

    def train(self, rate: float, earlier: list[State]) -> State:
        settings, (architecture, *cell) = self.study.settings, self.model
        training, network = settings.training, settings.networks[str(architecture)]
        # Not the name or the rate: variants of one network then differ only in what was varied.
        shape = self.structure.model_dump(exclude_defaults=True, exclude={"dropout", "module"})
        seed = derive_seed(settings.seed, "model", shape, cell)
        torch.manual_seed(seed)
        module = build_network(self.structure, self.words, self.examples.targets.shape[1])
        optimisation = Optimisation(training.batch_size, training.clip_norm, training.weight_decay)
        engine = make_engine(
            training.engine,
            training.device,
            module,
            self.structure,
            self.examples,
            optimisation,
            seed,
        )
        # Without the epochs, so that a longer study goes on from a shorter one.
        own = settings.training_of(self.model.architecture) | {"epochs": None, "peak_rate": rate}
        own["entity_targets"] = settings.entity_rule_of(self.model)
        identity = digest(own, cell, self.sources, engine.name, training.device)
        steps = -(-len(self.division.training) // training.batch_size)
        warmup = network.warmup_epochs * steps
        schedule = Schedule(rate, training.minimum_rate, warmup, steps, network.patience)
        path, state = self._resume(State(identity, schedule))

        def report(state: State) -> None:
            epochs = sum(s.epochs for s in [*earlier, state])
            seconds = sum(s.seconds for s in [*earlier, state])
            record_progress(self.study.paths, self.model, self.recipe, epochs, seconds, engine.name)

        def save(state: State) -> None:
            save_state(path, state)
            report(state)
            last = state.history[-1]
            log.info("epoch %d: %s", state.epochs, ", ".join(f"{k} {last[k]:.4g}" for k in last))

        report(state)
        validation = settings.validation_of(self.model.architecture)
        trainer = Trainer(
            engine, self.examples, self.division, training.batch_size, validation, seed
        )
        trainer.run(state, training.epochs, save, training.save_seconds)
        for leftover in path.parent.glob(f".{path.name}.*.partial"):
            leftover.unlink(missing_ok=True)
        return state

    def _resume(self, fresh: State) -> tuple[Path, State]:
        """A state that is past the wanted epochs is of no use here, but it is kept."""
        epochs, stem = self.study.settings.training.epochs, f"{self.model}.{fresh.identity}"
        for name in (f"{stem}.npz", f"{stem}.{epochs}.npz"):
            path = self.study.paths.state / name
            if not path.exists():
                break
            state = load_state(path, fresh.identity)
            if state.epochs <= epochs:
                log.info("Going on from epoch %d in %s", state.epochs, path)
                return path, state
        return path, fresh

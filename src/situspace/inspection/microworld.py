"""A world with its language, to put questions to."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from situspace.inspection.check import WorldCheck, check_world
from situspace.language.competitors import Competitors
from situspace.language.load import load_language
from situspace.space.competitive import train_layer
from situspace.space.vectors import Space, belief, comprehension
from situspace.world.block_mcmc import block_chain
from situspace.world.files import WorldFiles, read_world_files
from situspace.world.formulas import evaluate, negation, to_text
from situspace.world.pool import POOL_LIMIT, enumerate_pool, exact_distribution
from situspace.world.solver import Solver

# For a world that is opened without a run: the paper's layer, and a short run of chains.
_UNITS, _SAMPLES, _EPOCHS = 150, 25_000, 30
_CHAINS, _KEPT_STEPS = 8, range(2_000, 27_000, 4)


@dataclass(frozen=True)
class Meaning:
    sentence: str
    event: str
    form: str
    consistent: bool
    probability: float
    exact: bool  # False if the probabilities come from samples
    competitors: list[str]
    atoms: pd.DataFrame  # atom, before, after: its probability, most raised first


@dataclass(frozen=True)
class Entailment:
    entails: bool
    premise_possible: bool
    compatible: bool  # both can be true together
    counter_example: list[str] | None  # the atoms that are true in it
    before: float  # P(conclusion), from the vectors
    after: float  # P(conclusion | premise)
    score: float  # the comprehension score of that change


class Microworld:
    """Made by `open_world`, or found as a run's `world`."""

    def __init__(self, files: WorldFiles, space: Space | None = None) -> None:
        self._language, self._design = load_language(files)
        self._world, self._given_space = self._language.world, space
        self._solver = Solver(self._world)
        self._solver.require_consistent()

    @property
    def atoms(self) -> list[str]:
        return list(self._world.atoms)

    @property
    def sentences(self) -> list[str]:
        return list(self._language.readings)

    @cached_property
    def _pool(self) -> np.ndarray | None:
        return enumerate_pool(self._world, POOL_LIMIT)

    @cached_property
    def _distribution(self) -> tuple[np.ndarray, np.ndarray]:
        if self._pool is not None:
            return self._pool, exact_distribution(self._world, self._pool)
        rngs = np.random.default_rng(0).spawn(_CHAINS)
        samples = np.concatenate(block_chain(self._world, rngs, _KEPT_STEPS))
        return samples, np.full(len(samples), 1 / len(samples))

    @cached_property
    def _space(self) -> Space:
        if self._given_space:
            return self._given_space
        rng, (situations, weights) = np.random.default_rng(0), self._distribution
        layer = train_layer(rng.choice(situations, _SAMPLES, p=weights), _UNITS, _EPOCHS, rng)
        return Space(pd.DataFrame(layer, columns=self.atoms))

    def check(self) -> WorldCheck:
        situations = None if self._pool is None else len(self._pool)
        return check_world(self._language, self._design, self._solver, situations)

    def meaning(self, sentence: str) -> Meaning:
        sentence, reading = self._language.interpret(sentence)
        consistent = self._solver.satisfiable(reading.formula)
        situations, weights = self._distribution
        true = weights * evaluate(reading.formula, self._world.columns(situations))
        after = true @ situations / true.sum() if true.any() else np.nan
        atoms = pd.DataFrame({"atom": self.atoms, "before": weights @ situations, "after": after})
        rivals = Competitors(self._language, self._design, self._solver)
        return Meaning(
            sentence,
            str(reading.event),
            to_text(reading.formula),
            consistent,
            float(true.sum()),
            self._pool is not None,
            rivals.of(reading) if consistent else [],
            atoms.iloc[np.argsort(atoms["before"] - after, kind="stable")].reset_index(drop=True),
        )

    def entails(self, premise: str, conclusion: str) -> Entailment:
        a, b = (self._language.interpret(text)[1].formula for text in (premise, conclusion))
        example = self._solver.example(a, negation(b))
        state, vector = self._space.vector(a), self._space.vector(b)
        return Entailment(
            example is None,
            self._solver.satisfiable(a),
            self._solver.satisfiable(a, b),
            None if example is None else np.array(self.atoms)[example].tolist(),
            float(vector.mean()),
            float(belief(vector, state)),
            float(comprehension(vector, state)),
        )


def open_world(world: str | Path = "frank2009") -> Microworld:
    """A world by its name under data/worlds/, or by its folder."""
    return Microworld(read_world_files(world))

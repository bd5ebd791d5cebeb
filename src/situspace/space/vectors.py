"""Fuzzy connectives combine situation vectors, from which probabilities and scores are read."""

import numpy as np
import pandas as pd

from situspace.world.formulas import Formula, split_atom


class Space:
    """A space gives each atom and entity a vector in [0, 1]^units: a column of space.parquet."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.units = len(table)
        self._columns = {name: table[name].to_numpy(float) for name in table.columns}
        self.binary = bool(np.isin(table.to_numpy(float), (0, 1)).all())
        self._cache: dict[tuple[Formula, bool], np.ndarray] = {}

    def vector(self, formula: Formula) -> np.ndarray:
        """Return the formula's vector: ¬a is 1 − a, ∧ is ∏ a, and ∨ is 1 − ∏(1 − a)."""
        return self._compose(formula, False)

    def entity_vector(self, formula: Formula) -> np.ndarray:
        """Return the vector of the entities that the formula is about.

        Each atom stands for the product of its arguments' vectors. The connectives apply as in
        `vector`, except that negation is ignored.
        """
        return self._compose(formula, True)

    def _compose(self, formula: Formula, entities: bool) -> np.ndarray:
        if (formula, entities) not in self._cache:
            self._cache[formula, entities] = self._compute(formula, entities)
        return self._cache[formula, entities]

    def _compute(self, formula: Formula, entities: bool) -> np.ndarray:
        if isinstance(formula, str):
            names = split_atom(formula)[1] if entities else (formula,)
            return np.reshape([self._columns[n] for n in names], (-1, self.units)).prod(axis=0)
        parts = np.reshape([self._compose(p, entities) for p in formula.parts], (-1, self.units))
        if formula.operator == "not":
            return parts[0] if entities else 1 - parts[0]
        if formula.operator == "and":
            return parts.prod(axis=0)
        if formula.operator == "or":
            return 1 - (1 - parts).prod(axis=0)
        # `at-least` is the probability that enough parts hold if they are independent, as `and`
        # and `or` also assume. reached[k] is the probability that k or more have held so far.
        reached = np.zeros((formula.least + 1, self.units))
        reached[0] = 1
        for part in parts:
            reached[1:] = reached[1:] * (1 - part) + reached[:-1] * part
        return reached[-1]


def belief(vectors: np.ndarray, states: np.ndarray) -> np.ndarray:
    """Return the belief P(a | z) = Σ a·z / Σ z, summing along the last axis."""
    return (vectors * states).sum(axis=-1) / np.maximum(states.sum(axis=-1), 1e-300)


def comprehension_score(prior: np.ndarray, posterior: np.ndarray) -> np.ndarray:
    """Return P(a|z) − P(a), divided by 1 − P(a) where belief rises and by P(a) where it falls."""
    max_change = np.where(posterior >= prior, 1 - prior, prior)
    return (posterior - prior) / np.maximum(max_change, 1e-300)


def comprehension(vectors: np.ndarray, states: np.ndarray) -> np.ndarray:
    """Return the comprehension score of each vector a in the state z, with a's mean as P(a)."""
    return comprehension_score(vectors.mean(axis=-1), belief(vectors, states))


def inference(vectors: np.ndarray, states: np.ndarray) -> np.ndarray:
    """Return the comprehension score as dfs-tools defines it: NaN if a side has no weight."""
    defined = vectors.any(axis=-1) & states.any(axis=-1)
    return np.where(defined, comprehension(vectors, states), np.nan)

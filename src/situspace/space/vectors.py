"""Situation vectors: fuzzy connectives, and the probabilities and scores read from them."""

import numpy as np
import pandas as pd

from situspace.world.formulas import Formula, split_atom


class Space:
    """A vector in [0, 1]^units for each atom and entity: the columns of space.parquet."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.units = len(table)
        self._columns = {name: table[name].to_numpy(float) for name in table.columns}
        self.binary = bool(np.isin(table.to_numpy(float), (0, 1)).all())
        self._known: dict[tuple[Formula, bool], np.ndarray] = {}

    def vector(self, formula: Formula) -> np.ndarray:
        """¬a is 1 − a; a conjunction is ∏ a; a disjunction is 1 − ∏(1 − a)."""
        return self._compose(formula, False)

    def entity_vector(self, formula: Formula) -> np.ndarray:
        """By atoms: likewise, from the product of each atom's arguments, ignoring negation."""
        return self._compose(formula, True)

    def _compose(self, formula: Formula, entities: bool) -> np.ndarray:
        if (formula, entities) not in self._known:
            self._known[formula, entities] = self._compute(formula, entities)
        return self._known[formula, entities]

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
        # The chance that enough parts hold if they are independent, as `and` and `or` assume.
        reached = np.zeros((formula.least + 1, self.units))
        reached[0] = 1
        for part in parts:
            reached[1:] = reached[1:] * (1 - part) + reached[:-1] * part
        return reached[-1]


def belief(vectors: np.ndarray, states: np.ndarray) -> np.ndarray:
    """P(a | z) = Σ a·z / Σ z, along the last axis."""
    return (vectors * states).sum(axis=-1) / np.maximum(states.sum(axis=-1), 1e-300)


def comprehension_score(prior: np.ndarray, posterior: np.ndarray) -> np.ndarray:
    """P(a|z) − P(a), divided by 1 − P(a) where belief rises and by P(a) where it falls."""
    room = np.where(posterior >= prior, 1 - prior, prior)
    return (posterior - prior) / np.maximum(room, 1e-300)


def comprehension(vectors: np.ndarray, states: np.ndarray) -> np.ndarray:
    return comprehension_score(vectors.mean(axis=-1), belief(vectors, states))


def inference(vectors: np.ndarray, states: np.ndarray) -> np.ndarray:
    """The comprehension score, as dfs-tools has it: not a number if either side has no weight."""
    defined = vectors.any(axis=-1) & states.any(axis=-1)
    return np.where(defined, comprehension(vectors, states), np.nan)

"""A reader is taught in other situations at each step."""

import json

import numpy as np
import pandas as pd

from situspace.experiment.situations import Situations, never_shown
from situspace.space.selection import distinct_situations
from situspace.space.vectors import Space
from situspace.world.formulas import evaluate, from_smtlib

TRUE_FOR_EACH = 2  # situations in which a sentence is true, which are near misses for the others
BY_CHANCE = 64
MOST_SITUATIONS = 100_000  # A larger world is sampled, even if it is enumerated.


class Lessons:
    """This class draws situations for training sentences, and knows their truth values there.

    The situations are the space's own, and all others but those that are never shown. A sentence
    is known by its row among the `consistent` ones, and only the `trained` ones can be asked about.
    """

    def __init__(
        self, situations: Situations, space: Space, trained: pd.DataFrame, consistent: pd.DataFrame
    ) -> None:
        self.atoms, self.own = situations.world.atoms, situations.of_space(space)
        rows = consistent.index.get_indexer(trained.index).tolist()
        self._readings = dict(zip(rows, _readings(trained), strict=True))
        formulas = {formula for readings in self._readings.values() for formula in readings}
        pool = np.vstack([self.own, situations.covering(formulas, MOST_SITUATIONS)])
        self._pool = distinct_situations(pool[~never_shown(pool, self.own)], len(pool))
        columns = situations.world.columns(self._pool)
        self._truths = {f: np.packbits(evaluate(from_smtlib(f), columns)) for f in formulas}

    def draw(self, rows: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Return situations × atoms, and the sentences' truth values as rows × situations.

        An ambiguous sentence takes one of its readings at random.
        """
        lots = rng.integers(2**62, size=(len(rows), 1 + TRUE_FOR_EACH))
        readings = (self._readings[row] for row in rows.tolist())
        packed = [self._truths[r[n % len(r)]] for r, n in zip(readings, lots[:, 0], strict=True)]
        truths = np.unpackbits(np.array(packed), axis=1, count=len(self._pool)).view(bool)
        options = zip(map(np.flatnonzero, truths), lots[:, 1:], strict=True)
        fitting = [true[lot % len(true)] for true, lot in options if len(true)]
        chosen = np.concatenate([*fitting, rng.integers(len(self._pool), size=BY_CHANCE)])
        return self._pool[chosen], truths[:, chosen]


def _readings(sentences: pd.DataFrame) -> list[list[str]]:
    listed = sentences.get("readings", pd.Series("", sentences.index)).fillna("")
    return [
        [reading["formula"] for reading in json.loads(readings)] if readings else [formula]
        for formula, readings in zip(sentences["formula"], listed, strict=True)
    ]

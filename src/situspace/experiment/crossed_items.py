"""Items ask whether a sentence is true in a situation, and come in crossed sets of four.

Each of a set's two sentences is true in one of its two situations and false in the other, and the
same holds the other way round. So neither a sentence nor a situation alone tells a label.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import compress, product

import numpy as np
import pandas as pd

from situspace.world.formulas import evaluate, from_smtlib
from situspace.world.model import World

_PARTNERS = 200  # so many meanings are tried as the second of a set
_FAILURES = 100  # after so many draws in a row without a new set, there are taken to be no more


class Crossing:
    """A crossing draws sets of items from these situations, given as situations × atoms."""

    def __init__(self, world: World, situations: np.ndarray) -> None:
        self._atoms, self._situations, columns = world.atoms, situations, world.columns(situations)
        self._packed = np.packbits(situations, axis=1)
        self._truth = lru_cache(2000)(lambda formula: evaluate(from_smtlib(formula), columns))

    def sets(self, sentences: pd.DataFrame, seed: int) -> Iterator[list[dict]]:
        """Yield distinct sets by independent draws, each with its items in a random order."""
        rng, seen, failures = np.random.default_rng(seed), set(), 0
        texts, formulas = sentences["sentence"].tolist(), sentences["formula"].to_numpy()
        words = sentences["sentence"].str.get_dummies(" ").to_numpy(bool)
        while texts and failures < _FAILURES:
            first = int(rng.integers(len(texts)))
            unlike = (words != words[first]).sum(axis=1) + rng.random(len(texts))
            # The very nearest sentence often differs only in a modifier, which tests no other word.
            unlike += words.shape[1] * words[:, rng.choice(np.flatnonzero(words[first]))]
            true_pairs = self._cross(first, np.argsort(unlike), formulas, rng)
            failures += 1
            if true_pairs and (key := frozenset(true_pairs.items())) not in seen:
                seen.add(key)
                failures = 0
                items = [
                    {
                        "sentence": texts[sentence],
                        "facts": list(compress(self._atoms, self._situations[situation])),
                        "label": int(true_pairs[sentence] == situation),
                    }
                    for sentence, situation in product(true_pairs, true_pairs.values())
                ]
                yield [items[place] for place in rng.permutation(4)]

    def _cross(
        self, first: int, others: np.ndarray, formulas: np.ndarray, rng: np.random.Generator
    ) -> dict[int, int]:
        """Pair a sentence with the first of the others that neither entails it nor follows from it.

        Return the situation in which each is true. The second is as near to the first as can be.
        """
        for second in pd.Series(formulas[others], others).drop_duplicates().index[:_PARTNERS]:
            one, other = self._truth(formulas[first]), self._truth(formulas[second])
            only_first, only_second = np.flatnonzero(one & ~other), np.flatnonzero(other & ~one)
            if len(only_first) and len(only_second):
                here = rng.choice(only_first)
                apart = np.bitwise_count(self._packed[only_second] ^ self._packed[here]).sum(axis=1)
                return {first: here, second: rng.choice(only_second[apart == apart.min()])}
        return {}

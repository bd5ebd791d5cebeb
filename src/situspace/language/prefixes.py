"""The meaning of a sentence's beginning is the disjunction of the meanings of its completions."""

from collections import defaultdict
from collections.abc import Sequence, Set

import numpy as np
import pandas as pd

from situspace.world.formulas import evaluate, from_smtlib
from situspace.world.model import World

Meaning = frozenset[str]  # the disjuncts, in SMT-LIB


def prefixes(words: Sequence[str]) -> list[str]:
    """Return every prefix of the words, from the empty string to the whole sentence."""
    return [" ".join(words[:end]) for end in range(len(words) + 1)]


def shorter(prefix: str) -> str:
    return prefix.rpartition(" ")[0]


def prefix_meanings(sentences: pd.DataFrame, wanted: Set[str]) -> dict[str, Meaning]:
    """Return the meaning of each wanted prefix, which is empty if no sentence begins with it."""
    found = defaultdict(set)
    for sentence, formula in zip(sentences["sentence"], sentences["formula"], strict=True):
        for prefix in wanted & {*prefixes(sentence.split())}:
            found[prefix].add(formula)
    return {prefix: frozenset(found[prefix]) for prefix in wanted}


class MeaningProbabilities:
    """This class gives the probabilities of meanings among weighted situations."""

    def __init__(self, world: World, situations: np.ndarray, weights: np.ndarray) -> None:
        self._columns, self._weights = world.columns(situations), weights
        self._bits: dict[str, np.ndarray] = {}
        self._known: dict[Meaning, float] = {frozenset(): 0.0}

    def of(self, meaning: Meaning) -> float:
        if meaning not in self._known:
            for text in meaning - self._bits.keys():
                self._bits[text] = np.packbits(evaluate(from_smtlib(text), self._columns))
            bits = np.bitwise_or.reduce([self._bits[text] for text in meaning])
            true = np.unpackbits(bits, count=len(self._weights)).astype(bool)
            self._known[meaning] = float(self._weights[true].sum())
        return self._known[meaning]

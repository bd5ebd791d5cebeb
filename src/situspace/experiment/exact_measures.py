"""The world's own probabilities give each word of an item a surprisal that needs no space."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from situspace.experiment.items import LANGUAGE_MEASURES, Item
from situspace.language.prefixes import MeaningProbabilities, prefix_meanings, prefixes, shorter
from situspace.space.design import Distribution, Target, design_targets
from situspace.world.formulas import disjunction, from_smtlib
from situspace.world.model import World


def critical_prefixes(items: Iterable[Item]) -> list[str]:
    """Return each distinct beginning of an item that ends in a critical word."""
    return sorted({" ".join(item.words[:place]) for item in items for place in item.critical})


def study_design(
    world: World, distribution: Distribution, corpus: pd.DataFrame, critical: Sequence[str]
) -> list[Target]:
    """Return the stated probabilities, and that of each critical word given the words before it."""
    meanings = prefix_meanings(corpus[corpus["consistent"]], {*critical, *map(shorter, critical)})
    changes = ((meanings[prefix], meanings[shorter(prefix)]) for prefix in critical)
    pairs = [
        (
            disjunction(map(from_smtlib, sorted(after))),
            disjunction(map(from_smtlib, sorted(before))),
        )
        for after, before in dict.fromkeys(changes)
        if after and after != before
    ]
    return design_targets(world, distribution, pairs)


class ExactMeasures:
    """This class completes a model's measures with what follows from the language and the world."""

    def __init__(
        self, items: Sequence[Item], corpus: pd.DataFrame, world: World, distribution: Distribution
    ) -> None:
        self._prefixes = [prefix for item in items for prefix in prefixes(item.words)[1:]]
        whole = prefix_meanings(corpus, {item.sentence for item in items})
        self._ungrammatical = [sentence for sentence, meaning in whole.items() if not meaning]
        self._probabilities = None
        if distribution.exact:
            situations, weights = distribution.situations, distribution.weights
            self._probabilities = MeaningProbabilities(world, situations, weights)
        self._known: dict[bytes, np.ndarray] = {}

    def _surprisals(self, trained_on: pd.DataFrame) -> np.ndarray:
        """Return −ln P(meaning after the word | meaning before it), or NaN in a large world."""
        if self._probabilities is None:
            return np.full(len(self._prefixes), np.nan)
        meanings = prefix_meanings(trained_on, {"", *self._prefixes})
        known = {prefix: self._probabilities.of(meaning) for prefix, meaning in meanings.items()}
        before, after = np.transpose([(known[shorter(p)], known[p]) for p in self._prefixes])
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.log(before / after)

    def complete(self, measures: pd.DataFrame, trained_on: pd.DataFrame) -> pd.DataFrame:
        """Add `exact_surprisal`, and take the language's measures from ungrammatical items."""
        if (key := trained_on.index.to_numpy().tobytes()) not in self._known:
            self._known[key] = self._surprisals(trained_on)
        measures = measures.copy()
        place = measures.columns.get_loc("semantic_entropy_reduction") + 1
        measures.insert(place, "exact_surprisal", self._known[key])
        measures.loc[measures["sentence"].isin(self._ungrammatical), [*LANGUAGE_MEASURES]] = np.nan
        return measures

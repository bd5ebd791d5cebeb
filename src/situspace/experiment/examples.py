"""This module encodes sentences and their targets as the arrays that the engines train on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from situspace.errors import SituspaceError, suggestion
from situspace.experiment.objectives.objective import Objective
from situspace.space.vectors import Space, comprehension_score


def vocabulary_of(sentences: Sequence[str]) -> list[str]:
    return sorted({word for sentence in sentences for word in sentence.split()})


def encode(sentences: Sequence[str], vocabulary: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return the sentences' tokens (sentences × words) and their lengths.

    The padding token is `len(vocabulary)`, the index after the last word's.
    """
    index = {word: position for position, word in enumerate(vocabulary)}
    if unknown := {word for sentence in sentences for word in sentence.split()} - index.keys():
        word = min(unknown)
        raise SituspaceError(f"the network has no word '{word}'{suggestion(word, vocabulary)}")
    if not all(sentence.split() for sentence in sentences):
        raise SituspaceError("a sentence is empty")
    coded = [[index[word] for word in sentence.split()] for sentence in sentences]
    lengths = np.array([len(words) for words in coded], np.int32)
    tokens = np.full((len(coded), lengths.max()), len(vocabulary), np.int32)
    tokens[np.arange(tokens.shape[1]) < lengths[:, None]] = [w for words in coded for w in words]
    return tokens, lengths


@dataclass(frozen=True)
class Examples:
    """This class holds encoded sentences with their targets and loss weights.

    The methods take the `sums` that an engine returns for `rows`. Its three columns are the loss,
    Σ a·z and Σ z, where a is the target and z is the output.
    """

    tokens: np.ndarray  # sentences × words
    lengths: np.ndarray
    meanings: np.ndarray  # each sentence's row of `targets`
    targets: np.ndarray  # distinct forms × outputs
    units: int  # the number of leading outputs that are truth conditions
    weights: np.ndarray  # the weight of each sentence in the loss
    padding: int  # the token that fills a row after the sentence ends
    every_word: bool = False  # whether each word has a target, or only the last

    @cached_property
    def prefixes(self) -> np.ndarray:
        """Return a number for the prefix that ends at each word, as sentences × words."""
        numbers, last = np.empty(self.tokens.shape, np.int64), np.zeros(len(self.tokens), np.int64)
        for place, words in enumerate(self.tokens.T):
            last = np.unique(last * (self.padding + 1) + words, return_inverse=True)[1]
            numbers[:, place] = last + place * len(self.tokens)
        return numbers

    @cached_property
    def _priors(self) -> np.ndarray:
        return self.targets[:, : self.units].mean(axis=1, dtype=float)

    def mean_loss(self, rows: np.ndarray, sums: np.ndarray) -> tuple[float, float]:
        """Return the rows' weighted mean loss per word with a target, and their total weight."""
        words = self.lengths[rows] if self.every_word else 1
        weight = float((self.weights[rows] * words).sum(dtype=float))
        return float(sums[:, 0].sum(dtype=float)) / weight, weight

    def scores(self, rows: np.ndarray, sums: np.ndarray) -> np.ndarray:
        """Return each row's comprehension score, computed from the engine's Σ a·z and Σ z."""
        posteriors = sums[:, 1] / np.maximum(sums[:, 2].astype(float), 1e-300)
        return comprehension_score(self._priors[self.meanings[rows]], posteriors)


def make_examples(
    sentences: pd.DataFrame,
    vocabulary: Sequence[str],
    space: Space,
    objective: Objective,
    every_word: bool = False,
) -> Examples:
    """Encode the sentences, and compute their targets and loss weights.

    The weights make an epoch's loss a frequency-weighted mean over the words that have a target.
    """
    exact, meanings = objective.targets(sentences, space)
    targets = exact.astype(np.float32)
    targets[targets < np.finfo(np.float32).tiny] = 0  # arithmetic on denormal numbers is slow
    tokens, lengths = encode(sentences["sentence"].tolist(), vocabulary)
    repeats = sentences["repeats"].to_numpy()
    frequency = frequencies(sentences).to_numpy()
    words = (frequency * (lengths if every_word else 1)).sum()
    weights = (frequency / repeats * (repeats.sum() / words)).astype(np.float32)
    return Examples(
        tokens,
        lengths,
        meanings.astype(np.int32),
        targets,
        space.units,
        weights,
        len(vocabulary),
        every_word,
    )


def frequencies(sentences: pd.DataFrame) -> pd.Series:
    return sentences.get("frequency", sentences["repeats"])  # format version 1 had only repeats

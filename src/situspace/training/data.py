"""Sentences as the engines take them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from situspace.space.vectors import Space, comprehension_score
from situspace.world.formulas import from_smtlib


def vocabulary_of(sentences: Sequence[str]) -> list[str]:
    return sorted({word for sentence in sentences for word in sentence.split()})


def encode(sentences: Sequence[str], vocabulary: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Tokens, padded with the index after the vocabulary's last, and lengths."""
    index = {word: position for position, word in enumerate(vocabulary)}
    coded = [[index[word] for word in sentence.split()] for sentence in sentences]
    lengths = np.array([len(words) for words in coded], np.int32)
    tokens = np.full((len(coded), lengths.max()), len(vocabulary), np.int32)
    tokens[np.arange(tokens.shape[1]) < lengths[:, None]] = [w for words in coded for w in words]
    return tokens, lengths


@dataclass(frozen=True)
class Examples:
    tokens: np.ndarray  # sentences × words
    lengths: np.ndarray
    meanings: np.ndarray  # each sentence's row of `targets`
    targets: np.ndarray  # distinct forms × outputs
    units: int  # the first outputs, which are the truth conditions

    @cached_property
    def _priors(self) -> np.ndarray:
        return self.targets[:, : self.units].mean(axis=1, dtype=float)

    def scores(self, rows: np.ndarray, sums: np.ndarray) -> np.ndarray:
        """Comprehension scores, from an engine's Σ a·z and Σ z."""
        posteriors = sums[:, 1] / np.maximum(sums[:, 2].astype(float), 1e-300)
        return comprehension_score(self._priors[self.meanings[rows]], posteriors)


def make_targets(
    sentences: pd.DataFrame, space: Space, entities: str | None
) -> tuple[np.ndarray, np.ndarray]:
    """The distinct targets, and each sentence's row of them. `entities` names their rule."""
    by_roles = sentences["entity_form"].fillna("") if entities == "roles" else [""] * len(sentences)
    rows, forms = pd.factorize(pd.Series(zip(sentences["formula"], by_roles, strict=True)))

    def target(form: str, entity_form: str) -> np.ndarray:
        halves = [space.vector(from_smtlib(form))]
        if entity_form:
            halves.append(space.vector(from_smtlib(entity_form)))
        elif entities:
            halves.append(space.entity_vector(from_smtlib(form)))
        return np.concatenate(halves)

    return np.array([target(*pair) for pair in forms]), rows


def make_examples(
    sentences: pd.DataFrame, vocabulary: Sequence[str], space: Space, entities: str | None
) -> Examples:
    exact, meanings = make_targets(sentences, space, entities)
    targets = exact.astype(np.float32)
    targets[targets < np.finfo(np.float32).tiny] = 0  # denormals are slow
    tokens, lengths = encode(sentences["sentence"].tolist(), vocabulary)
    return Examples(tokens, lengths, meanings.astype(np.int32), targets, space.units)

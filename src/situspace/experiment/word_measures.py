"""How surprising each word is, and what it lets one infer (Venhuizen, Crocker & Brouwer 2019).

For vectors, P(a | b) = Σ a·b / Σ b and H(v) is the entropy of v / Σ v, in nats.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Protocol

import numpy as np
import pandas as pd
from scipy.special import entr

from situspace.experiment.examples import frequencies
from situspace.experiment.items import Item
from situspace.space.vectors import Space, inference
from situspace.world.formulas import from_smtlib


class Reader(Protocol):
    def interpret(self, sentences: Sequence[str]) -> np.ndarray: ...

    def hidden_states(self, sentences: Sequence[str]) -> np.ndarray | None: ...

    @property
    def initial_state(self) -> float: ...


def prefixes(words: Sequence[str]) -> list[str]:
    """From the empty one to the whole."""
    return [" ".join(words[:end]) for end in range(len(words) + 1)]


def entropy(weights: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return entr(weights / weights.sum(axis=-1, keepdims=True)).sum(axis=-1)


def surprisals(vectors: np.ndarray) -> np.ndarray:
    """−ln P(v_t | v_t−1) for each row but the first. An unchanged vector is no surprise."""
    before, after = vectors[:-1], vectors[1:]
    with np.errstate(divide="ignore", invalid="ignore"):
        values = np.log(before.sum(axis=1) / (before * after).sum(axis=1))
    return np.where((before == after).all(axis=1) & before.any(axis=1), 0, values)


class Experience:
    """What the training sentences say about each prefix. This needs no network."""

    def __init__(self, sentences: pd.DataFrame, space: Space, wanted: set[str]) -> None:
        self._space = space
        self._completions: dict[str, list[tuple[float, str]]] = defaultdict(list)
        rows = zip(sentences["sentence"], frequencies(sentences), sentences["formula"], strict=True)
        for sentence, frequency, formula in rows:
            for prefix in wanted.intersection(prefixes(sentence.split())):
                self._completions[prefix].append((frequency, formula))
        self._known = {prefix: self._of(prefix) for prefix in wanted}

    def _of(self, prefix: str) -> tuple[float, float, np.ndarray]:
        """Its frequency, the entropy of its completions, and the disjunction of their meanings."""
        counts = np.array([frequency for frequency, _ in self._completions[prefix]], float)
        none = np.ones(self._space.units)
        for formula in dict.fromkeys(formula for _, formula in self._completions[prefix]):
            none = none * (1 - self._space.vector(from_smtlib(formula)))
        return counts.sum(), float(entropy(counts)) if len(counts) else np.nan, 1 - none

    def measures(self, words: Sequence[str]) -> dict[str, np.ndarray]:
        known = (self._known[prefix] for prefix in prefixes(words))
        counts, entropies, situations = map(np.array, zip(*known, strict=True))
        with np.errstate(divide="ignore", invalid="ignore"):
            return {
                "syntactic_surprisal": np.log(counts[:-1] / counts[1:]),
                "syntactic_entropy_reduction": entropies[:-1] - entropies[1:],
                "semantic_surprisal": surprisals(situations),
                "semantic_entropy_reduction": -np.diff(entropy(situations)),
            }


def measure_items(
    items: Sequence[Item], reader: Reader, space: Space, trained_on: pd.DataFrame
) -> pd.DataFrame:
    """A row for each item and word. Each prefix is read alone, so nothing can look ahead."""
    read = sorted({prefix for item in items for prefix in prefixes(item.words)[1:]})
    place = {prefix: index for index, prefix in enumerate(["", *read])}
    outputs = np.vstack([np.ones(space.units), reader.interpret(read)[:, : space.units]])
    hidden = reader.hidden_states(read)
    hidden = np.full((len(read), 1), np.nan) if hidden is None else hidden
    hidden = np.vstack([np.full(hidden.shape[1], reader.initial_state), hidden])
    with np.errstate(invalid="ignore"):
        directions = hidden / np.linalg.norm(hidden, axis=1, keepdims=True)
    experience, parts = Experience(trained_on, space, set(place)), []
    for item in items:
        rows = [place[prefix] for prefix in prefixes(item.words)]
        states, positions = outputs[rows], np.arange(1, len(rows))
        columns = {
            **{
                key: getattr(item, key)
                for key in ("row", "experiment", "item", "condition", "sentence")
            },
            "position": positions,
            "word": item.words,
            "critical": np.isin(positions, item.critical),
            **experience.measures(item.words),
            "online_surprisal": surprisals(states),
            "online_entropy_reduction": -np.diff(entropy(states)),
            "hidden_change": 1 - (directions[rows[1:]] * directions[rows[:-1]]).sum(axis=1),
            "online_entropy": entropy(states[1:]),
        }
        for name, formula in item.probes.items():
            columns[name] = inference(space.vector(from_smtlib(formula)), states[1:])
        parts.append(pd.DataFrame(columns | item.others))
    return pd.concat(parts, ignore_index=True)

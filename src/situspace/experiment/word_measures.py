"""These word-by-word measures follow Venhuizen, Crocker & Brouwer (2019).

They say how surprising each word is, and what can be inferred after it. For vectors,
P(a | b) = Σ a·b / Σ b, and H(v) is the entropy of v / Σ v, in nats.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import entr

from situspace.experiment.examples import frequencies
from situspace.experiment.interpreter import TOP_STATE, Interpreter
from situspace.experiment.items import Item
from situspace.language.prefixes import prefixes, shorter
from situspace.space.vectors import Space, inference
from situspace.world.formulas import FALSE, from_smtlib, to_smtlib

_DESIGN = ("row", "experiment", "item", "condition", "sentence")
_BLOCK = 8192  # Words are measured in blocks of this size, to bound the memory.


def entropy(weights: np.ndarray) -> np.ndarray:
    """Return the entropy, in nats, of the weights once they are normalised along the last axis."""
    with np.errstate(invalid="ignore"):
        return entr(weights / weights.sum(axis=-1, keepdims=True)).sum(axis=-1)


def surprisal(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Return −ln P(after | before) for each pair of rows, or 0 if the vector is unchanged."""
    with np.errstate(divide="ignore", invalid="ignore"):
        values = np.log(before.sum(axis=1) / (before * after).sum(axis=1))
    return np.where((before == after).all(axis=1) & before.any(axis=1), 0, values)


class PrefixStatistics:
    """This class collects the training sentences that complete each of the wanted prefixes.

    Syntactic and semantic measures follow from these completions, so they need no network.
    """

    def __init__(self, sentences: pd.DataFrame, space: Space, wanted: set[str]) -> None:
        self._space = space
        self._completions: dict[str, list[tuple[float, str]]] = defaultdict(list)
        rows = zip(sentences["sentence"], frequencies(sentences), sentences["formula"], strict=True)
        for sentence, frequency, formula in rows:
            for prefix in wanted.intersection(prefixes(sentence.split())):
                self._completions[prefix].append((frequency, formula))

    def of(self, prefix: str) -> tuple[float, float, np.ndarray]:
        """Return the completions' total frequency, entropy and disjunction of meanings."""
        counts = np.array([frequency for frequency, _ in self._completions[prefix]], float)
        all_false = np.ones(self._space.units)
        for formula in dict.fromkeys(formula for _, formula in self._completions[prefix]):
            all_false = all_false * (1 - self._space.vector(from_smtlib(formula)))
        return counts.sum(), float(entropy(counts)) if len(counts) else np.nan, 1 - all_false


def measure_items(
    items: Sequence[Item], interpreter: Interpreter, space: Space, trained_on: pd.DataFrame
) -> pd.DataFrame:
    """Return the measures and probe scores, with a row for each word of each item.

    The network reads each prefix as a separate input, so it cannot look ahead.
    """
    texts = pd.Series([prefix for item in items for prefix in prefixes(item.words)[1:]])
    item_of = np.repeat(np.arange(len(items)), [len(item.words) for item in items])
    design = pd.DataFrame({key: [getattr(item, key) for item in items] for key in _DESIGN})
    places = [(item, place) for item in items for place in range(1, len(item.words) + 1)]
    table = design.iloc[item_of].reset_index(drop=True)
    table["position"] = [place for _, place in places]
    table["word"] = [word for item in items for word in item.words]
    table["critical"] = [place in item.critical for item, place in places]
    statistics = PrefixStatistics(trained_on, space, {"", *texts})
    probes = pd.DataFrame([item.probes for item in items]).iloc[item_of].reset_index(drop=True)
    vector = cache(lambda formula: space.vector(from_smtlib(formula)))
    blocks = []
    # In sorted order, the words that share a prefix share the network's work too.
    for _, block in texts.sort_values().groupby(np.arange(len(texts)) // _BLOCK):
        measures, outputs = _measure_block(block.tolist(), interpreter, space, statistics)
        # An item that lacks a probe is given a contradiction, which has no score.
        for name, formulas in probes.loc[block.index].fillna(to_smtlib(FALSE)).items():
            measures[name] = inference(np.array(list(map(vector, formulas))), outputs)
        blocks.append(measures.set_index(block.index))
    others = pd.DataFrame([item.others for item in items]).iloc[item_of].reset_index(drop=True)
    return pd.concat([table, pd.concat(blocks).sort_index(), others], axis=1)


def _measure_block(
    texts: list[str], interpreter: Interpreter, space: Space, statistics: PrefixStatistics
) -> tuple[pd.DataFrame, np.ndarray]:
    """Return the measures at each prefix's last word, and the output for each prefix.

    A word's measures compare the prefix that ends in it with the prefix that is one word shorter.
    """
    earlier = list(map(shorter, texts))
    needed = pd.Index(sorted({"", *texts, *earlier}))
    before, after = needed.get_indexer(earlier), needed.get_indexer(texts)
    inputs = needed[1:].tolist()  # The empty prefix sorts first, and the network does not read it.
    outputs = np.vstack([np.ones(space.units), interpreter.interpret(inputs)[:, : space.units]])
    states = interpreter.hidden_states(inputs)

    def change(state: np.ndarray) -> np.ndarray:
        """Return 1 − the cosine between the state after each word and the state before it."""
        state = np.vstack([np.full(state.shape[1], interpreter.initial_state), state])
        directions = state / np.linalg.norm(state, axis=1, keepdims=True)
        return 1 - (directions[after] * directions[before]).sum(axis=1)

    counts, entropies, meanings = map(np.array, zip(*map(statistics.of, needed), strict=True))
    semantic_entropy, online_entropy = entropy(meanings), entropy(outputs)
    with np.errstate(divide="ignore", invalid="ignore"):
        measures = {
            "syntactic_surprisal": np.log(counts[before] / counts[after]),
            "syntactic_entropy_reduction": entropies[before] - entropies[after],
            "semantic_surprisal": surprisal(meanings[before], meanings[after]),
            "semantic_entropy_reduction": semantic_entropy[before] - semantic_entropy[after],
            "online_surprisal": surprisal(outputs[before], outputs[after]),
            "online_entropy_reduction": online_entropy[before] - online_entropy[after],
            "hidden_change": change(states.get(TOP_STATE, np.full((len(inputs), 1), np.nan))),
            "online_entropy": online_entropy[after],
        }
        for name, state in states.items():
            if column := interpreter.change_measure(name):
                measures[column] = change(state)
    return pd.DataFrame(measures), outputs[after]

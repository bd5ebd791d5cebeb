"""This module follows what a network believes after each word of a sentence.

The measures are those of Venhuizen, Crocker & Brouwer (2019).
"""

import logging
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
from torch import Tensor, nn

from situspace.api.patching import patch
from situspace.errors import SituspaceError, suggestion
from situspace.experiment.interpreter import TOP_STATE
from situspace.experiment.word_measures import entropy, surprisal
from situspace.language.prefixes import prefixes
from situspace.language.queries import Queries
from situspace.language.sentences import Language
from situspace.space.vectors import Space, belief, comprehension, inference
from situspace.training.checkpoint import Checkpoint, plain_torch

log = logging.getLogger(__name__)
TRACE_COLUMNS = ["word", "surprisal", "entropy", "described"]
_LANDMARKS = 6


def as_texts(texts: Sequence[str]) -> list[str]:
    """Return the texts as a list, taking a single string as one text."""
    return [texts] if isinstance(texts, str) else list(texts)


def most_changed(trace: pd.DataFrame, count: int) -> list[str]:
    """Return the `count` atoms or probes of a trace that change most from start to end."""
    beliefs = trace.iloc[:, len(TRACE_COLUMNS) :]
    return (beliefs.iloc[-1] - beliefs.iloc[0]).abs().nlargest(count).index.tolist()


def _state_name(names: list[str], layer: int | str) -> str:
    """Return the state that a name or a number stands for. A number counts the hidden layers."""
    if isinstance(layer, str):
        if layer not in names:
            raise SituspaceError(f"the network has no state '{layer}'{suggestion(layer, names)}")
        return layer
    layers = [name for name in names if name.endswith("_hidden")]
    layers = layers or [name for name in names if name != TOP_STATE] or names
    if layer not in range(-len(layers), len(layers)):
        raise SituspaceError(f"the network has no layer {layer}; its last is {len(layers) - 1}")
    return TOP_STATE if layer == -1 else layers[layer]


class Tracer:
    """A `Tracer` implements the methods that look inside a network, for `Run` and `TrainedModel`.

    The network reads each prefix by itself, so attention cannot look ahead.
    """

    def __init__(self, interpreter: Checkpoint, space: Space, language: Language) -> None:
        self._interpreter = interpreter
        self._space = space
        self._language = language
        self._queries = Queries(language)
        self._noted: set[str] = set()

    def _words(self, text: str) -> list[str]:
        """Return the text's words, with a note the first time that they are ungrammatical."""
        words = self._queries.words(text)
        if text not in self._noted and not self._queries.begins_sentence(text):
            self._noted.add(text)
            log.warning("Note: this is ungrammatical: %s", self._queries.why_ungrammatical(text))
        return words

    def _read(self, text: str) -> tuple[list[str], np.ndarray, np.ndarray | None]:
        """Return the words, the states and the vector of the text's meaning.

        The first state is the uniform one. The meaning is None unless the text is a whole sentence.
        """
        words = self._words(text)
        meaning = None
        with suppress(SituspaceError):
            meaning = self._space.vector(self._language.interpret(text)[1].formula)
        outputs = self._interpreter.interpret(prefixes(words)[1:])[:, : self._space.units]
        return words, np.vstack([np.ones(self._space.units), outputs]), meaning

    def _probes(self, texts: Sequence[str]) -> dict[str, np.ndarray]:
        return {text: self._space.vector(self._queries.form(text)) for text in as_texts(texts)}

    def trace(self, text: str, probes: Sequence[str] = ()) -> pd.DataFrame:
        """Return the measures at the start and after each word, as `Run.trace` describes them."""
        words, states, meaning = self._read(text)
        measures = {
            "word": ["", *words],
            "surprisal": [np.nan, *surprisal(states[:-1], states[1:])],
            "entropy": entropy(states),
            "described": np.nan if meaning is None else comprehension(meaning, states),
        }
        if vectors := self._probes(probes):
            shown = {name: inference(vector, states) for name, vector in vectors.items()}
        else:
            shown = {a: belief(self._space.vector(a), states) for a in self._language.world.atoms}
        return pd.DataFrame(
            measures | {f"({k})" if k in measures else k: v for k, v in shown.items()}
        )

    def path(self, text: str, probes: Sequence[str] = ()) -> pd.DataFrame:
        """Return the states and the probes in two dimensions, as `Run.path` describes them."""
        words, states, _ = self._read(text)
        landmarks = self._probes(probes) or {
            atom: self._space.vector(atom) for atom in most_changed(self.trace(text), _LANDMARKS)
        }
        points = np.vstack([states, *landmarks.values()])
        points /= np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-300)
        left, lengths, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
        plane = left[:, :2] * lengths[:2]
        x, y = (plane * np.where(plane[0] > 0, -1, 1)).T  # the start lies low and to the left
        kinds = ["start", *["word"] * len(words), *["probe"] * len(landmarks)]
        return pd.DataFrame({"label": ["", *words, *landmarks], "kind": kinds, "x": x, "y": y})

    def module(self) -> nn.Module:
        with plain_torch():  # building a network would advance the user's random generator
            return self._interpreter.network()

    def _split(self, sentences: Sequence[str]) -> list[list[str]]:
        if not (split := [self._words(text) for text in as_texts(sentences)]):
            raise SituspaceError("there are no sentences to read")
        return split

    def encode(self, sentences: Sequence[str]) -> tuple[Tensor, Tensor]:
        return self._interpreter.encode([" ".join(words) for words in self._split(sentences)])

    def patch(self, base: str, source: str) -> pd.DataFrame:
        return patch(self._interpreter, self._space.units, self._words(base), self._words(source))

    def hidden_states(self, sentences: Sequence[str], layer: int | str = -1) -> np.ndarray:
        """Return a layer's states as sentences × words × width, padded with NaN."""
        by_sentence = [prefixes(words)[1:] for words in self._split(sentences)]
        named = self._interpreter.hidden_states(
            [prefix for sentence in by_sentence for prefix in sentence]
        )
        if not named:
            raise SituspaceError(
                "this model's module shows no hidden states: give it a method "
                "`states(tokens, lengths)` that returns sentences × words × width"
            )
        states = named[_state_name(list(named), layer)]
        lengths = np.array([len(sentence) for sentence in by_sentence])
        padded = np.full((len(by_sentence), lengths.max(), states.shape[1]), np.nan)
        padded[np.arange(lengths.max()) < lengths[:, None]] = states
        return padded

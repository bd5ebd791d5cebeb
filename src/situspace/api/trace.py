"""This module follows what a network believes after each word of a sentence.

The measures are those of Venhuizen, Crocker & Brouwer (2019).
"""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
from torch import Tensor, nn

from situspace.api.patching import patch
from situspace.errors import SituspaceError, suggestion
from situspace.experiment.counterexamples import Counterexample, counterexamples
from situspace.experiment.evaluation import Evaluation
from situspace.experiment.interpreter import TOP_STATE
from situspace.experiment.situations import Situations
from situspace.experiment.word_measures import entropy, surprisal
from situspace.language.prefixes import prefixes
from situspace.language.queries import Queries
from situspace.language.sentences import Language
from situspace.space.vectors import Space, belief, comprehension, inference
from situspace.training.checkpoint import Checkpoint, plain_torch
from situspace.world.formulas import to_smtlib, to_text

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
    """A `Tracer` looks inside a network, for a `TrainedModel` and for the models of a `Run`."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        space: Space,
        language: Language,
        scoring: Callable[[], tuple[Situations, Evaluation]],
    ) -> None:
        self._scoring = scoring  # Only a search for a counterexample needs these.
        self._checkpoint = checkpoint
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
        outputs = self._checkpoint.interpret(prefixes(words)[1:])[:, : self._space.units]
        return words, np.vstack([np.ones(self._space.units), outputs]), meaning

    def _probes(self, texts: Sequence[str]) -> dict[str, np.ndarray]:
        return {text: self._space.vector(self._queries.form(text)) for text in as_texts(texts)}

    def trace(self, sentence: str, probes: Sequence[str] = ()) -> pd.DataFrame:
        """Follow what the network believes after each word of a sentence.

        The network reads each prefix by itself. Its state is its output for the truth conditions,
        and is uniform before the first word. By default only a sentence's last word is trained, so
        earlier states show what the network happens to do, and not learnt expectations.

        Args:
            sentence: A sentence or its beginning. One that is ungrammatical gets a note.
            probes: Formulas or sentences whose inference scores are followed from word to word.

        Returns:
            A table with a row for the start and for each `word`. `surprisal` is −ln P(state after
            the word | state before it), and `entropy` is the state's entropy in nats. `described`
            is the comprehension score of the whole sentence's meaning so far, or NaN if the text
            is not a whole sentence. Then each probe has a column of inference scores. Without
            probes, each atom has a column of probabilities instead.

        Raises:
            SituspaceError: A word is unknown, or a probe cannot be read.

        Example:
            >>> trace = model.trace("ann cooks", probes=["ann is indoors"])
            >>> list(trace.columns)
            ['word', 'surprisal', 'entropy', 'described', 'ann is indoors']
            >>> trace["word"].tolist()
            ['', 'ann', 'cooks']
        """
        words, states, meaning = self._read(sentence)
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

    def path(self, sentence: str, probes: Sequence[str] = ()) -> pd.DataFrame:
        """Project the network's state after each word onto a plane, for plotting.

        The states and the probes' vectors are scaled to length 1, and the plane is that of their
        first two principal components.

        Args:
            sentence: A sentence or its beginning. One that is ungrammatical gets a note.
            probes: Formulas or sentences to show as landmarks. By default, these are the six atoms
                whose probabilities change most.

        Returns:
            A table with a row for the start, for each word and for each probe. Its columns are
            `label`, `kind` and the coordinates `x` and `y`.

        Raises:
            SituspaceError: A word is unknown, or a probe cannot be read.

        Example:
            >>> path = model.path("ann cooks", probes=["ann sings"])
            >>> path["kind"].tolist()
            ['start', 'word', 'word', 'probe']
        """
        words, states, _ = self._read(sentence)
        landmarks = self._probes(probes)
        if not landmarks:
            atoms = most_changed(self.trace(sentence), _LANDMARKS)
            landmarks = {atom: self._space.vector(atom) for atom in atoms}
        points = np.vstack([states, *landmarks.values()])
        points /= np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-300)
        left, lengths, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
        plane = left[:, :2] * lengths[:2]
        x, y = (plane * np.where(plane[0] > 0, -1, 1)).T  # the start lies low and to the left
        kinds = ["start", *["word"] * len(words), *["probe"] * len(landmarks)]
        return pd.DataFrame({"label": ["", *words, *landmarks], "kind": kinds, "x": x, "y": y})

    def module(self) -> nn.Module:
        """Return a copy of the trained torch module, in evaluation mode.

        Call it with what `encode` returns. Each state passes through the submodule of its name in
        `hooks`, where an ordinary forward hook can read or replace it. A recurrent network calls
        the hook once for each word, and any other calls it once for all the words.

        Returns:
            The module. Changes to it do not reach this model.

        Example:
            >>> module, seen = model.module(), []
            >>> point = module.hooks["layer0_hidden"]
            >>> _ = point.register_forward_hook(lambda *call: seen.append(call[-1]))
            >>> outputs = module(*model.encode(["ann cooks"]))
            >>> [tuple(state.shape) for state in seen]
            [(1, 90), (1, 90)]
        """
        with plain_torch():  # building a network would advance the user's random generator
            return self._checkpoint.network()

    def _split(self, sentences: Sequence[str]) -> list[list[str]]:
        if not (split := [self._words(text) for text in as_texts(sentences)]):
            raise SituspaceError("there are no sentences to read")
        return split

    def encode(self, sentences: Sequence[str]) -> tuple[Tensor, Tensor]:
        """Return the inputs that `module` takes for some sentences.

        Args:
            sentences: Sentences or their beginnings. One that is ungrammatical gets a note.

        Returns:
            The padded `tokens`, as sentences × words, and the sentences' `lengths`.

        Raises:
            SituspaceError: The list is empty, or a word is unknown.

        Example:
            >>> model.encode(["ann cooks", "ann"])[1].tolist()
            [2, 1]
        """
        return self._checkpoint.encode([" ".join(words) for words in self._split(sentences)])

    def patch(self, base: str, source: str) -> pd.DataFrame:
        """Put each state of one sentence into the network's run on another, one state at a time.

        Args:
            base: The sentence that the network reads.
            source: A sentence with as many words, from whose run each state is taken.

        Returns:
            A table with a row for each named state (`site`) and `position`, counted from 1. With
            b, s and p for the truth-conditional outputs of the base, the source and the patched
            run, `recovered` is (p − b)·(s − b) / |s − b|². It is 0 if the patch changes nothing,
            and 1 if it gives the source's output. `shift` is |p − b|, and `difference` is |s − b|.

        Raises:
            SituspaceError: A word is unknown, the lengths differ, the two outputs are the same, or
                the network has no state for each word to patch.

        Example:
            >>> table = model.patch("ann cooks", "ann sings")
            >>> table[["site", "position", "recovered"]].round(3)
                        site  position  recovered
            0  layer0_hidden         1        0.0
            1  layer0_hidden         2        1.0
        """
        return patch(self._checkpoint, self._space.units, self._words(base), self._words(source))

    def counterexample(self, sentence: str) -> Counterexample:
        """Find a situation in which a reader misjudges a sentence, with as few facts as possible.

        Args:
            sentence: A whole sentence of the language. It need not be one that the study scores.

        Returns:
            A `Counterexample`, whose `facts` are None if no situation is misjudged. If it is
            `sampled`, that holds only of the situations that were searched.

        Raises:
            SituspaceError: The network is no reader, or the text is no sentence of the language.

        Example:
            The other `settings` are those in the docstring of `Study`.

            >>> networks = {"gru": {"readout": "situations"}}
            >>> study = situspace.open_study(**settings, networks=networks)
            >>> reader = study.train("gru_truth_split1_seed0")
            >>> reader.counterexample("ann cooks").misjudged > 0
            True
        """
        if not self._checkpoint.structure.reads_situations:
            raise SituspaceError(
                "this network has an output for each unit of its space, and cannot be asked about "
                "a situation: only one with `readout: situations` has counterexamples"
            )
        spelt, reading = self._language.interpret(sentence)
        if self._language.readings[spelt][1:]:
            log.warning(
                'Note: "%s" is ambiguous, and is read as %s', spelt, to_text(reading.formula)
            )
        asked = pd.DataFrame({"sentence": [spelt], "formula": [to_smtlib(reading.formula)]})
        situations, scored = self._scoring()
        return counterexamples(self._checkpoint, asked, situations, self._space, scored.formulas)[0]

    def hidden_states(self, sentences: Sequence[str], layer: int | str = -1) -> np.ndarray:
        """Return the hidden state of one of the network's layers after each word of some sentences.

        Args:
            sentences: Sentences or their beginnings. One that is ungrammatical gets a note.
            layer: A layer's number, from 0 for the lowest, or the name of a state, such as
                "layer0_memory". The default is the top layer.

        Returns:
            An array of the shape sentences × words × width, where width is the size of the layer.
            It holds NaN after the end of a sentence that is shorter than the longest.

        Raises:
            SituspaceError: The list is empty, a word or the layer is unknown, or the network is a
                user's module that does not show its states.

        Example:
            >>> model.hidden_states(["ann cooks", "bob is in the garden"]).shape
            (2, 5, 90)
        """
        by_sentence = [prefixes(words)[1:] for words in self._split(sentences)]
        named = self._checkpoint.hidden_states(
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

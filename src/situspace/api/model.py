"""This module lets a user score and inspect a network that was trained in memory."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
from torch import Tensor, nn

from situspace.api.trace import Tracer, as_texts
from situspace.errors import SituspaceError
from situspace.experiment.evaluation import Evaluation
from situspace.experiment.exact_measures import ExactMeasures
from situspace.experiment.items import Item
from situspace.experiment.word_measures import measure_items
from situspace.language.queries import Queries
from situspace.language.sentences import Language
from situspace.space.design import Distribution
from situspace.space.vectors import Space
from situspace.training.fit import Fitted
from situspace.training.trial import Trial


@dataclass(frozen=True)
class ModelContext:
    """A `ModelContext` holds the parts of a study that are needed to score and inspect a model."""

    language: Language
    space: Space
    sentences: pd.DataFrame
    competitors: pd.DataFrame
    items: list[Item]
    distribution: Callable[[], Distribution]  # samples the world only if it is called


class TrainedModel:
    """A `TrainedModel` is one network that `Study.train` has trained.

    Attributes:
        trial: The `Trial`, which holds every setting that decided this model.
        history: A table with a row for each `epoch` of training. It has the losses, the scores and
            the learning rate, and `best` marks the epoch whose weights the model keeps.

    Example:
        The other examples use this model. The docstring of `Study` shows how to make `study`.

        >>> model = study.train("gru_truth_split1_seed0")
        >>> model.history["epoch"].tolist()
        [1, 2, 3]
    """

    def __init__(self, trial: Trial, fitted: Fitted, context: ModelContext) -> None:
        self.trial = trial
        self.history = fitted.history
        self._checkpoint = fitted.checkpoint
        self._context = context
        self._queries = Queries(context.language)
        self._tracer = Tracer(fitted.checkpoint, context.space, context.language)

    @property
    def weights(self) -> dict[str, np.ndarray]:
        """Return a copy of the network's trained parameters.

        Returns:
            A dictionary from the name of each parameter to its array.

        Example:
            This network maps 90 hidden units to the 40 units of the space.

            >>> model.weights["output.weight"].shape
            (40, 90)
        """
        return {name: tensor.numpy().copy() for name, tensor in self._checkpoint.weights.items()}

    def interpret(self, sentences: Sequence[str]) -> np.ndarray:
        """Return the network's output after the last word of each sentence.

        Args:
            sentences: Strings of words from the language's vocabulary. They need not be
                grammatical.

        Returns:
            An array with a row for each sentence and a column for each unit of the space. If the
            network was taught entity vectors too, as many columns again follow for those.

        Raises:
            SituspaceError: A sentence has a word that the network does not know.

        Example:
            >>> model.interpret(["ann cooks", "cooks ann"]).shape
            (2, 40)
        """
        return self._checkpoint.interpret([self._spelt(text) for text in as_texts(sentences)])

    def _spelt(self, text: str) -> str:
        """Spell the text as the language does. Its words need not make a sentence."""
        words = self._context.language.spelling.split(text)
        if words != text.split():
            with suppress(SituspaceError):
                words = self._queries.words(text)
        return " ".join(words)

    def scores(self) -> pd.DataFrame:
        """Score the network on every sentence that the study evaluates.

        Returns:
            A table with a row for each sentence. These are the rows that the workflow writes to
            scores.parquet for this model, and `Run.scores` describes their columns.

        Example:
            >>> model.scores().groupby(["group", "phase"])["mcc"].count()
            group    phase
            pairing  test     26
                     train    26
            synonym  test     13
                     train    13
            Name: mcc, dtype: int64
        """
        context = self._context
        split = self.trial.key.split
        evaluation = Evaluation(context.sentences, context.competitors, context.space, split)
        unused = self.trial.unused(context.sentences)
        return self._labelled(evaluation.score(self._checkpoint, unused))

    def measures(self) -> pd.DataFrame:
        r"""Measure surprisal and entropy at each word of the study's experimental items.

        Returns:
            A table with a row for each word of each item. These are the rows that the workflow
            writes to measures.parquet for this model, and `Run.measures` describes their columns.

        Raises:
            SituspaceError: The study has no `items`.

        Example:
            The setting `items` names a CSV file, in which asterisks mark the critical word. The
            other `settings` are those in the docstring of `Study`.

            >>> import pathlib, tempfile
            >>> with tempfile.TemporaryDirectory() as folder:
            ...     items = pathlib.Path(folder, "items.csv")
            ...     _ = items.write_text("item,condition,sentence\n1,usual,ann *cooks*\n")
            ...     experiment = situspace.open_study(**settings, items=str(items))
            ...     measures = experiment.train("gru_truth_split1_seed0").measures()
            >>> measures[["condition", "position", "word", "critical"]]
              condition  position   word  critical
            0     usual         1    ann     False
            1     usual         2  cooks      True
        """
        context = self._context
        if not context.items:
            raise SituspaceError("the study has no `items` to measure")
        trained_on = self.trial.trained_on(context.sentences)
        measures = measure_items(context.items, self._checkpoint, context.space, trained_on)
        world = context.language.world
        exact = ExactMeasures(context.items, context.sentences, world, context.distribution())
        return self._labelled(exact.complete(measures, trained_on))

    def trace(self, text: str, probes: Sequence[str] = ()) -> pd.DataFrame:
        """Follow what the network believes after each word of a sentence.

        The network reads each prefix by itself. Its state is its output for the truth conditions,
        and is uniform before the first word. By default only a sentence's last word is trained, so
        earlier states show what the network happens to do, and not learnt expectations.

        Args:
            text: A sentence or its beginning. One that is ungrammatical gets a note.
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
        return self._tracer.trace(text, probes)

    def path(self, text: str, probes: Sequence[str] = ()) -> pd.DataFrame:
        """Project the network's state after each word onto a plane, for plotting.

        The states and the probes' vectors are scaled to length 1, and the plane is that of their
        first two principal components.

        Args:
            text: A sentence or its beginning. One that is ungrammatical gets a note.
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
        return self._tracer.path(text, probes)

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
        return self._tracer.hidden_states(sentences, layer)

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
        return self._tracer.module()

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
        return self._tracer.encode(sentences)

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
        return self._tracer.patch(base, source)

    def _labelled(self, rows: pd.DataFrame) -> pd.DataFrame:
        return self.trial.labelled(rows).assign(space=self.trial.space_index)

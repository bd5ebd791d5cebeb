"""This module lets a user score and inspect a network that was trained in memory."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from situspace.api.materials import Materials
from situspace.api.trace import Tracer, as_texts
from situspace.errors import SituspaceError
from situspace.experiment.evaluation import Evaluation
from situspace.experiment.exact_measures import ExactMeasures
from situspace.experiment.situations import Situations
from situspace.experiment.word_measures import measure_items
from situspace.space.vectors import Space
from situspace.training.fit import Fitted
from situspace.training.trial import Trial


class TrainedModel(Tracer):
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

    def __init__(self, trial: Trial, fitted: Fitted, materials: Materials) -> None:
        space = Space(materials.vectors(trial.space_index))
        language = materials.identities.language

        def scoring() -> tuple[Situations, Evaluation]:
            evaluation = Evaluation(*materials.evaluated, space, trial.key.split)
            return Situations(language.world, materials.distribution), evaluation

        super().__init__(fitted.checkpoint, space, language, scoring)
        self.trial = trial
        self.history = fitted.history
        self._materials = materials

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
        words = self._language.spelling.split(text)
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
        sentences, competitors = self._materials.evaluated
        evaluation = Evaluation(sentences, competitors, self._space, self.trial.key.split)
        unused, situations = self.trial.unused(sentences), self._materials.situations(self.trial)
        return self._labelled(evaluation.score(self._checkpoint, unused, situations))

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
        if not (items := self._materials.study.items):
            raise SituspaceError("the study has no `items` to measure")
        sentences = self._materials.evaluated[0]
        trained_on = self.trial.trained_on(sentences)
        measures = measure_items(items, self._checkpoint, self._space, trained_on)
        exact = ExactMeasures(items, sentences, self._language.world, self._materials.distribution)
        return self._labelled(exact.complete(measures, trained_on))

    def _labelled(self, rows: pd.DataFrame) -> pd.DataFrame:
        return self.trial.labelled(rows).assign(space=self.trial.space_index)

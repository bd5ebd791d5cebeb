"""A trained network."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from situspace.api.trace import Tracer, as_texts
from situspace.errors import SituspaceError
from situspace.experiment.evaluation import Evaluation
from situspace.experiment.items import Item
from situspace.experiment.word_measures import measure_items
from situspace.language.queries import Queries
from situspace.language.sentences import Language
from situspace.space.vectors import Space
from situspace.training.fit import Fitted
from situspace.training.trial import Trial


@dataclass(frozen=True)
class ModelContext:
    language: Language
    space: Space
    sentences: pd.DataFrame
    competitors: pd.DataFrame
    items: list[Item]


class TrainedModel:
    """Made by a study's `train`. `trace`, `path` and `hidden_states` are as a run's."""

    def __init__(self, trial: Trial, fitted: Fitted, surroundings: ModelContext) -> None:
        self.trial, self.history = trial, fitted.history
        self._checkpoint, self._around = fitted.checkpoint, surroundings
        self._queries = Queries(surroundings.language)
        tracer = Tracer(fitted.checkpoint, surroundings.space, surroundings.language)
        self.trace, self.path, self.hidden_states = tracer.trace, tracer.path, tracer.hidden_states

    @property
    def weights(self) -> dict[str, np.ndarray]:
        return {name: tensor.numpy().copy() for name, tensor in self._checkpoint.weights.items()}

    def interpret(self, sentences: Sequence[str]) -> np.ndarray:
        """The outputs, as sentences × outputs."""
        return self._checkpoint.interpret([self._spelt(text) for text in as_texts(sentences)])

    def _spelt(self, text: str) -> str:
        """Spell the text as the language does. Its words need not make a sentence."""
        words = self._around.language.spelling.split(text)
        if words != text.split():
            with suppress(SituspaceError):
                words = self._queries.prefix(text)
        return " ".join(words)

    def scores(self) -> pd.DataFrame:
        """This model's rows of scores.parquet."""
        around, trial = self._around, self.trial
        evaluation = Evaluation(around.sentences, around.competitors, around.space)
        return self._labelled(
            evaluation.score(self._checkpoint, trial.key.split, trial.unused(around.sentences))
        )

    def measures(self) -> pd.DataFrame:
        """This model's rows of measures.parquet."""
        around = self._around
        if not around.items:
            raise SituspaceError("the study has no `items` to measure")
        trained_on = self.trial.trained_on(around.sentences)
        return self._labelled(
            measure_items(around.items, self._checkpoint, around.space, trained_on)
        )

    def _labelled(self, rows: pd.DataFrame) -> pd.DataFrame:
        return self.trial.labelled(rows).assign(space=self.trial.space_index)

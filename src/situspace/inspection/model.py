"""A trained network."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from situspace.experiment.evaluation import Evaluation
from situspace.training.checkpoint import Checkpoint
from situspace.training.trial import Trial


class TrainedModel:
    """Made by a study's `train`."""

    def __init__(
        self, trial: Trial, checkpoint: Checkpoint, history: pd.DataFrame, evaluation: Evaluation
    ) -> None:
        self.trial, self.history = trial, history
        self._checkpoint, self._evaluation = checkpoint, evaluation

    @property
    def weights(self) -> dict[str, np.ndarray]:
        return {name: tensor.numpy().copy() for name, tensor in self._checkpoint.weights.items()}

    def interpret(self, sentences: Sequence[str]) -> np.ndarray:
        """The outputs, as sentences × outputs."""
        return self._checkpoint.interpret([sentences] if isinstance(sentences, str) else sentences)

    def scores(self) -> pd.DataFrame:
        """This model's rows of scores.parquet."""
        outputs = self.interpret(self._evaluation.sentences)
        scores = self._evaluation.score(outputs, self.trial.key.split)
        return self.trial.labelled(scores).assign(space=self.trial.space_index)

"""The models of a batch share their training data, which takes as long to prepare as two epochs."""

from functools import lru_cache
from pathlib import Path

import pandas as pd

from situspace.experiment.examples import Examples
from situspace.io.files import read_table
from situspace.space.vectors import Space
from situspace.training.data_checksum import DataChecksum
from situspace.training.fit import training_examples
from situspace.training.trial import Trial


class TrainingData:
    """This holds a corpus and a space, and the examples that were last asked for."""

    def __init__(self, corpus: Path, space: Path) -> None:
        self.corpus: pd.DataFrame = read_table(corpus)
        self._vectors = read_table(space)
        self.space = Space(self._vectors)
        self._checksums = DataChecksum(self.corpus)
        self._examples = lru_cache(maxsize=1)(self._make_examples)

    def checksum(self, trial: Trial) -> str:
        return self._checksums.checksum(trial, self._vectors)

    def examples(self, trial: Trial) -> Examples:
        return self._examples(trial.objective, trial.regime.targets_at)

    def _make_examples(self, objective: str, targets_at: str) -> Examples:
        return training_examples(self.corpus, self.space, objective, targets_at)

"""A data checksum records which sentences and vectors a model was really trained on.

Equal settings can give different vectors on another machine, and different sentences after a bug is
fixed. The checksum ensures that a model is scored only with the data that it was trained on.
"""

import hashlib

import pandas as pd

from situspace.errors import SituspaceError
from situspace.experiment.examples import frequencies
from situspace.experiment.objectives import OBJECTIVES
from situspace.io.digests import digest
from situspace.training.trial import Trial


class DataChecksum:
    """This class computes the trials' checksums for one corpus, and digests each column once."""

    def __init__(self, corpus: pd.DataFrame) -> None:
        self._corpus = corpus
        self._columns: dict[str, str] = {}
        self._weighted = (frequencies(corpus) != corpus["repeats"]).any()

    def _column(self, name: str) -> str:
        if name not in self._columns:
            self._columns[name] = digest(self._corpus[name].astype(object).fillna("").tolist())
        return self._columns[name]

    def checksum(self, trial: Trial, vectors: pd.DataFrame) -> str:
        """Return a digest of the vectors and of the corpus columns that the trial trains on."""
        columns = ["sentence", "consistent", "repeats"]
        if trial.key.split:
            columns.append(f"held_out_{trial.key.split}")
        columns += OBJECTIVES[trial.objective].columns
        if "readings" in self._corpus:
            columns.append("readings")
        if self._weighted:
            columns.append("frequency")
        values = hashlib.sha256(vectors.to_numpy("<f8").tobytes()).hexdigest()
        return digest([self._column(name) for name in columns], list(vectors), values)

    def require(self, trial: Trial, vectors: pd.DataFrame, checksum: str, remedy: str) -> None:
        """Raise an error that suggests `remedy` if the data do not have the stored checksum."""
        if checksum != self.checksum(trial, vectors):
            raise SituspaceError(
                f"{trial} was trained on other sentences or vectors than its settings give here; "
                f"{remedy} to train it again"
            )

"""Checksums of what a model was really trained on.

Equal settings can give other vectors on another machine, and other sentences once a fault is
mended. A model is only ever scored with the material that it was trained on.
"""

import hashlib

import pandas as pd

from situspace.errors import SituspaceError
from situspace.experiment.examples import frequencies
from situspace.experiment.objectives import OBJECTIVES
from situspace.io.digests import digest
from situspace.training.trial import Trial


class DataChecksum:
    def __init__(self, corpus: pd.DataFrame) -> None:
        self._corpus = corpus
        self._columns: dict[str, str] = {}
        self._weighted = (frequencies(corpus) != corpus["repeats"]).any()

    def _column(self, name: str) -> str:
        if name not in self._columns:
            self._columns[name] = digest(self._corpus[name].astype(object).fillna("").tolist())
        return self._columns[name]

    def checksum(self, trial: Trial, vectors: pd.DataFrame) -> str:
        columns = ["sentence", "consistent", "repeats"]
        columns += [f"held_out_{trial.key.split}"] if trial.key.split else []
        columns += OBJECTIVES[trial.objective].columns
        columns += ["frequency"] if self._weighted else []
        values = hashlib.sha256(vectors.to_numpy("<f8").tobytes()).hexdigest()
        return digest([self._column(name) for name in columns], list(vectors), values)

    def require(self, trial: Trial, vectors: pd.DataFrame, checksum: str, remedy: str) -> None:
        if checksum != self.checksum(trial, vectors):
            raise SituspaceError(
                f"{trial} was trained on other sentences or vectors than its settings give here; "
                f"{remedy} to train it again"
            )

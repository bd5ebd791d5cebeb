"""A trial: all that decides one trained model, and nothing else. Importing this needs no torch."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict

from situspace.experiment.objectives import OBJECTIVES
from situspace.experiment.splits import Partition, partition
from situspace.io.digests import derive_seed, digest
from situspace.io.documents import parse_scalar
from situspace.networks.spec import Structure
from situspace.training.config import TrainingConfig


class ModelKey(NamedTuple):
    """A model's place in a study. The objective `entities` stands for `entity_targets`' rule."""

    architecture: str
    objective: str
    split: int
    seed: int

    def __str__(self) -> str:
        return f"{self.architecture}_{self.objective}_split{self.split}_seed{self.seed}"

    @classmethod
    def parse(cls, name: str) -> "ModelKey":
        architecture, objective, split, seed = name.rsplit("_", 3)
        return cls(architecture, objective, int(split[5:]), int(seed[4:]))


MODEL_KEYS = list(ModelKey._fields)
# The objective that the paper, and a table of format version 1, mean by a value of `entities`.
PAPER_CONDITIONS = {False: "truth", True: "entities"}


def with_objective(table: pd.DataFrame) -> pd.DataFrame:
    """Add the column `objective` to a table that only says whether a model has `entities`."""
    if "entities" in table and "objective" not in table:
        table["objective"] = table["entities"].map(PAPER_CONDITIONS)
    return table


class Trial(BaseModel):
    """One network, objective, split, space and seed."""

    model_config = ConfigDict(frozen=True)

    key: ModelKey
    structure: Structure
    regime: TrainingConfig
    objective: str
    study_seed: int
    task: str  # the identity of the sentences, their meanings, and what the split holds out
    space: str  # the identity of the vectors
    space_index: int
    versions: dict[str, int]
    module_files: list[str] | None = []  # digests of a user's code and of the files that it uses

    def __str__(self) -> str:
        return str(self.key)

    def describe(self) -> dict[str, Any]:
        """What the identity is a digest of. Names and labels are no part of it."""
        structure, regime = self.structure, self.regime
        compiled = regime.engine != "torch" and regime.device == "cpu" and not structure.module
        network = structure.model_dump(exclude_defaults=True)
        if structure.module:
            network |= {"options": parse_scalar(structure.options)}
            network |= {"module_files": self.module_files}
        return {
            **network,
            **regime.model_dump(exclude_defaults=True),
            "engine": "compiled" if compiled else "torch",
            "seed": self.study_seed,
            "split": self.key.split,
            "number": self.key.seed,
            **self.model_dump(include={"objective", "task", "space", "versions"}),
        }

    @property
    def identity(self) -> str:
        return digest(self.describe())

    @property
    def lineage(self) -> str:
        """Shared by trials that differ only in how long they train, or in the rates they try."""
        return digest(self.describe() | {"epochs": None, "peak_rate": None})

    def network_seed(self, structure: Structure) -> int:
        """Variants of a network that differ only in their training start from the same weights."""
        shape = structure.model_dump(exclude_defaults=True, exclude={"dropout", "module", "causal"})
        cell = [self.objective != "truth", self.key.split, self.key.seed]
        return derive_seed(self.study_seed, "model", shape, cell)

    def partition(self, sentences: pd.DataFrame) -> Partition:
        seed = derive_seed(self.study_seed, "share", self.key.split, self.key.seed)
        regime = self.regime
        return partition(sentences, self.key.split, regime.validation_share, seed, regime.fraction)

    def unused(self, corpus: pd.DataFrame) -> set[str]:
        """The sentences that `fraction` leaves out of training."""
        if self.regime.fraction == 1:
            return set()
        sentences = corpus[corpus["consistent"]]
        return set(sentences["sentence"].iloc[self.partition(sentences).unused])

    def trained_on(self, corpus: pd.DataFrame) -> pd.DataFrame:
        sentences = corpus[corpus["consistent"]]
        return sentences.iloc[np.unique(self.partition(sentences).training)]

    def labelled(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The rows, after the columns that name this model."""
        names = self.key._asdict() | {"entities": OBJECTIVES[self.objective].entities}
        first = ["architecture", "entities", "objective", "split", "seed"]
        return rows.assign(**names)[[*first, *rows.columns]]

"""A trial holds everything that determines one trained model. This module does not import torch."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict

from situspace.experiment.objectives import OBJECTIVES
from situspace.experiment.splits import Partition, partition
from situspace.io.digests import derive_seed, digest
from situspace.io.documents import parse_scalar
from situspace.networks.spec import EMBEDDING_KEYS, RETRIEVAL_KEYS, Structure
from situspace.training.config import TrainingConfig


class ModelKey(NamedTuple):
    """A key identifies a model within a study.

    The objective `entities` stands for whichever rule the setting `entity_targets` names.
    """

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

    def labelled(self, rows: pd.DataFrame, entities: bool) -> pd.DataFrame:
        """Return the rows with leading columns that identify this model."""
        first = ["architecture", "entities", "objective", "split", "seed"]
        return rows.assign(**self._asdict(), entities=entities)[[*first, *rows.columns]]


MODEL_KEYS = list(ModelKey._fields)
# The paper and tables of format version 1 have a flag `entities`. This maps it to an objective.
PAPER_CONDITIONS = {False: "truth", True: "entities"}


def with_objective(table: pd.DataFrame) -> pd.DataFrame:
    """Add the column `objective` to a table that only says whether a model has `entities`."""
    if "entities" in table and "objective" not in table:
        table["objective"] = table["entities"].map(PAPER_CONDITIONS)
    return table


class Trial(BaseModel):
    """A trial describes one model to train: a network, an objective, a split, a space and a seed.

    It holds everything that determines the trained model and nothing else. Trials are immutable,
    and `str(trial)` is the model's name.

    Attributes:
        key: The model's architecture, objective, split and seed, as the study names them.
        structure: The network's family, width and other architectural settings.
        regime: The training settings, such as the epochs, the loss and the learning rates.
        objective: The name of the objective that gives the targets. Where the key says
            `entities`, this is the rule that composes the entity vectors, such as `roles`.
        study_seed: The study's seed, from which the model's random streams are derived.
        task: The identity of the sentences, their meanings and what the split holds out.
        space: The identity of the vectors.
        space_index: The number of the model's space among the study's spaces, from 0.
        versions: The version of each component that the trained model depends on.
        module_files: The digests of a user's module and of the files that it uses, or the digest
            of a file of outputs or of word vectors.
        situations: The identity of the world's situations, if the network reads them.

    Example:
        >>> import situspace
        >>> trial = situspace.open_study(world="template", architectures="gru").trials[0]
        >>> str(trial)
        'gru_truth_split1_seed0'
        >>> trial.structure.family, trial.key.split
        ('gru', 1)
    """

    model_config = ConfigDict(frozen=True)

    key: ModelKey
    structure: Structure
    regime: TrainingConfig
    objective: str
    study_seed: int
    task: str
    space: str
    space_index: int
    versions: dict[str, int]
    module_files: list[str] | None = []
    situations: str | None = None

    def __str__(self) -> str:
        return str(self.key)

    @property
    def engine(self) -> str:
        """Return the engine that the settings call for, `compiled` or `torch`."""
        regime = self.regime
        compiled = regime.engine != "torch" and regime.device == "cpu"
        return "compiled" if compiled and self.structure.has_compiled_step else "torch"

    def describe(self) -> dict[str, Any]:
        """Return the values that the identity is a digest of. They include no names or labels."""
        structure, regime = self.structure, self.regime
        # A pretrained model is known by its revision, and a file by its digest.
        paths = {"model", "outputs", "word_vectors"}
        network = structure.model_dump(exclude_defaults=True, exclude=paths)
        if structure.word_vector_file:
            network |= {"word_vectors": self.module_files}
        if structure.module:
            network |= {"options": parse_scalar(structure.options)}
            network |= {"module_files": self.module_files}
        training = regime.model_dump(exclude_defaults=True) | {"engine": self.engine}
        inputs = {"objective", "task", "space", "situations", "versions"}
        return {
            **network,
            **({"outputs": self.module_files} if structure.outputs else training),
            "seed": self.study_seed,
            "split": self.key.split,
            "number": self.key.seed,
            **self.model_dump(include=inputs, exclude_none=True),
        }

    @property
    def identity(self) -> str:
        """Return a digest that changes with anything that determines the trained model."""
        return digest(self.describe())

    @property
    def lineage(self) -> str:
        """Return a digest shared by trials that differ only in their epochs or peak rates."""
        return digest(self.describe() | {"epochs": None, "peak_rate": None})

    def network_seed(self, structure: Structure) -> int:
        """Return the seed for the initial weights, the shuffling and dropout.

        Variants of a network that differ only in their training start from the same weights.
        """
        ignored = {"dropout", "module", "causal", "model", "preprocessing", *EMBEDDING_KEYS}
        shape = structure.model_dump(exclude_defaults=True, exclude=ignored | RETRIEVAL_KEYS)
        condition = [self.objective != "truth", self.key.split, self.key.seed]
        return derive_seed(self.study_seed, "model", shape, condition)

    def partition(self, sentences: pd.DataFrame) -> Partition:
        """Divide the consistent sentences into this trial's training, validation and test sets."""
        seed = derive_seed(self.study_seed, "share", self.key.split, self.key.seed)
        regime = self.regime
        return partition(sentences, self.key.split, regime.validation_share, seed, regime.fraction)

    def unused(self, corpus: pd.DataFrame) -> dict[str, str]:
        """Return the phase of each sentence that is neither held out nor trained on."""
        if self.regime.fraction == 1 and not self.regime.validation_share:
            return {}
        sentences = corpus[corpus["consistent"]]
        parts, texts = self.partition(sentences), sentences["sentence"]
        unused = dict.fromkeys(texts.iloc[parts.unused], "unused")
        return unused | dict.fromkeys(texts.iloc[parts.share], "validation")

    def trained_on(self, corpus: pd.DataFrame) -> pd.DataFrame:
        """Return the rows of the corpus that the model is trained on, each of them once."""
        sentences = corpus[corpus["consistent"]]
        return sentences.iloc[np.unique(self.partition(sentences).training)]

    def labelled(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Return the rows with leading columns that identify this model."""
        return self.key.labelled(rows, OBJECTIVES[self.objective].entities)

"""Described, competing and advantage scores of the evaluated sentences."""

import numpy as np
import pandas as pd

from situspace.space.vectors import Space, comprehension
from situspace.world.formulas import from_smtlib


class Evaluation:
    def __init__(self, sentences: pd.DataFrame, competitors: pd.DataFrame, space: Space) -> None:
        self.table = sentences[sentences["group"].notna()].reset_index(drop=True)
        self.sentences: list[str] = self.table["sentence"].tolist()
        self.targets = np.array([space.vector(from_smtlib(f)) for f in self.table["formula"]])
        self._rivals = np.array([space.vector(atom) for atom in competitors["competitor"]])
        self._rival_of = pd.Index(self.sentences).get_indexer(competitors["sentence"])

    def score(self, outputs: np.ndarray, split: int) -> pd.DataFrame:
        """`outputs` has a row for each sentence. Entity outputs are ignored."""
        states = outputs[:, : self.targets.shape[1]]
        described = comprehension(self.targets, states)
        each = comprehension(self._rivals, states[self._rival_of])
        competing = np.bincount(self._rival_of, each) / np.bincount(self._rival_of)
        return pd.DataFrame(
            {
                "group": self.table["group"],
                "phase": np.where(self.table[f"held_out_{split}"].notna(), "test", "train"),
                "sentence": self.sentences,
                "modifiers": self.table["modifiers"],
                "described": described,
                "competing": competing,
                "advantage": described - competing,
            }
        )

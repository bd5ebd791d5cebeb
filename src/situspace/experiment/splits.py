"""Which sentences a model trains on, which choose its epoch, and which are held out."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Partition:
    """Row numbers of the consistent sentences, by their use."""

    training: np.ndarray  # with repeats
    held_out: dict[str, np.ndarray]  # by group
    share: np.ndarray  # taken out of training to choose the epoch; often empty


def partition(sentences: pd.DataFrame, split: int, share: float, seed: int) -> Partition:
    groups = sentences[f"held_out_{split}"]
    seen = np.flatnonzero(groups.isna())
    count = max(round(share * len(seen)), 1) if share else 0
    aside = np.sort(np.random.default_rng(seed).choice(seen, min(count, len(seen)), replace=False))
    seen = np.setdiff1d(seen, aside)
    return Partition(
        np.repeat(seen, sentences["repeats"].to_numpy()[seen]),
        {group: np.flatnonzero(groups == group) for group in sorted(groups.dropna().unique())},
        aside,
    )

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
    unused: np.ndarray  # beyond the fraction to train on


def partition(
    sentences: pd.DataFrame, split: int, share: float, seed: int, fraction: float = 1
) -> Partition:
    """With one seed, a smaller fraction is a part of a larger one."""
    groups = held_out(sentences, split)
    offered = np.flatnonzero(groups.isna())
    order = np.random.default_rng([seed, 1]).permutation(offered)
    unused = np.sort(order[max(round(fraction * len(offered)), 1 + bool(share)) :])
    seen = np.setdiff1d(offered, unused)
    count = max(round(share * len(seen)), 1) if share else 0
    aside = np.sort(np.random.default_rng(seed).choice(seen, min(count, len(seen)), replace=False))
    seen = np.setdiff1d(seen, aside)
    return Partition(
        np.repeat(seen, sentences["repeats"].to_numpy()[seen]),
        {group: np.flatnonzero(groups == group) for group in sorted(groups.dropna().unique())},
        aside,
        unused,
    )


def held_out(sentences: pd.DataFrame, split: int) -> pd.Series:
    """The group in which each sentence is held out, if it is. Split 0 holds out none."""
    return sentences[f"held_out_{split}"] if split else pd.Series(None, sentences.index, object)

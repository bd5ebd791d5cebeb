"""This module divides the sentences into training, validation and held-out sets."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Partition:
    """A partition lists the row numbers of the consistent sentences, according to their use."""

    training: np.ndarray  # A row occurs once for each of its sentence's repeats.
    held_out: dict[str, np.ndarray]  # the rows of each test group
    share: np.ndarray  # the validation set, which chooses the best epoch and is often empty
    unused: np.ndarray  # the rows that `fraction` leaves out of training


def partition(
    sentences: pd.DataFrame, split: int, share: float, seed: int, fraction: float = 1
) -> Partition:
    """Divide the sentences for one split.

    Of the sentences that are not held out, only `fraction` are used, and `share` of those are set
    aside for validation. With the same seed, a smaller fraction is a subset of a larger one.
    """
    groups = held_out(sentences, split)
    available = np.flatnonzero(groups.isna())
    order = np.random.default_rng([seed, 1]).permutation(available)
    unused = np.sort(order[max(round(fraction * len(available)), 1 + bool(share)) :])
    seen = np.setdiff1d(available, unused)
    count = max(round(share * len(seen)), 1) if share else 0
    validation = np.sort(
        np.random.default_rng(seed).choice(seen, min(count, len(seen)), replace=False)
    )
    seen = np.setdiff1d(seen, validation)
    return Partition(
        np.repeat(seen, sentences["repeats"].to_numpy()[seen]),
        {group: np.flatnonzero(groups == group) for group in sorted(groups.dropna().unique())},
        validation,
        unused,
    )


def held_out(sentences: pd.DataFrame, split: int) -> pd.Series:
    """Return each sentence's group if the split holds it out. Split 0 holds out nothing."""
    return sentences[f"held_out_{split}"] if split else pd.Series(None, sentences.index, object)


def scored_groups(sentences: pd.DataFrame, split: int) -> pd.Series:
    """Return the group in which each sentence is scored. Only drawn splits differ in this."""
    return sentences.get(f"group_{split}", sentences["group"])

"""This module checks whether a network has learnt its training sentences."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from situspace.experiment.examples import frequencies
from situspace.experiment.splits import held_out
from situspace.space.vectors import Space, comprehension
from situspace.training.trial import MODEL_KEYS, ModelKey
from situspace.world.formulas import from_smtlib

LEARNT = 0.8  # A model has learnt if it reaches this share of the targets' own score.
# Rectified outputs stay a little above 0 in many units, so Brouwer et al. (2021) report only 0.65.
LEARNT_RECTIFIED = 0.5
STILL_RISING = 0.01  # the gain in training score between the last two tenths of the epochs


def perfect_training_score(corpus: pd.DataFrame, space: Space, split: int) -> float:
    """Return the mean comprehension score of a split's training targets, weighted by frequency.

    In a fuzzy space it lies well below 1, and a network that has learnt everything gets no more.
    """
    sentences = corpus[corpus["consistent"] & held_out(corpus, split).isna()]
    weights = frequencies(sentences).groupby(sentences["formula"]).sum()
    targets = np.array([space.vector(from_smtlib(formula)) for formula in weights.index])
    return float(np.average(comprehension(targets, targets), weights=weights))


def learning_warnings(
    histories: pd.DataFrame,
    perfect_scores: Mapping[ModelKey, float],
    rectified: Collection[str] = (),
) -> list[str]:
    """Return a warning for each network that has models which did not learn, with what to try.

    `rectified` names the networks whose outputs are not logistic.
    """
    models = pd.DataFrame(
        {
            "architecture": key[0],
            "score": history.loc[history["best"], "train_score"].item(),
            "last": history["train_score"].iloc[-1],
            "perfect": perfect_scores[ModelKey(*key)],
            "rising": _is_rising(history["train_score"]),
        }
        for key, history in histories.groupby(MODEL_KEYS, sort=False)
    )
    warnings = []
    for architecture, trained in models.groupby("architecture", sort=False):
        share = LEARNT_RECTIFIED if architecture in rectified else LEARNT
        failed = trained[trained["score"] < share * trained["perfect"]]
        if failed.empty:
            continue
        if (failed["last"] >= share * failed["perfect"]).mean() >= 0.5:
            advice = "An early epoch was kept: set `training.validation: last_epoch`."
        elif failed["rising"].mean() >= 0.5:
            advice = "They were still improving: raise `training.epochs`."
        else:
            advice = (
                "Try a smaller `training.batch_size` with more `training.epochs`, "
                "`training.loss: cross_entropy`, or another `peak_rate` or `width`."
            )
        warnings.append(
            f"{len(failed)} of the {len(trained)} {architecture} models have not learnt their "
            f"training sentences: they score {failed['score'].mean():z.2f}, where "
            f"{failed['perfect'].mean():.2f} is perfect, so their results say little. {advice}"
        )
    return warnings


def _is_rising(scores: pd.Series) -> bool:
    """Return whether the last tenth of the epochs scores clearly above the tenth before it."""
    tenth = max(len(scores) // 10, 1)
    return bool(
        scores.iloc[-tenth:].mean() - scores.iloc[-2 * tenth : -tenth].mean() > STILL_RISING
    )


def thinned(histories: pd.DataFrame, step: int) -> pd.DataFrame:
    """Keep every `step`th epoch of each model, with its first, its best and its last."""
    epochs = histories["epoch"]
    last = histories.groupby(MODEL_KEYS)["epoch"].transform("max").to_numpy()
    return histories[(epochs % step == 0) | (epochs == 1) | (epochs == last) | histories["best"]]

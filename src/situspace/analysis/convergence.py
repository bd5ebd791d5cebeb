"""Whether training had come to rest when it was stopped."""

from collections import Counter

import pandas as pd

from situspace.training.trial import MODEL_KEYS

STILL_FALLING = 0.1  # of the training loss, from the last tenth but one of the epochs to the last
STILL_RISING = 0.01  # of the training score, likewise; a loss at every word hides it by its floor
NOT_LEARNT = 0.5  # of the first epoch's loss


def _cause(history: pd.DataFrame) -> str | None:
    curves, tenth = history.filter(["train_loss", "train_score"]), max(len(history) // 10, 1)
    last, before = curves.iloc[-tenth:].mean(), curves.iloc[-2 * tenth : -tenth].mean()
    falling = last["train_loss"] < (1 - STILL_FALLING) * before["train_loss"]
    if falling or (last - before).get("train_score", 0) > STILL_RISING:
        return (
            f"in the last tenth of the epochs, their training loss still fell by over "
            f"{STILL_FALLING:.0%}, or their score rose by over {STILL_RISING}. Raise "
            "`training.epochs`."
        )
    if last["train_loss"] > NOT_LEARNT * history["train_loss"].iloc[0]:
        return (
            "their training loss ended above half of the first epoch's. Raise `training.epochs`, "
            "or try another `peak_rate`."
        )
    return None


def convergence_warnings(histories: pd.DataFrame) -> list[str]:
    causes = [_cause(history) for _, history in histories.groupby(MODEL_KEYS)]
    counts = Counter(filter(None, causes))
    return [f"{n} of {len(causes)} models did not converge: {c}" for c, n in counts.items()]

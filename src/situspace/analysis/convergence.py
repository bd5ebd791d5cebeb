"""Whether training had come to rest when it was stopped."""

import pandas as pd

from situspace.training.trial import MODEL_KEYS

STILL_FALLING = 0.1  # of the training loss, from the last tenth but one of the epochs to the last
NOT_LEARNT = 0.5  # of the first epoch's loss


def convergence_warnings(histories: pd.DataFrame) -> list[str]:
    falling, stuck, models = 0, 0, histories.groupby(MODEL_KEYS)["train_loss"]
    for _, losses in models:
        tenth = max(len(losses) // 10, 1)
        last, before = losses.iloc[-tenth:].mean(), losses.iloc[-2 * tenth : -tenth].mean()
        if last < (1 - STILL_FALLING) * before:
            falling += 1
        elif last > NOT_LEARNT * losses.iloc[0]:
            stuck += 1
    causes = {
        f"their training loss still fell by over {STILL_FALLING:.0%} in the last tenth of the "
        "epochs. Raise `training.epochs`.": falling,
        "their training loss ended above half of the first epoch's. Raise `training.epochs`, or "
        "try another `peak_rate`.": stuck,
    }
    return [f"{n} of {len(models)} models did not converge: {c}" for c, n in causes.items() if n]

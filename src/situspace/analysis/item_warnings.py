"""These warnings point out items whose measures are less informative than they seem."""

import numpy as np
import pandas as pd

from situspace.training.trial import MODEL_KEYS

FEW_UNITS = 4


def item_warnings(measures: pd.DataFrame, units: int | None) -> list[str]:
    """Warn of items that no training sentence begins like, or that are too rare for the space.

    `units` is the size of a binary space, or None for any other. In a binary space, a prefix is
    true in at most units · exp(−Σ semantic surprisal) units.
    """
    total_surprisal = measures.groupby([*MODEL_KEYS, "row"])["semantic_surprisal"].cumsum()
    critical = measures.assign(share=np.exp(-total_surprisal))[measures["critical"].to_numpy()]
    unseen = critical[~np.isfinite(critical["syntactic_surprisal"])]["sentence"].unique()
    shares = critical.groupby("sentence", sort=False)["share"].mean()
    rare = shares.index[(shares * (units or np.inf) < FEW_UNITS) & ~shares.index.isin(unseen)]
    causes = {
        "cannot be true, or are held out, so training has nothing that begins like them. Their "
        "syntactic and semantic measures are infinite or undefined.": unseen,
        f"are true in fewer than {FEW_UNITS} units of the space, which is too coarse for their "
        "surprisal, and tends to lower it. Raise `space.units`.": rare,
    }
    return [
        f'{len(sentences)} of the items\' sentences, such as "{sentences[0]}", {cause}'
        for cause, sentences in causes.items()
        if len(sentences)
    ]

"""Items whose measures say less than they seem to."""

import numpy as np
import pandas as pd

from situspace.training.trial import MODEL_KEYS

FEW_UNITS = 4


def item_warnings(measures: pd.DataFrame, units: int | None) -> list[str]:
    """`units` is the size of a binary space. There a prefix is true in at most
    units · exp(−Σ semantic surprisal) of them."""
    so_far = measures.groupby([*MODEL_KEYS, "row"])["semantic_surprisal"].cumsum()
    critical = measures.assign(share=np.exp(-so_far))[measures["critical"].to_numpy()]
    unheard = critical[~np.isfinite(critical["syntactic_surprisal"])]["sentence"].unique()
    shares = critical.groupby("sentence", sort=False)["share"].mean()
    rare = shares.index[(shares * (units or np.inf) < FEW_UNITS) & ~shares.index.isin(unheard)]
    causes = {
        "cannot be true, or are held out, so training has nothing that begins like them. Their "
        "syntactic and semantic measures are infinite or undefined.": unheard,
        f"are true in fewer than {FEW_UNITS} units of the space, which is too coarse for their "
        "surprisal, and tends to lower it. Raise `space.units`.": rare,
    }
    return [
        f'{len(own)} of the items\' sentences, such as "{own[0]}", {cause}'
        for cause, own in causes.items()
        if len(own)
    ]

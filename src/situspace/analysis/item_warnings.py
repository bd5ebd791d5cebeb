"""These warnings point out items whose measures are less informative than they seem."""

import numpy as np
import pandas as pd

from situspace.training.trial import MODEL_KEYS

FEW_UNITS = 4
DISTORTED = 0.3  # nats


def item_warnings(measures: pd.DataFrame, units: int | None) -> list[str]:
    """Warn of items that no training sentence begins like, or that are too rare for the space.

    `units` is the size of a binary space, or None for any other. In a binary space, a prefix is
    true in at most units · exp(−Σ semantic surprisal) units.
    """
    # An ungrammatical sentence has no measure of the language, and has had its own warning.
    measures = measures[measures.groupby("sentence")["syntactic_surprisal"].transform("count") > 0]
    total_surprisal = measures.groupby([*MODEL_KEYS, "row"])["semantic_surprisal"].cumsum()
    critical = measures.assign(share=np.exp(-total_surprisal))[measures["critical"].to_numpy()]
    unseen = critical[~np.isfinite(critical["syntactic_surprisal"])]["sentence"].unique()
    shares = critical.groupby("sentence", sort=False)["share"].mean()
    rare = shares.index[(shares * (units or np.inf) < FEW_UNITS) & ~shares.index.isin(unseen)]
    errors = (critical["semantic_surprisal"] - critical["exact_surprisal"]).abs()
    distorted = critical["sentence"][
        (errors > DISTORTED) & ~critical["sentence"].isin(rare)
    ].unique()
    causes = {
        "cannot be true, or are held out, so their syntactic and semantic measures are infinite or "
        "undefined. If that is not meant, check the world, or set `splits: [0]`.": unseen,
        f"are true in fewer than {FEW_UNITS} units of the space, which is too coarse for their "
        "surprisal, and tends to lower it. Set `space.units: auto`.": rare,
        f"have a surprisal in the space that is over {DISTORTED} nats from the world's own. Set "
        "`space: {kind: situations, units: auto}`.": distorted,
    }
    return [
        f'{len(sentences)} of the items\' sentences, such as "{sentences[0]}", {cause}'
        for cause, sentences in causes.items()
        if len(sentences)
    ]

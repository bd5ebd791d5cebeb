"""A reader can be asked about any situation, so it is also scored in the whole world."""

from itertools import compress

import numpy as np
import pandas as pd

from situspace.experiment.interpreter import Judge
from situspace.experiment.measures.correlation import correlation_of_counts
from situspace.experiment.situations import Situations, never_shown
from situspace.space.vectors import Space
from situspace.world.formulas import evaluate, from_smtlib

WORLD_SCORES = ("world_mcc", "world_all_right", "unseen_mcc", "unseen_all_right")
WORLD_COLUMNS = (*WORLD_SCORES, "world_sampled", "counterexample", "true_in_counterexample")
NO_FACT = "(no fact)"
_CELLS = 4 * 10**6  # the answers that are held at a time


def world_scores(
    reader: Judge, sentences: pd.DataFrame, situations: Situations, space: Space | None
) -> pd.DataFrame:
    """Score each `sentence` against its `formula`, in all situations and in the unseen ones.

    Each situation counts once, however likely it is. A sentence's `counterexample` lists the facts
    of the misjudged situation that has the fewest. Without a `space`, no situation is unseen.
    """
    rows = situations.covering(sentences["formula"])
    return scores_in(rows, reader, sentences, situations, space)[list(WORLD_COLUMNS)]


def scores_in(
    rows: np.ndarray,
    reader: Judge,
    sentences: pd.DataFrame,
    situations: Situations,
    space: Space | None,
) -> pd.DataFrame:
    """Score in these situations, count the `misjudged`, and add the counterexample's `output`."""
    rows = rows[np.argsort(rows.sum(axis=1), kind="stable")]
    unseen = never_shown(rows, situations.of_space(space)) if space else np.zeros(len(rows), bool)
    meanings, distinct = pd.factorize(sentences["formula"])
    forms, size = list(map(from_smtlib, distinct)), _CELLS // len(sentences) + 1
    counts = np.zeros((2, 3, len(sentences)), np.int64)
    examples: dict[int, tuple[str, float, float]] = {}
    for start in range(0, len(rows), size):
        block, is_unseen = rows[start : start + size], unseen[start : start + size]
        columns = situations.world.columns(block)
        true = np.array([evaluate(form, columns) for form in forms])[meanings]
        outputs = reader.judge(sentences["sentence"].tolist(), block)
        said = outputs > 0.5
        answers, wrong = np.array([said, true, said & true]), said != true
        counts += [answers.sum(axis=2), answers[..., is_unseen].sum(axis=2)]
        for row in {*np.flatnonzero(wrong.any(axis=1)).tolist()} - examples.keys():
            first = wrong[row].argmax()
            facts = " & ".join(compress(situations.world.atoms, block[first]))
            examples[row] = facts or NO_FACT, float(true[row, first]), outputs[row, first]
    none = None, np.nan, np.nan
    found = zip(*(examples.get(row, none) for row in range(len(sentences))), strict=True)
    scores = *_scores(len(rows), *counts[0]), *_scores(int(unseen.sum()), *counts[1])
    values = *scores, float(not situations.distribution.exact), *found
    table = pd.DataFrame(dict(zip((*WORLD_COLUMNS, "output"), values, strict=True)))
    table = table.astype(dict.fromkeys(table, "float32") | {"counterexample": "str"})
    affirmed, truths, hits = counts[0]
    return table.assign(misjudged=affirmed + truths - 2 * hits)


def _scores(cases: int, said: np.ndarray, true: np.ndarray, hits: np.ndarray) -> list[np.ndarray]:
    """Return `mcc`, which is missing if the truth is the same in all the cases, and `all_right`."""
    mcc, right = correlation_of_counts(cases, said, true, hits), (hits == said) & (hits == true)
    return [np.where((true > 0) & (true < cases), mcc, np.nan), np.where(cases, right, np.nan)]

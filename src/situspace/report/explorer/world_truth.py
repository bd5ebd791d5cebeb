"""This module says what is true in the world after each prefix. No space of vectors has a part."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from situspace.report.explorer.prefix_tree import PrefixTree
from situspace.space.design import Distribution
from situspace.world.entailment import entailments
from situspace.world.formulas import TRUE, Formula, evaluate, from_smtlib, negation
from situspace.world.model import World

# The page holds each probability in per cent. These codes stand beside those, as in explorer.js.
MUST, CANNOT, NO_NUMBER = 101, 102, 103
FEWEST_SAMPLES = 100
_BLOCK = 32  # how many meanings are weighed at once


def world_truth(tree: PrefixTree, world: World, known: Distribution) -> np.ndarray:
    """Return each atom's probability given each prefix, in per cent, as nodes × atoms.

    An unfinished sentence means that one of its completions is true. Z3 decides what must be true
    and what cannot be, since samples could not show it.
    """
    form_of, texts = pd.factorize(tree.language["formula"])
    forms = [*map(from_smtlib, texts), TRUE]  # The empty prefix means the last of these.
    meant = tree.meant(form_of, np.ones(len(form_of)))
    disjuncts = [(len(texts),), *map(tuple, np.split(meant.indices, meant.indptr[1:-1])[1:])]
    meaning_of, distinct = pd.factorize(pd.Series(disjuncts))
    meanings = [*map(list, distinct)]
    literals = [*world.atoms, *map(negation, world.atoms)]
    found, places = entailments(world, [*forms, *literals]), len(forms) + np.arange(len(literals))
    entailed = np.array([np.isin(places, next(found)) for _ in forms])
    must, cannot = np.hsplit(np.array([entailed[rows].all(axis=0) for rows in meanings]), 2)
    percents = np.vstack([*_percents(forms, meanings, world, known)])
    return np.select([must, cannot], [MUST, CANNOT], percents)[meaning_of]


def _percents(
    forms: list[Formula], meanings: list[list[int]], world: World, known: Distribution
) -> Iterator[np.ndarray]:
    """Yield the atoms' probabilities given each disjunction of forms, in blocks of rows."""
    columns, everywhere = world.columns(known.situations), np.ones(len(known.weights), bool)
    bits = np.array([np.packbits(everywhere & evaluate(form, columns)) for form in forms])
    weighted = np.column_stack([everywhere, known.situations]) * known.weights[:, None].astype(
        np.float32
    )
    for start in range(0, len(meanings), _BLOCK):
        packed = np.array([np.bitwise_or.reduce(bits[m]) for m in meanings[start : start + _BLOCK]])
        totals, sums = np.hsplit(np.unpackbits(packed, 1, len(weighted)) @ weighted, [1])
        enough = known.exact | (np.bitwise_count(packed).sum(1, keepdims=True) >= FEWEST_SAMPLES)
        shares = sums / np.where(totals, totals, 1)
        yield np.where(enough & (totals > 0), np.rint(100 * shares), NO_NUMBER)

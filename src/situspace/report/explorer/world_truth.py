"""This module says what is true in the world after each prefix. No space of vectors has a part."""

from functools import cache

import numpy as np
import pandas as pd

from situspace.report.explorer.prefix_tree import PrefixTree
from situspace.space.design import Distribution
from situspace.world.entailment import entailments
from situspace.world.formulas import TRUE, evaluate, from_smtlib, negation
from situspace.world.model import World

# The page holds each probability in per cent. These codes stand beside those, as in explorer.js.
MUST, CANNOT, NO_NUMBER = 101, 102, 103
FEWEST_SAMPLES = 100


def world_truth(tree: PrefixTree, world: World, known: Distribution) -> np.ndarray:
    """Return each atom's probability given each prefix, in per cent, as nodes × atoms.

    An unfinished sentence means that one of its completions is true. Z3 decides what must be true
    and what cannot be, since samples could not show it.
    """
    form_of, texts = pd.factorize(tree.language["formula"])
    forms = [*map(from_smtlib, texts), TRUE]
    meant = tree.meant(form_of, np.ones(len(form_of)))
    meanings = [(len(texts),), *map(tuple, np.split(meant.indices, meant.indptr[1:-1])[1:])]
    literals = [*world.atoms, *map(negation, world.atoms)]
    found = entailments(world, [*forms, *literals])
    entailed = np.array(
        [np.isin(len(forms) + np.arange(len(literals)), next(found)) for _ in forms]
    )
    columns = world.columns(known.situations)
    everywhere = np.ones(len(known.weights), bool)
    bits = np.array([np.packbits(everywhere & evaluate(form, columns)) for form in forms])

    @cache
    def truth(meaning: tuple[int, ...]) -> np.ndarray:
        rows = np.flatnonzero(np.unpackbits(np.bitwise_or.reduce(bits[list(meaning)])))
        weights, percents = known.weights[rows], np.full(len(world.atoms), NO_NUMBER)
        if weights.any() and (known.exact or len(rows) >= FEWEST_SAMPLES):
            percents = np.rint(100 * (weights @ known.situations[rows]) / weights.sum())
        must, cannot = entailed[list(meaning)].all(axis=0).reshape(2, -1)
        return np.select([must, cannot], [MUST, CANNOT], percents)

    return np.array([truth(meaning) for meaning in meanings])

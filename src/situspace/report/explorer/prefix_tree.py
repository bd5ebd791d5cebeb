"""The explorer holds the prefixes of as many sentences as fit, with their correct vectors."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from situspace.experiment.examples import frequencies
from situspace.language.prefixes import prefixes, shorter
from situspace.space.vectors import Space
from situspace.world.formulas import from_smtlib


class PrefixTree:
    """Each prefix is a node, and node 0 is the empty one.

    If the `sentences` have more than `most` prefixes, the tree holds those that begin like one of
    `wanted`, and then a fixed random sample.
    """

    def __init__(self, sentences: pd.DataFrame, wanted: Sequence[str], most: int) -> None:
        self._language = sentences
        texts = sentences["sentence"].sample(frac=1, random_state=0).tolist()
        held, lacking, first = {""}, set(wanted), []
        for text in sorted(texts, key=len) if lacking else ():
            if found := lacking.intersection(prefixes(text.split())):
                first.append(text)
                lacking -= found
        for text in (*first, *texts):
            if len(held) + len(new := {*prefixes(text.split())} - held) > most:
                break
            held |= new
        self.texts = pd.Index(sorted(held))
        self.parents = self.texts.get_indexer([shorter(text) for text in self.texts])
        self.sentences = sentences[sentences["sentence"].isin(held)]

    def nodes(self, sentences: pd.DataFrame) -> np.ndarray:
        return self.texts.get_indexer(sentences["sentence"])

    def correct_vectors(self, space: Space) -> np.ndarray:
        """Return each sentence's vector, and for any other prefix the mean of its completions'.

        The mean is over the whole language, and is weighted by frequency.
        """
        form_of, forms = pd.factorize(self._language["formula"])
        vectors = np.array([space.vector(from_smtlib(form)) for form in forms])
        begun = [prefixes(text.split()) for text in self._language["sentence"]]
        rows = np.repeat(np.arange(len(begun)), [len(texts) for texts in begun])
        nodes = self.texts.get_indexer([text for texts in begun for text in texts])
        rows, nodes = rows[nodes >= 0], nodes[nodes >= 0]
        weights = frequencies(self._language).to_numpy(float)[rows]
        shape = len(self.texts), len(forms)
        counts = sparse.csr_array((weights, (nodes, form_of[rows])), shape)
        means = counts @ vectors / counts.sum(axis=1)[:, None]
        means[self.nodes(self.sentences)] = vectors[forms.get_indexer(self.sentences["formula"])]
        means[0] = 1  # as for a network, nothing is known before the first word
        return means

"""The explorer holds the prefixes of as many sentences as fit."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from situspace.language.prefixes import prefixes, shorter


class PrefixTree:
    """Each prefix is a node, and node 0 is the empty one.

    If the `sentences` have more than `most` prefixes, the tree holds the `needed` sentences, then
    those that begin like one of `wanted`, and then a fixed random sample.
    """

    def __init__(
        self, sentences: pd.DataFrame, needed: Sequence[str], wanted: Sequence[str], most: int
    ) -> None:
        self.language = sentences
        texts = sentences["sentence"].sample(frac=1, random_state=0).tolist()
        held = {"", *(prefix for text in needed for prefix in prefixes(text.split()))}
        lacking, first = set(wanted), []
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

    def meant(self, kinds: np.ndarray, weights: np.ndarray) -> sparse.csr_array:
        """Return how much each node stands for each kind of sentence, as nodes × kinds.

        The arguments have a value for each sentence of the language. A whole sentence stands for
        itself alone, and any other prefix for its completions, each with its weight.
        """
        nodes, rows, whole = self._completions
        shape = len(self.texts), kinds.max() + 1
        table = sparse.csr_array((np.where(whole, 1.0, weights[rows]), (nodes, kinds[rows])), shape)
        table.eliminate_zeros()
        return table

    @cached_property
    def _completions(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Pair each node but the first with the rows that it stands for, and mark its own."""
        begun = [prefixes(text.split())[1:] for text in self.language["sentence"]]
        rows = np.repeat(np.arange(len(begun)), [len(texts) for texts in begun])
        nodes = self.texts.get_indexer([text for texts in begun for text in texts])
        whole = nodes == self.nodes(self.language)[rows]
        kept = (nodes >= 0) & (whole | ~np.isin(nodes, self.nodes(self.sentences)))
        return nodes[kept], rows[kept], whole[kept]

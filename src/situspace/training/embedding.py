"""The corpus is embedded once by each pretrained model, for all its seeds, splits and spaces."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from situspace.errors import SituspaceError
from situspace.experiment.examples import vocabulary_of
from situspace.networks.language_model import PROBE, LanguageModel
from situspace.networks.spec import Structure
from situspace.training.checkpoint import plain_torch
from situspace.training.trial import Trial

_ROUNDING = 1e-6  # of an embedding's length
_SAMPLE = 64


def embed_corpus(
    trial: Trial, corpus: pd.DataFrame, report: Callable[[int, int], None]
) -> pd.DataFrame:
    """Return the `embedding` of each `text` that the trial could be trained on.

    `report` receives the number of texts that are done, and the number of them all.
    """
    sentences = corpus["sentence"][corpus["consistent"]].tolist()
    texts = [*sentences, PROBE]
    if trial.regime.targets_at == "every_word":
        words = [sentence.split() for sentence in sentences]
        texts += sorted({" ".join(w[:end]) for w in words for end in range(1, len(w))} - {*texts})
    model = checked_model(trial.structure, sentences)
    with plain_torch():
        vectors = model.embed(texts, lambda done: report(done, len(texts)))
    require_distinct(trial.structure, texts, vectors)
    return pd.DataFrame({"text": texts, "embedding": list(vectors)})


def checked_model(structure: Structure, sentences: Sequence[str]) -> LanguageModel:
    """Return the language model, unless a quick look shows that it confuses these sentences."""
    model = LanguageModel(structure)
    model.require_words(vocabulary_of(sentences))
    # In a decoder, the first token sees no other. Only this doubt is worth loading the weights.
    if structure.pooling == "first":
        sample = sorted(set(sentences))[:_SAMPLE]
        with plain_torch():
            require_distinct(structure, sample, model.embed(sample))
    return model


def require_distinct(structure: Structure, texts: Sequence[str], vectors: np.ndarray) -> None:
    """Refuse embeddings of which two differ by rounding alone, since no readout can part them."""
    if not (finite := np.isfinite(vectors).all(axis=1)).all():
        text = texts[int(finite.argmin())]
        raise SituspaceError(f'{structure.model} gives no finite embedding for "{text}"')
    lengths = np.linalg.norm(vectors, axis=1)
    # Such a pair lies side by side along nearly any direction, so few pairs need to be compared.
    for direction in np.random.default_rng(0).normal(size=(8, vectors.shape[1])):
        order = np.argsort(vectors @ direction, kind="stable")
        gaps = np.linalg.norm(np.diff(vectors[order], axis=0), axis=1)
        for place in np.flatnonzero(gaps <= _ROUNDING * lengths[order[1:]]):
            first, second = sorted(texts[row] for row in order[place : place + 2])
            if first != second:
                raise SituspaceError(
                    f'{structure.model} gives "{first}" and "{second}" the same embedding, with '
                    f"`pooling: {structure.pooling}`: choose another `pooling`, `layer` or model"
                )

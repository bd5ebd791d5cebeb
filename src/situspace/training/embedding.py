"""The corpus is embedded once by each pretrained model, for all its seeds, splits and spaces."""

import logging
from collections.abc import Callable

import pandas as pd

from situspace.errors import SituspaceError
from situspace.experiment.examples import vocabulary_of
from situspace.networks.language_model import PROBE, LanguageModel
from situspace.training.checkpoint import plain_torch
from situspace.training.trial import Trial

log = logging.getLogger(__name__)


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
    model, name = LanguageModel(trial.structure), trial.structure.model
    if unknown := model.unknown_words(vocabulary_of(sentences)):
        log.warning(
            "The tokenizer of %s does not know %d of the words, such as '%s', and may not tell "
            "them apart.",
            *(name, len(unknown), unknown[0]),
        )
    with plain_torch():
        vectors = model.embed(texts, lambda done: report(done, len(texts)))
    if len(sentences) > 1 and vectors[: len(sentences)].std(0).max() < 1e-6:
        raise SituspaceError(f"{name} embeds all sentences alike: try another `pooling` or `layer`")
    return pd.DataFrame({"text": texts, "embedding": list(vectors)})

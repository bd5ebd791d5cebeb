"""This module writes sentences as a set for Mesh, Harm Brouwer's neural network simulator."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from situspace.errors import SituspaceError
from situspace.experiment.examples import frequencies
from situspace.experiment.objectives.objective import Objective
from situspace.io.files import atomic
from situspace.space.vectors import Space
from situspace.world.formulas import from_smtlib, to_text

log = logging.getLogger(__name__)
MOST_ITEMS = 1_000_000


def repeated_by_frequency(sentences: pd.DataFrame) -> pd.DataFrame:
    """Repeat each sentence as often as its frequency says, because a Mesh set has no weights."""
    frequency = frequencies(sentences)
    times = frequency.round().clip(lower=1)
    if times.sum() > max(MOST_ITEMS, sentences["repeats"].sum()):
        raise SituspaceError(
            f"by their frequencies, the training sentences would be {times.sum():,.0f} items of a "
            f"Mesh set, and the limit is {MOST_ITEMS:,}: divide the frequencies by a common factor"
        )
    if len(rounded := sentences["sentence"][times != frequency]):
        log.warning(
            'Warning: Mesh takes whole frequencies, so %d were rounded, and none below 1. "%s" has '
            "%g. To keep their ratios, multiply the frequencies by a common factor.",
            len(rounded),
            rounded.iloc[0],
            frequency[rounded.index[0]],
        )
    return sentences.loc[sentences.index.repeat(times.astype(int))]


def _quoted(text: str) -> str:
    return '"' + text.replace('"', "'") + '"'  # Mesh has no escapes


def write_mesh_set(
    path: Path,
    sentences: pd.DataFrame,
    vocabulary: Sequence[str],
    space: Space,
    objective: Objective,
) -> None:
    """Write a Mesh set in which words are one-hot and every word has its sentence's target."""
    one_hot = np.eye(len(vocabulary), dtype=int)
    inputs = {word: " ".join(map(str, row)) for word, row in zip(vocabulary, one_hot, strict=True)}
    targets, rows = objective.targets(sentences, space)
    with atomic(path) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
        file.write(f"Dimensions {len(vocabulary)} {targets.shape[1]}\n")
        for sentence, text, row in zip(
            sentences["sentence"], sentences["formula"], rows, strict=True
        ):
            form = from_smtlib(text)
            target = " ".join(f"{value:.6f}" for value in targets[row])
            file.write(f"\nBeginItem\nName {_quoted(sentence)}\nMeta {_quoted(to_text(form))}\n")
            file.writelines(f"Input {inputs[word]} Target {target}\n" for word in sentence.split())
            file.write("EndItem\n")

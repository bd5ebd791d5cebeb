"""This module writes sentences as a set for Mesh, Harm Brouwer's neural network simulator."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

from situspace.errors import SituspaceError
from situspace.experiment.examples import frequencies
from situspace.experiment.objectives.objective import Objective
from situspace.io.files import atomic
from situspace.space.vectors import Space
from situspace.world.formulas import from_smtlib, to_text

MOST_ITEMS = 1_000_000
_TOLERANCE = 0.01  # of a frequency


def repeated_by_frequency(sentences: pd.DataFrame) -> pd.DataFrame:
    """Repeat each sentence as often as its frequency says, because a Mesh set has no weights.

    Frequencies that are not whole are multiplied by a common factor, which keeps their ratios.
    """
    frequency = frequencies(sentences)
    scaled = (frequency / min(frequency.min(), 1) * factor for factor in count(1))
    times = next(s.round() for s in scaled if not ((s.round() - s).abs() > _TOLERANCE * s).any())
    if times.sum() > max(MOST_ITEMS, sentences["repeats"].sum()):
        raise SituspaceError(
            f"by their frequencies, the training sentences would be {times.sum():,.0f} items of a "
            f"Mesh set, and the limit is {MOST_ITEMS:,}: use small whole frequencies"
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

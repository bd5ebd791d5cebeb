"""Sentences as a training set for Mesh, Harm Brouwer's neural network simulator."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from situspace.experiment.objectives.objective import Objective
from situspace.space.vectors import Space
from situspace.storage import atomic
from situspace.world.formulas import from_smtlib, to_text


def _quoted(text: str) -> str:
    return '"' + text.replace('"', "'") + '"'  # Mesh has no escapes


def write_mesh_set(
    path: Path,
    sentences: pd.DataFrame,
    vocabulary: Sequence[str],
    space: Space,
    objective: Objective,
) -> None:
    """Words are one-hot, and every word has the whole sentence's target."""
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

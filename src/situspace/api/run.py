"""A study that has been run."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from situspace.api.mesh import repeated_by_frequency, write_mesh_set
from situspace.api.microworld import Microworld
from situspace.errors import SituspaceError, suggestion
from situspace.experiment import splits
from situspace.experiment.examples import vocabulary_of
from situspace.experiment.objectives import OBJECTIVES
from situspace.io.files import write_text
from situspace.language.load import load_language
from situspace.space.matrices import write_matrix
from situspace.space.vectors import Space
from situspace.study.identities import Identities
from situspace.study.stored_run import StoredRun, last_run
from situspace.training.trial import ModelKey

if TYPE_CHECKING:
    from situspace.api.trace import Tracer
    from situspace.training.checkpoint import Checkpoint


class Run:
    """Made by `open_run`."""

    def __init__(self, stored: StoredRun) -> None:
        self._stored, self._study, self._paths = stored, stored.study, stored.paths
        self._is_current, self._read = stored.is_current, stored.read

    @property
    def models(self) -> list[str]:
        """Those that have a checkpoint of the settings in force."""
        models = map(str, self._study.settings.models)
        return [name for name in models if self._is_current(self._paths.trained(name)[0])]

    @cached_property
    def world(self) -> Microworld:
        """The world as it was run, with the run's first space."""
        return Microworld(self._study.files, Space(self._read(self._paths.space(0))))

    def scores(self) -> pd.DataFrame:
        return self._read(self._paths.table("scores"))

    def measures(self) -> pd.DataFrame:
        if not self._study.items:
            raise SituspaceError(f"{self._paths.config}: the study has no `items` to measure")
        return self._read(self._paths.table("measures"))

    def fidelity(self) -> pd.DataFrame:
        return self._read(self._paths.table("fidelity"))

    def _checkpoint(self, model: str) -> "Checkpoint":
        from situspace.training.checkpoint import load_checkpoint  # needs torch

        if model not in (models := self.models):
            hint = suggestion(model, models) or "; it has no checkpoints of the settings in force"
            raise SituspaceError(f"{self._paths.run}: no trained model '{model}'{hint}")
        key, (history, checkpoint) = ModelKey.parse(model), self._paths.trained(model)
        module = self._study.settings.networks[key.architecture].module
        identity = self._stored.identities.get(history)
        if module and identity and identity != Identities(self._study).trial(key).identity:
            raise SituspaceError(
                f"{module}: changed since {model} was trained; run the study again"
            )
        return load_checkpoint(checkpoint, [module])

    def _tracer(self, model: str) -> "Tracer":
        from situspace.api.trace import Tracer  # needs torch

        checkpoint, (language, _) = self._checkpoint(model), load_language(self._study.files)
        index = self._study.settings.space_of(ModelKey.parse(model))
        return Tracer(checkpoint, Space(self._read(self._paths.space(index))), language)

    def trace(self, model: str, sentence: str, probes: Sequence[str] = ()) -> pd.DataFrame:
        """A row for the start and for each word of a sentence or its beginning: word, surprisal,
        entropy, described (the score of the whole sentence's form so far), and then the inference
        score of each probe, or without probes the probability of each atom."""
        return self._tracer(model).trace(sentence, probes)

    def path(self, model: str, sentence: str, probes: Sequence[str] = ()) -> pd.DataFrame:
        """The start, each word and each probe in two dimensions: label, kind, x and y."""
        return self._tracer(model).path(sentence, probes)

    def hidden_states(self, model: str, sentences: Sequence[str]) -> np.ndarray:
        """sentences × words × width, with NaN after a sentence's end."""
        return self._tracer(model).hidden_states(sentences)

    def export(
        self, folder: str | Path, split: int | None = None, entities: bool = False, space: int = 0
    ) -> list[Path]:
        """Write the samples and one space as text matrices, and a split as two Mesh sets."""
        folder, corpus = Path(folder), self._read(self._paths.table("corpus"))
        if split is None:
            split = int("held_out_1" in corpus)
        if split and f"held_out_{split}" not in corpus:
            raise SituspaceError(f"the world has no split {split}")
        if space not in (spaces := self._study.settings.used_spaces):
            raise SituspaceError(f"the study has no space {space}; its last is {spaces[-1]}")
        vocabulary, usable = vocabulary_of(corpus["sentence"]), corpus[corpus["consistent"]]
        held_out = splits.held_out(usable, split).notna()
        sets = {folder / f"split{split}_train.set": repeated_by_frequency(usable[~held_out])}
        sets |= {folder / f"split{split}_test.set": usable[held_out]} if split else {}
        atoms, vectors = self.world.atoms, self._read(self._paths.space(space))
        matrices = {folder / "vectors.txt": vectors if entities else vectors[atoms]}
        if self._is_current(self._paths.table("samples")):  # not if the vectors were given
            matrices[folder / "samples.txt"] = self._read(self._paths.table("samples"))[atoms]
        for path, table in matrices.items():
            write_matrix(path, table)
        write_text(folder / "words.txt", "\n".join(vocabulary) + "\n")
        objective = OBJECTIVES[self._study.settings.entity_targets if entities else "truth"]
        for path, sentences in sets.items():
            write_mesh_set(path, sentences, vocabulary, Space(vectors), objective)
        return [*matrices, folder / "words.txt", *sets]


def open_run(study: str | Path) -> Run:
    """A study by its name, or by its folder under data/runs/."""
    return Run(last_run(study))

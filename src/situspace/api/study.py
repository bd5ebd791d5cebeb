"""A study in memory: the workflow's own steps, without Snakemake or a run folder."""

import logging
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from situspace.api.model import ModelContext, TrainedModel
from situspace.errors import SituspaceError, suggestion
from situspace.io.digests import derive_seed
from situspace.io.files import read_table
from situspace.language.tables import checked_corpus, checked_evaluation
from situspace.space.build import build_space
from situspace.space.imported import imported_samples, imported_vectors
from situspace.space.vectors import Space
from situspace.study.archives import open_archive, require_fit
from situspace.study.config import load_study
from situspace.study.definition import StudyDefinition
from situspace.study.identities import Identities
from situspace.study.legacy.release import Release
from situspace.study.paths import space_name
from situspace.training.fit import fit
from situspace.training.trial import Trial
from situspace.world.sampling import draw_samples
from situspace.world.solver import Solver


class Study:
    """Made by `open_study`. Each stage is computed when it is first needed."""

    def __init__(self, study: StudyDefinition) -> None:
        self._study, self._settings = study, study.settings
        self._identities, self._vectors = Identities(study), dict[int, pd.DataFrame]()
        Solver(self._identities.world).require_consistent()
        self._archive = open_archive(self._settings.archive) if self._settings.archive else None
        if self._archive:
            require_fit(self._archive, self._identities)

    @property
    def trials(self) -> list[Trial]:
        """One for each model of the study. `str(trial)` is the model's name."""
        return list(self._identities.trials.values())

    @cached_property
    def _corpus(self) -> pd.DataFrame:
        return checked_corpus(self._study.files, self._study.frequencies)

    @cached_property
    def _evaluated(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        return checked_evaluation(self._study.files, self._corpus)

    @cached_property
    def _samples(self) -> pd.DataFrame:
        world, sampling = self._identities.world, self._settings.sampling
        given = imported_samples(world, sampling)
        return draw_samples(world, sampling, self._settings.seed, given).samples

    def sentences(self) -> pd.DataFrame:
        """As in sentences.parquet."""
        return self._evaluated[0].copy()

    def vectors(self, space: int = 0) -> pd.DataFrame:
        """As in space.parquet."""
        if space not in self._vectors:
            self._vectors[space] = self._make_vectors(space_name(space))
        return self._vectors[space].copy()

    def _make_vectors(self, name: str) -> pd.DataFrame:
        settings, world = self._settings, self._identities.world
        if self._archive and (archived := self._archive.space_file(name)):
            return read_table(archived)
        if settings.release or settings.space.source:
            released = Release(settings).vector_files if settings.release else []
            return imported_vectors(world, settings.space, released)
        seed = derive_seed(settings.seed, name)
        sentences = self._evaluated[0] if settings.space.kind == "situations" else None
        return build_space(world, self._samples, sentences, settings.space, seed)[0]

    def train(self, trial: Trial | str) -> TrainedModel:
        """The same weights, bit for bit, as the workflow gives on this machine."""
        known = self._identities.trials
        if str(trial) not in known:
            raise SituspaceError(f"the study has no model '{trial}'{suggestion(str(trial), known)}")
        own = Identities(self._study).trial(known[str(trial)].key)  # its files as they now are
        if own != known[str(trial)] or (isinstance(trial, Trial) and trial != own):
            raise SituspaceError(f"{trial} is of other settings or files; open the study again")
        space = Space(self.vectors(own.space_index))
        around = ModelContext(self._identities.language, space, *self._evaluated, self._study.items)
        return TrainedModel(own, fit(own, self._corpus, space), around)


def open_study(*files: str | Path, **settings: Any) -> Study:
    """The study that `snakemake --configfile FILES --config SETTINGS` would run."""
    study = load_study([Path(file) for file in files], settings)
    for note in study.notes:
        logging.getLogger(__name__).warning("Warning: %s", note)
    return Study(study)

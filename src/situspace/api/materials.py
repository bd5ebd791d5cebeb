"""This module runs a study's stages before training in memory, each when it is first needed."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd

from situspace.experiment.situations import Situations
from situspace.experiment.tasks import Task
from situspace.io.files import read_table
from situspace.space.design import Distribution
from situspace.space.imported import imported_vectors
from situspace.space.vectors import Space
from situspace.study.archives import open_archive, require_fit
from situspace.study.definition import StudyDefinition
from situspace.study.identities import Identities
from situspace.study.legacy.release import Release
from situspace.study.paths import space_name
from situspace.study.stages import corpus_of, evaluation_of, samples_of, space_of
from situspace.training.trial import Trial
from situspace.world.solver import Solver

if TYPE_CHECKING:
    from situspace.world.sampling import Samples


class Materials:
    """`Materials` are the sentences, samples and vectors that a run of the study would store.

    If its spaces are stored already, `stored` reads the one with a given number.
    """

    def __init__(
        self, study: StudyDefinition, stored: Callable[[int], pd.DataFrame] | None = None
    ) -> None:
        self.study = study
        self.identities = Identities(study)
        self._find_vectors = stored or self._make_vectors
        self._vectors: dict[int, pd.DataFrame] = {}
        Solver(self.identities.world).require_consistent()
        archive = None if stored else study.settings.archive
        self._archive = open_archive(archive) if archive else None
        if self._archive:
            require_fit(self._archive, self.identities)

    @cached_property
    def corpus(self) -> pd.DataFrame:
        return corpus_of(self.study)

    @cached_property
    def evaluated(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return the sentences with their test groups, and the scored sentences' competitors."""
        return evaluation_of(self.study, self.corpus)

    @cached_property
    def drawn(self) -> "Samples":
        return samples_of(self.study)

    @cached_property
    def distribution(self) -> Distribution:
        drawn, world = self.drawn, self.identities.world
        return Distribution.of(world, drawn.situations, drawn.samples, drawn.method == "file")

    def situations(self, trial: Trial) -> Situations | None:
        """Return the world's situations if the trial's network reads them."""
        return Situations(self.identities.world, self.distribution) if trial.situations else None

    def vectors(self, index: int) -> pd.DataFrame:
        if index not in self._vectors:
            self._vectors[index] = self._find_vectors(index)
        return self._vectors[index]

    def task(self, split: int, space: int) -> Task:
        return Task(
            *self.evaluated, Space(self.vectors(space)), split, space, self.study.task_world
        )

    def _make_vectors(self, index: int) -> pd.DataFrame:
        settings = self.study.settings
        if self._archive and (archived := self._archive.space_file(space_name(index))):
            return read_table(archived)
        if settings.release or settings.space.source:
            released = Release(settings).vector_files if settings.release else []
            return imported_vectors(self.identities.world, settings.space, released)
        sentences = self.evaluated[0] if settings.space.witnesses == "sentences" else self.corpus
        return space_of(self.study, index, self.drawn.samples, self.distribution, sentences)[0]

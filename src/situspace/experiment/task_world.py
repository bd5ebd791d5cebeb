"""A task's world is what a logical form is read against. An export keeps it as a record."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from situspace.experiment.situations import Situations
from situspace.language.sentences import Language
from situspace.space.design import Distribution
from situspace.world.files import WorldFiles
from situspace.world.model import World, build_world
from situspace.world.pool import enumerate_pool
from situspace.world.sampling_settings import Sampling


@dataclass(frozen=True)
class TaskWorld:
    """Each part is made when it is first needed, since vectors are scored without any of them."""

    files: WorldFiles
    each_reading: bool
    sampling: Sampling
    seed: int

    @cached_property
    def world(self) -> World:
        return build_world(self.files)

    @cached_property
    def language(self) -> Language:
        return Language(self.world, self.files, self.each_reading)

    @cached_property
    def situations(self) -> Situations:
        """Return all the situations if they can be listed, and else the study's own samples."""
        rows = pool = enumerate_pool(self.world, self.sampling.pool_limit)
        if rows is None:
            from situspace.world.sampling import draw_samples  # numba is slow to import

            samples = draw_samples(self.world, self.sampling, self.seed).samples
            rows = samples[list(self.world.atoms)].to_numpy()
        equal = np.full(len(rows), 1 / len(rows))
        return Situations(self.world, Distribution(rows, equal, exact=pool is not None))

    def record(self) -> dict[str, Any]:
        """Return the world as JSON, without this machine's paths."""
        layers = {
            name: [(Path(path).name, text) for path, text in files]
            for name, files in self.files.layers.items()
        }
        sampling = self.sampling.model_copy(update={"source": None})
        files = WorldFiles(layers, edition=self.files.edition)
        return RECORD.dump_python(replace(self, files=files, sampling=sampling), mode="json")


RECORD = TypeAdapter(TaskWorld)

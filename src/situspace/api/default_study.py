"""A world that is opened without a run has the samples and the first space of a default study."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from situspace.api.cache import cached_table
from situspace.errors import SituspaceError, raise_all
from situspace.io.documents import Document
from situspace.language.corpus import build_corpus
from situspace.study.config_merge import read_config
from situspace.study.paths import Paths
from situspace.study.settings import Settings
from situspace.study.sizes import product_faults
from situspace.world.files import WorldFiles
from situspace.world.solver import Solver

if TYPE_CHECKING:
    from situspace.api.materials import Materials


class DefaultStudy:
    """A `DefaultStudy` names only a world, and perhaps a kind of space."""

    def __init__(self, files: WorldFiles, kind: str | None) -> None:
        self._files = files
        folder = Path(files.layers["world.yaml"][-1][0]).absolute().parent
        self._overrides: dict[str, Any] = {"study": "default", "world": folder}
        self._overrides |= {"space": {"kind": kind}} if kind else {}

    @cached_property
    def _config(self) -> Document:
        return read_config([], self._overrides | {"splits": 0})[0]

    @cached_property
    def _settings(self) -> Settings:
        return self._config.validate(Settings)

    @property
    def _is_plain(self) -> bool:
        """Tell whether the space depends on no test group, and on no file but the world's."""
        settings, space = self._settings, self._settings.space
        files = settings.items, settings.release, settings.archive, settings.sampling.source
        return not (any(files) or space.source or space.witnesses == "sentences")

    @cached_property
    def _materials(self) -> "Materials":
        # These are slow to import, and a table from the cache needs none of them.
        from situspace.api.materials import Materials
        from situspace.study.config import load_study
        from situspace.study.definition import StudyDefinition

        if not self._is_plain:
            return Materials(replace(load_study([], self._overrides), files=self._files))
        # A world that is being written has a space, though its test groups or claims have faults.
        materials = Materials(StudyDefinition(self._settings, self._files, Paths.of("default")))
        known = materials.identities
        raise_all(product_faults(self._config, self._settings, known.world))
        materials.corpus = build_corpus(known.language, known.design, Solver(known.world))
        return materials

    def samples(self) -> pd.DataFrame:
        return self._table("samples", lambda: self._materials.drawn.samples)

    def vectors(self) -> pd.DataFrame:
        return self._table("space", lambda: self._materials.vectors(0))

    def _table(self, name: str, stage: Callable[[], pd.DataFrame]) -> pd.DataFrame:
        def make() -> pd.DataFrame:
            from situspace.world.sampling import UnmixedError  # numba is slow to import

            try:
                return stage()
            except UnmixedError as error:
                raise SituspaceError(f"{error} Then inspect that study's run.") from None

        deciding = self._settings.model_dump(include={"seed", "sampling", "space", "readings"})
        return cached_table(name, self._files, deciding, make) if self._is_plain else make()

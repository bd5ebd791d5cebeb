"""A world that is opened without a run has the samples and the first space of a default study."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from situspace.api.cache import cached_table
from situspace.errors import SituspaceError
from situspace.io.documents import Document
from situspace.language.corpus import build_corpus
from situspace.study.config_merge import read_config
from situspace.study.paths import Paths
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

    @property
    def _is_plain(self) -> bool:
        """Tell whether the space depends on no test group, and on no file but the world's."""
        data = self._config.data
        sampling, space = data["sampling"], data["space"]
        if not (isinstance(sampling, dict) and isinstance(space, dict)):
            return False  # loading the study reports this
        files = data["items"], data["release"], data["archive"], sampling["source"], space["source"]
        return not any(files) and space["witnesses"] in (None, "none", "atoms")

    @cached_property
    def _materials(self) -> "Materials":
        # These are slow to import, and a table from the cache needs none of them.
        from situspace.api.materials import Materials
        from situspace.study.config import load_study
        from situspace.study.definition import StudyDefinition
        from situspace.study.faults import refuse, size_faults
        from situspace.study.settings import Settings

        if not self._is_plain:
            return Materials(replace(load_study([], self._overrides), files=self._files))
        # A world that is being written has a space, though its test groups or claims have faults.
        settings = self._config.validate(Settings)
        materials = Materials(StudyDefinition(settings, self._files, Paths.of(settings.study)))
        known = materials.identities
        refuse(self._config, size_faults(settings, known.world))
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

        deciding = [
            repr(self._config.data[key]) for key in ("seed", "sampling", "space", "readings")
        ]
        return cached_table(name, self._files, deciding, make) if self._is_plain else make()

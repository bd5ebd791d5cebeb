"""A world that is opened without a run has the samples and the first space of a default study."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from situspace.api.cache import cached_table
from situspace.language.corpus import build_corpus
from situspace.study.config_merge import read_config
from situspace.world.files import WorldFiles
from situspace.world.solver import Solver

if TYPE_CHECKING:
    from situspace.api.materials import Materials


class DefaultStudy:
    """A `DefaultStudy` names only a world, and perhaps a kind of space."""

    def __init__(self, files: WorldFiles, kind: str | None) -> None:
        self._files = files
        folder = Path(files.layers["world.yaml"][-1][0]).absolute().parent
        # Neither the name nor the networks play a part in the space.
        self._overrides: dict[str, Any] = {"study": "default", "architectures": ["srn"]}
        self._overrides |= {"world": folder, "space": {"kind": kind} if kind else {}}

    @cached_property
    def _materials(self) -> "Materials":
        # These are slow to import, and a table from the cache needs neither.
        from situspace.api.materials import Materials
        from situspace.study.config import load_study

        materials = Materials(replace(load_study([], self._overrides), files=self._files))
        if materials.study.settings.space.witnesses != "sentences":
            # The space does not depend on the test groups, so their faults must not stop it.
            known = materials.identities
            materials.corpus = build_corpus(known.language, known.design, Solver(known.world))
        return materials

    def samples(self) -> pd.DataFrame:
        return self._table("samples", lambda: self._materials.drawn.samples)

    def vectors(self) -> pd.DataFrame:
        return self._table("space", lambda: self._materials.vectors(0))

    def _table(self, name: str, make: Callable[[], pd.DataFrame]) -> pd.DataFrame:
        settings = read_config([], self._overrides)[0].data
        named_files = [settings[key] for key in ("items", "release", "archive")]
        named_files += [settings[key]["source"] for key in ("sampling", "space")]
        if any(named_files):  # the cache would not notice a change in them
            return make()
        return cached_table(name, self._files, settings | {"world": None}, make)

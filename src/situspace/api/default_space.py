"""This module makes the default space of a world that is opened without a run.

The space and the table of the sentences' logical forms take seconds to make, so they are kept in
an artifact store in the user's cache folder.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from situspace.errors import SituspaceError
from situspace.io.digests import digest, file_checksum
from situspace.io.documents import parse_yaml, read_text
from situspace.io.files import read_table, write_table
from situspace.io.locations import PACKAGE, ROOT, cache_folder
from situspace.language.sentences import Language
from situspace.space.design import Distribution, design_targets
from situspace.space.selection import choose_situations
from situspace.space.settings import SpaceSettings
from situspace.store.artifacts import ArtifactStore
from situspace.study.config_merge import DEFAULTS
from situspace.world.files import WorldFiles
from situspace.world.fitting import fitted_world
from situspace.world.formulas import from_smtlib, to_smtlib
from situspace.world.limits import POOL_LIMIT
from situspace.world.pool import enumerate_pool, exact_distribution
from situspace.world.sampling_settings import Sampling

# These chains are shorter than a study's, so that most worlds answer a question quickly.
_SHORT_CHAINS = {"chains": 8, "steps": 27_000, "burn_in": 2_000}


class DefaultSpace:
    """A `DefaultSpace` computes a world's situations, logical forms and vectors on first use."""

    def __init__(self, files: WorldFiles, language: Language) -> None:
        self._files = files
        self._language = language
        self._world = language.world
        self._store = ArtifactStore(cache_folder() / "worlds")

    @cached_property
    def _defaults(self) -> dict[str, Any]:
        return parse_yaml(DEFAULTS, read_text(ROOT / DEFAULTS)).data

    @cached_property
    def _identity(self) -> str:
        # The source is identified by checksums, which take a tenth of the time of a fingerprint.
        packages = ("io", "world", "language", "space", "api")
        code = [path for name in packages for path in sorted((PACKAGE / name).glob("*.py"))]
        texts = [[text for _, text in layers] for layers in self._files.layers.values()]
        checksums = [file_checksum(path) for path in [*code, ROOT / DEFAULTS]]
        return digest(texts, self._files.edition, checksums)

    def _cached(self, name: str, make: Callable[[], pd.DataFrame]) -> pd.DataFrame:
        """Read the named table from the cache, or else make it and add it to the cache."""
        identity = digest(self._identity, name)
        file = f"{name}.parquet"
        with suppress(SituspaceError):
            return read_table(self._store.folder / identity / file)
        table = make()
        # If the cache cannot be written, the table is still good.
        with suppress(SituspaceError, OSError), self._store.adding(identity) as folder:
            write_table(folder / file, table)
        return table

    @cached_property
    def pool(self) -> np.ndarray | None:
        """Return every situation of the world, or None if there are too many to enumerate."""
        return enumerate_pool(self._world, POOL_LIMIT)

    @cached_property
    def distribution(self) -> Distribution:
        """Return situations and their probabilities, which are sampled if the world is large."""
        if self.pool is not None:
            weights = exact_distribution(fitted_world(self._world, self.pool), self.pool)
            return Distribution(self.pool, weights, exact=True)
        samples = self._cached("samples", self._sample).to_numpy()
        return Distribution(samples, np.full(len(samples), 1 / len(samples)), exact=False)

    def _sample(self) -> pd.DataFrame:
        """Sample by short chains, or by those of a study if the short ones do not mix."""
        from situspace.world.sampling import UnmixedError, draw_samples  # numba is slow to import

        usual, atoms = self._defaults["sampling"], list(self._world.atoms)
        with suppress(UnmixedError):
            return draw_samples(self._world, Sampling(**usual | _SHORT_CHAINS), 0).samples[atoms]
        try:
            return draw_samples(self._world, Sampling(**usual), 0).samples[atoms]
        except UnmixedError as error:
            raise SituspaceError(f"{error} Then inspect that study's run.") from None

    @cached_property
    def _readings(self) -> pd.DataFrame:
        def make() -> pd.DataFrame:
            rows = (
                (sentence, to_smtlib(found[0].formula), len(found) > 1)
                for sentence, found in self._language.readings.items()
            )
            return pd.DataFrame(rows, columns=["sentence", "formula", "ambiguous"])

        return self._cached("forms", make).set_index("sentence")

    @property
    def forms(self) -> pd.Series:
        """Return each sentence's logical form, in SMT-LIB."""
        return self._readings["formula"]

    @cached_property
    def unambiguous_forms(self) -> pd.Series:
        return self.forms[~self._readings["ambiguous"]]

    def vectors(self, kind: str) -> pd.DataFrame:
        """Return the atoms' vectors in a space of this kind."""
        return self._cached(kind, lambda: self._build(kind))

    def _build(self, kind: str) -> pd.DataFrame:
        from situspace.space.competitive import train_layer

        rng = np.random.default_rng(0)
        world, known = self._world, self.distribution
        settings = SpaceSettings(**self._defaults["space"])
        samples = rng.choice(known.situations, settings.samples, p=known.weights)
        if kind == "competitive":
            units = train_layer(samples, settings.least_units, settings.epochs, rng)
        else:
            forms = list(map(from_smtlib, self.forms.unique()))
            design = design_targets(world, known)
            units = choose_situations(world, samples, None, forms, world.atoms, rng, design)
        return pd.DataFrame(units.astype(float), columns=self._world.atoms)

"""This module makes the default space of a world that is opened without a run.

The space and the table of the sentences' logical forms take seconds to make, so they are kept in
an artifact store in the user's cache folder.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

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
from situspace.world.model import World
from situspace.world.pool import enumerate_pool, exact_distribution

# This sampling is shorter than a study's, so that a question is answered quickly.
_CHAINS = 8
_KEPT_STEPS = range(2_000, 27_000, 4)


def _draw(world: World, seed: int, whole: bool) -> np.ndarray:
    from situspace.world.block_mcmc import block_chain  # numba is slow to import

    steps = _KEPT_STEPS if whole else _KEPT_STEPS[: len(_KEPT_STEPS) // 8]
    return np.concatenate(block_chain(world, np.random.default_rng(seed).spawn(_CHAINS), steps))


class DefaultSpace:
    """A `DefaultSpace` computes a world's situations, logical forms and vectors on first use."""

    def __init__(self, files: WorldFiles, language: Language) -> None:
        self._files = files
        self._language = language
        self._world = language.world
        self._store = ArtifactStore(cache_folder() / "worlds")

    @cached_property
    def _settings(self) -> SpaceSettings:
        return SpaceSettings(**parse_yaml(DEFAULTS, read_text(ROOT / DEFAULTS)).data["space"])

    @cached_property
    def _identity(self) -> str:
        # The source is identified by checksums, which take a tenth of the time of a fingerprint.
        packages = ("io", "world", "language", "space", "api")
        code = [path for name in packages for path in sorted((PACKAGE / name).glob("*.py"))]
        texts = [[text for _, text in layers] for layers in self._files.layers.values()]
        return digest(texts, [file_checksum(path) for path in [*code, ROOT / DEFAULTS]])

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
            weights = exact_distribution(self._fitted, self.pool)
            return Distribution(self.pool, weights, exact=True)
        samples = self._cached("samples", self._sample).to_numpy()
        return Distribution(samples, np.full(len(samples), 1 / len(samples)), exact=False)

    @cached_property
    def _fitted(self) -> World:
        return fitted_world(self._world, self.pool, _draw)

    def _sample(self) -> pd.DataFrame:
        return pd.DataFrame(_draw(self._fitted, 0, True), columns=self._world.atoms)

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
        """Return each sentence's first logical form, in SMT-LIB."""
        return self._readings["formula"]

    @cached_property
    def unambiguous_forms(self) -> pd.Series:
        return self.forms[~self._readings["ambiguous"]]

    def vectors(self, kind: str | None) -> pd.DataFrame:
        """Return the atoms' vectors in a space of this kind.

        The default kind is chosen situations if the language has negation or the world states
        probabilities, and otherwise the paper's competitive layer.
        """
        negated = self.forms.str.contains("(not ", regex=False).any()
        kind = kind or ("situations" if negated or self._world.statements else "competitive")
        return self._cached(kind, lambda: self._build(kind))

    def _build(self, kind: str) -> pd.DataFrame:
        from situspace.space.competitive import train_layer

        rng = np.random.default_rng(0)
        world, known, size = self._world, self.distribution, self._settings.least_units
        samples = rng.choice(known.situations, self._settings.samples, p=known.weights)
        if kind == "competitive":
            units = train_layer(samples, size, self._settings.epochs, rng)
        else:
            forms = list(map(from_smtlib, self.forms.unique()))
            design = design_targets(world, known)
            units = choose_situations(world, samples, None, forms, world.atoms, rng, design)
        return pd.DataFrame(units.astype(float), columns=self._world.atoms)

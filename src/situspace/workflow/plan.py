"""A checked study, and the answers that the rules need from it."""

import os
import shlex
import sys
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from situspace.analysis.mixed_models import PHASES_OF
from situspace.digests import digest, file_checksum
from situspace.resources import PACKAGE
from situspace.study.archive import Archive
from situspace.study.recipes import Recipes
from situspace.study.release import Release
from situspace.study.settings import Model
from situspace.study.study import Study
from situspace.workflow.fingerprints import fingerprint, training_fingerprint

Wildcards = Any


class Plan:
    def __init__(self, study: Study) -> None:
        self.study, self.settings, self.paths = study, study.settings, study.paths
        self.recipes = Recipes(study)
        self.groups = list(self.recipes.design.groups)
        self.archive = Archive(self.settings.archive) if self.settings.archive else None
        self.release = Release(self.settings) if self.settings.release else None
        self.snapshot = self.paths.run / "snapshots" / f"{digest(study.snapshot())}.json"

    def check(self) -> None:
        if self.archive:
            self.archive.require_fit(self.study)
        if self.release and self.settings.uses_released_models:
            self.release.require_models()

    @property
    def command(self) -> str:
        """The start of every job's command. Jobs run this copy of the package, installed or not."""
        search = os.pathsep.join(filter(None, [str(PACKAGE.parent), os.environ.get("PYTHONPATH")]))
        job = shlex.join([sys.executable, "-m", "situspace.jobs", str(self.snapshot)])
        return f"PYTHONPATH={shlex.quote(search)} PYTHONUTF8=1 {job}"

    def recipe(self, job: str, *settings: object) -> str:
        """A rule's parameter: when it changes, Snakemake reruns the job."""
        return digest(fingerprint(f"jobs.{job}"), *settings)

    @property
    def spaces(self) -> list[Path]:
        return [self.paths.space(index) for index in self.settings.used_spaces]

    @property
    def given_spaces(self) -> list[str]:
        """The names of the spaces that are not trained here."""
        if self.archive and not self.release:
            return [path.stem for path in self.spaces if path.name in self.archive.checksums]
        return ["space"] if self.release or self.settings.space.source else []

    def given_space_recipe(self, wildcards: Wildcards) -> str:
        if self.archive and not self.release:
            return self.archive.checksums[f"{wildcards.space}.parquet"]
        files = [self.release.atom_vectors, self.release.entity_vectors] if self.release else []
        return self.recipe("given_space", self.recipes.space, [*map(file_checksum, files)])

    def space_of(self, wildcards: Wildcards) -> Path:
        return self.paths.space(self.settings.space_of(Model.parse(wildcards.model)))

    @cached_property
    def own_models(self) -> list[Model]:
        """Those with a folder in this run."""
        return [m for m in self.settings.models if not (self.archive and m in self.archive.models)]

    def model_files(self, name: str, architecture: str | None = None) -> list[Path]:
        models = (m for m in self.own_models if architecture in (None, m.architecture))
        return [self.paths.model(model) / name for model in models]

    def training_recipe(self, model: Model) -> str:
        settings = self.settings
        return digest(
            settings.training_of(model.architecture),
            self.recipes.entity_targets(model),
            (settings.training.engine, settings.training.device),
            training_fingerprint(settings.networks[model.architecture]),
            (self.recipes.space, self.recipes.corpus, settings.space_of(model)),
        )

    @cached_property
    def to_train(self) -> dict[str, str]:
        trained = [] if self.settings.uses_released_models else self.own_models
        return {str(model): self.training_recipe(model) for model in trained}

    def release_recipe(self, architecture: str) -> str:
        assert self.release
        structure = self.settings.networks[architecture].structure().model_dump()
        return self.recipe("released_models", structure, file_checksum(self.release.index))

    @property
    def gather_recipe(self) -> str:
        archived = self.archive and self.archive.checksums
        return self.recipe("gather", self.settings.models, self.settings.spaces, archived)

    def cell_recipe(self, wildcards: Wildcards) -> str:
        settings, statistics = self.settings, self.settings.statistics
        return self.recipe(
            "cell",
            statistics.formulas.get(wildcards.phase, {}).get(wildcards.group),
            (statistics.model_dump(exclude={"formulas"}), settings.seed),
            [(name, settings.networks[name].is_recurrent) for name in settings.architectures],
        )

    def cell_files(self, response: str) -> list[Path]:
        return [self.paths.cell(response, g, p) for p in PHASES_OF[response] for g in self.groups]

    def of_model(self, function: Callable[[Model], Any]) -> Callable[[Wildcards], Any]:
        return lambda wildcards: function(Model.parse(wildcards.model))

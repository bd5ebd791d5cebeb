"""Which of a study's models the run already has: in place, on its shelf, or not at all."""

from functools import cached_property

import pandas as pd

from situspace.io.files import read_table
from situspace.store.artifacts import ArtifactStore
from situspace.store.stamps import Record, whole_result
from situspace.study.legacy import version1
from situspace.training.data_checksum import DataChecksum
from situspace.training.trial import Trial
from situspace.workflow.plan import Plan
from situspace.workflow.steps import Freshness


class Stock:
    def __init__(self, plan: Plan, freshness: Freshness) -> None:
        self._plan, self._freshness = plan, freshness
        self._vectors: dict[int, pd.DataFrame | None] = {}
        self.shelved: list[str] = []  # to be fetched, not trained
        self.code = {
            name: plan.archive.models[name]["code"] for name in plan.archived if plan.archive
        }
        old, shelf = version1.version_1_run(plan.paths), ArtifactStore(plan.paths.store)
        to_migrate = {trial.identity for trial in old.models.values()} if old else set()
        for name, trial in plan.to_train.items():
            step = plan.steps[f"train {name}"]
            stamp = self._usable(trial, whole_result(step.outputs, step.identity))
            if not stamp:
                freshness.reject(step)
                migrated = {"code": version1.CODE} if step.identity in to_migrate else {}
                stamp = self._usable(trial, shelf.find(step.identity, step.outputs) or migrated)
                self.shelved += [name] if stamp else []
            if stamp:
                self.code[name] = stamp["code"]

    def _usable(self, trial: Trial, stamp: Record) -> Record:
        if not stamp or (self._plan.settings.retrain and stamp["code"] != self._plan.training_code):
            return {}
        vectors = self._current_vectors(trial.space_index)
        if "material" not in stamp or vectors is None or self._material is None:
            return stamp  # scoring checks the material in any case
        return stamp if stamp["material"] == self._material.checksum(trial, vectors) else {}

    @cached_property
    def _material(self) -> DataChecksum | None:
        step = self._plan.steps["corpus"]
        return (
            DataChecksum(read_table(step.outputs[0])) if self._freshness.is_current(step) else None
        )

    def _current_vectors(self, index: int) -> pd.DataFrame | None:
        if index not in self._vectors:
            path = self._plan.paths.space(index)
            (step,) = (step for step in self._plan.steps.values() if step.outputs == [path])
            self._vectors[index] = read_table(path) if self._freshness.is_current(step) else None
        return self._vectors[index]

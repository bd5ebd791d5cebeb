"""This decides which results a run already has, and so which steps are due.

It reads the files' own stamps, and never their times or .snakemake/.
"""

from collections.abc import Collection
from functools import cache, cached_property
from pathlib import Path

from situspace.io.digests import file_checksum
from situspace.io.files import read_table
from situspace.store.artifacts import ArtifactStore
from situspace.store.stamps import Record, named_files, whole_result
from situspace.training.data_checksum import DataChecksum
from situspace.training.trial import Trial
from situspace.workflow.plan import Plan
from situspace.workflow.steps import Step


class Reuse:
    """`stored` names the models that only need to be copied out of the run's store."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._last = plan, plan.last_run
        self._makers = {path: step for step in plan.results.values() for path in step.writes}
        self._rejected: set[Path] = set()
        self._current: dict[Path, bool] = {}
        self._checksum, self._read = cache(file_checksum), cache(read_table)
        self.stored = {name for name, trial in plan.to_train.items() if self._only_stored(trial)}

    @cached_property
    def is_in_force(self) -> bool:
        """Tell whether the run's folder was last used with this very plan."""
        plan, last = self._plan, self._last.record if self._last else {}
        wanted = {"settings": plan.settings.model_dump(), "results": plan.record["results"]}
        return all(last.get(key) == value for key, value in wanted.items())

    @property
    def notes(self) -> list[str]:
        """Say which models are trained again because a component has a new version."""
        before = self._last.record.get("trials", {}) if self._last else {}
        changed = [
            name
            for name, trial in self._plan.to_train.items()
            if before.get(name, {}).get("versions", trial.versions) != trial.versions
            and before[name]["identity"] != trial.identity
        ]
        note = (
            f"{len(changed)} of the models were trained with another version of their network, "
            "objective or training, so they are trained again. The earlier ones stay in the store."
        )
        return [note] if changed else []

    def force(self, names: Collection[str]) -> None:
        """Count these steps as outdated, and with them all that was made from them."""
        self._rejected |= {self._plan.steps[name].writes[0] for name in names}
        self.stored -= {name.removeprefix("train ") for name in names}
        self._current = {}

    def is_due(self, name: str, targets: Collection[Path] = ()) -> bool:
        """Tell whether a step must run, if Snakemake comes to it. `targets` are absolute paths."""
        step, plan = self._plan.steps[name], self._plan
        if name not in plan.results:
            return True
        if self.is_current(step):
            return False
        if any(path.exists() or path.absolute() in targets for path in step.writes):
            return True
        # A model that was deleted to save room is made again only if something needs it.
        is_model = step.writes[0].is_relative_to(plan.paths.run / "models")
        gathering = plan.steps["measures" if step.job == "models.measure" else "gather_scores"]
        return not (is_model and self.is_current(gathering)) or plan.settings.retrain

    def has_model(self, model: str) -> bool:
        return model in self.stored or self.is_current(self._plan.steps[f"train {model}"])

    def is_current(self, step: Step) -> bool:
        if (first := step.writes[0]) not in self._current:
            self._current[first] = first not in self._rejected and self._has_current_stamp(step)
        return self._current[first]

    def _has_current_stamp(self, step: Step) -> bool:
        stamp = whole_result(step.writes, step.identity)
        if not stamp or not (step.lasting or stamp["code"] == step.code):
            return False
        # An input that was deleted to save room leaves the result as good as it was.
        return all(
            self._checksum(path) == checksum
            and (path not in self._makers or self.is_current(self._makers[path]))
            for path, checksum in named_files(step.writes[0], stamp, "inputs").items()
            if path.is_file()
        )

    def _only_stored(self, trial: Trial) -> bool:
        step = self._plan.steps[f"train {trial}"]
        if self._is_usable(trial, whole_result(step.writes, step.identity)):
            return False
        self._rejected.add(step.writes[0])
        stamp = ArtifactStore(self._plan.paths.store).find(step.identity, step.writes)
        unstamped = self._last.unstamped_models if self._last else {}
        return self._is_usable(trial, stamp or unstamped.get(step.identity, {}))

    def _is_usable(self, trial: Trial, stamp: Record) -> bool:
        plan = self._plan
        if not stamp or (plan.settings.retrain and stamp["code"] != plan.training_code):
            return False
        space = plan.paths.space(trial.space_index)
        if "material" not in stamp or not (self._data and self.is_current(self._makers[space])):
            return True  # scoring checks the data in any case
        return bool(stamp["material"] == self._data.checksum(trial, self._read(space)))

    @cached_property
    def _data(self) -> DataChecksum | None:
        step = self._plan.steps["corpus"]
        return DataChecksum(read_table(step.writes[0])) if self.is_current(step) else None

"""These classes give the shape of a study's sections `training` and `networks`."""

from typing import Any, Self

from pydantic import create_model, model_validator

from situspace.io.documents import Schema
from situspace.io.field_types import Count, NotNegative
from situspace.networks.spec import NetworkEntry
from situspace.training.config import ScheduleKeys, TrainingKeys


class _RunKeys(TrainingKeys):
    save_seconds: NotNegative


class Training(_RunKeys):
    """The section `training` also has settings that decide no result."""

    jobs_per_gpu: Count

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.engine == "compiled" and self.device != "cpu":
            raise ValueError("the compiled engine runs on the CPU only: set engine to auto")
        return self


_OPTIONAL_KEYS: dict[str, Any] = {
    name: (field.rebuild_annotation() | None, None) for name, field in _RunKeys.model_fields.items()
}
_Overrides: Any = create_model("_Overrides", __base__=Schema, **_OPTIONAL_KEYS)


class NetworkSpec(_Overrides, ScheduleKeys, NetworkEntry):
    """An entry under `networks` has a structure, a schedule, and any key of `training`."""

    label: str | None = None
    recurrent: bool | None = None
    follow_up: bool = False

    @model_validator(mode="before")
    @classmethod
    def _with_usual_schedule(cls, entry: object) -> object:
        usual = {"peak_rate": [5e-3], "warmup_epochs": 1, "patience": 2}
        if not isinstance(entry, dict):
            return entry
        if str(entry.get("family")).strip().lower() == "retrieval_integration":
            # Nothing bounds its recurrent state, so it gets a gentler schedule.
            usual = {"peak_rate": [1e-3], "warmup_epochs": 20, "patience": 50}
        return usual | entry

    @property
    def is_recurrent(self) -> bool:
        return self.kind.recurrent if self.recurrent is None else self.recurrent

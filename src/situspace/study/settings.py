"""The shape of a study's settings. Their defaults and meanings are in workflow_config.yaml."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    TypeAdapter,
    field_validator,
    model_validator,
)

from situspace.analysis.formula_check import check_formula
from situspace.errors import suggestion
from situspace.experiment.objectives import OBJECTIVES
from situspace.io.documents import ListOf, MapOf, Schema
from situspace.io.field_types import Count, Lower, NotNegative, OptionalPath, Positive
from situspace.io.files import FORMAT_VERSION
from situspace.networks.spec import RECURRENT, Structure
from situspace.space.settings import SpaceSettings
from situspace.training.trial import PAPER_CONDITIONS, ModelKey, TrainingConfig
from situspace.world.sampling_settings import Sampling


def _distinct(values: list[Any]) -> list[Any]:
    for value in values:
        if values.count(value) > 1:
            raise ValueError(f"{value!r} is listed twice")
    return values


def _folder_name(name: str) -> str:
    if not re.fullmatch(r"\w([\w .+-]*[\w+-])?", name):
        raise ValueError(f"'{name}' must be one folder's name: letters, digits, space, _ . + or -")
    return name


def _objective(name: str) -> str:
    if name not in (known := [*OBJECTIVES, "entities"]):
        raise ValueError(f"unknown objective '{name}'{suggestion(name, known)}")
    return name


def _one_rule(value: object) -> object:
    if isinstance(value, list):
        raise ValueError("takes one rule; to compare the two, set `objectives: [atoms]`")
    return value


def _batch_size(value: object) -> object:
    if str(value).strip().lower() == "all":
        return "all"
    try:
        return TypeAdapter(Count).validate_python(value)
    except ValueError:
        raise ValueError(f"should be a whole number from 1, or `all`, not {value!r}") from None


Distinct = AfterValidator(_distinct)
Engine = Annotated[Literal["auto", "compiled", "torch"], Lower]
Device = Annotated[str, Lower, Field(pattern=r"^(cpu|cuda(:\d+)?)$")]
Validation = Annotated[Literal["held_out", "training_share", "last_epoch"], Lower]
BatchSize = Annotated[int | Literal["all"], BeforeValidator(_batch_size)]
Loss = Annotated[Literal["mse", "cross_entropy"], Lower]
TargetsAt = Annotated[Literal["last_word", "every_word"], Lower]
Radius = Annotated[float, Field(ge=0, lt=0.5)]
Fraction = Annotated[float, Field(gt=0, le=1)]
Share = Annotated[float, Field(gt=0, le=0.5)]


class Training(Schema):
    epochs: Count
    batch_size: BatchSize
    engine: Engine
    device: Device
    jobs_per_gpu: Count = 4
    minimum_rate: Positive = 1e-4
    weight_decay: NotNegative = 1e-5
    clip_norm: Positive = 3.0
    validation: Validation = "held_out"
    validation_share: Share = 0.1
    save_seconds: NotNegative = 5
    loss: Loss = "mse"
    targets_at: TargetsAt = "last_word"
    zero_error_radius: Radius = 0
    fraction: Fraction = 1

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.engine == "compiled" and self.device != "cpu":
            raise ValueError("the compiled engine runs on the CPU only: set engine to auto")
        return self


class NetworkSpec(Structure):
    """An entry of the catalogue."""

    peak_rate: ListOf[Annotated[float, Field(gt=0, le=10)]] = Field([5e-3], min_length=1)
    warmup_epochs: int = Field(1, ge=0)
    patience: Count = 2
    label: str | None = None
    recurrent: bool | None = None
    follow_up: bool = False
    # Each of these overrides the key of `training`.
    epochs: Count | None = None
    batch_size: BatchSize | None = None
    engine: Engine | None = None
    device: Device | None = None
    minimum_rate: Positive | None = None
    weight_decay: NotNegative | None = None
    clip_norm: Positive | None = None
    validation: Validation | None = None
    validation_share: Share | None = None
    save_seconds: NotNegative | None = None
    loss: Loss | None = None
    targets_at: TargetsAt | None = None
    zero_error_radius: Radius | None = None
    fraction: Fraction | None = None

    @property
    def is_recurrent(self) -> bool:
        return self.family in RECURRENT if self.recurrent is None else self.recurrent


Formulas = MapOf[Annotated[str, AfterValidator(check_formula)] | None]


class Statistics(Schema):
    selection: bool = True
    correlate_slopes: bool = False
    alpha: float = Field(0.05, gt=0, lt=1)
    formulas: MapOf[Formulas] = {}


class Settings(Schema):
    format_version: int = Field(FORMAT_VERSION, ge=1, le=FORMAT_VERSION)
    study: Annotated[str, AfterValidator(_folder_name)]
    question: str | None = None
    world: str
    seed: int = Field(ge=0)
    sampling: Sampling
    space: SpaceSettings
    spaces: Count = 1
    networks: MapOf[NetworkSpec]
    architectures: Annotated[ListOf[Annotated[str, Lower]], Distinct] = Field(min_length=1)
    entities: Annotated[ListOf[bool], Distinct]
    # Stored settings that lack this key are from before there was a choice.
    entity_targets: Annotated[Literal["roles", "atoms"], Lower, BeforeValidator(_one_rule)] = (
        "atoms"
    )
    objectives: Annotated[ListOf[Annotated[str, Lower, AfterValidator(_objective)]], Distinct] = []
    splits: Annotated[ListOf[Annotated[int, Field(ge=0)]], Distinct] = Field(min_length=1)
    seeds: int = Field(ge=1, le=1000)
    training: Training
    frequencies: OptionalPath = None
    items: OptionalPath = None
    statistics: Statistics = Statistics()
    release: OptionalPath = None
    from_release: Annotated[Literal["all", "vectors"], Lower] = "all"
    archive: OptionalPath = None
    retrain: bool = False

    @field_validator("networks")
    @classmethod
    def _check_names(cls, networks: dict[str, NetworkSpec]) -> dict[str, NetworkSpec]:
        for name in networks:
            if not re.fullmatch(r"\w[\w.-]*", name) or name == "all":
                raise ValueError(f"'{name}' cannot name a network: use letters, digits, _ . or -")
        return networks

    @property
    def conditions(self) -> list[str]:
        """The objectives, as models are named after them."""
        paper = [PAPER_CONDITIONS[entities] for entities in sorted(self.entities)]
        further = ["entities" if name == self.entity_targets else name for name in self.objectives]
        ranked = sorted([*paper, *further], key=lambda name: (name != "truth", name != "entities"))
        return list(dict.fromkeys(ranked))

    def objective_of(self, condition: str) -> str:
        return self.entity_targets if condition == "entities" else condition

    @property
    def models(self) -> list[ModelKey]:
        return [
            ModelKey(architecture, condition, split, seed)
            for architecture in self.architectures
            for condition in self.conditions
            for split in sorted(self.splits)
            for seed in range(self.seeds)
        ]

    @property
    def tested_splits(self) -> list[int]:
        """Those that hold sentences out."""
        return [split for split in self.splits if split]

    @property
    def used_spaces(self) -> range:
        return range(min(self.spaces, self.seeds))

    @property
    def uses_released_models(self) -> bool:
        return bool(self.release) and self.from_release == "all"

    def space_of(self, model: ModelKey) -> int:
        return model.seed % self.spaces

    def label(self, architecture: str) -> str:
        return self.networks[architecture].label or architecture

    def training_of(self, architecture: str) -> dict[str, Any]:
        """`training`, with the network's own keys laid over it."""
        return self.training.model_dump() | self.networks[architecture].model_dump(
            exclude_none=True
        )

    def structure_of(self, architecture: str) -> Structure:
        """Attention that is taught at every word must not see the words to come."""
        structure = self.networks[architecture].structure()
        if structure.attends and self.training_of(architecture)["targets_at"] == "every_word":
            structure.causal = True
        return structure

    def training_config(self, architecture: str, split: int | None = None) -> TrainingConfig:
        own = self.training_of(architecture)
        if own["validation"] == "held_out" and not (self.tested_splits if split is None else split):
            own["validation"] = "last_epoch"
        if len(own["peak_rate"]) > 1:  # a sweep must not look at held-out sentences
            own["validation"] = "training_share"
        if own["validation"] != "training_share":
            own["validation_share"] = 0
        return TrainingConfig(**{key: own[key] for key in TrainingConfig.model_fields})

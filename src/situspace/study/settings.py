"""The shape of a study's settings. Their defaults and meanings are in workflow_config.yaml."""

import re
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from situspace.analysis.pinned import check_formula
from situspace.documents import ListOf, MapOf, Schema
from situspace.networks.spec import EntityRule, Lower, NetworkSpec, Validation


def _distinct(values: list[Any]) -> list[Any]:
    for value in values:
        if values.count(value) > 1:
            raise ValueError(f"{value!r} is listed twice")
    return values


def _unset(value: object) -> object:
    return None if str(value).lower() in ("", "none", "null", "~", "false") else value


def _folder_name(name: str) -> str:
    if not re.fullmatch(r"\w([\w .+-]*[\w+-])?", name):
        raise ValueError(f"'{name}' must be one folder's name: letters, digits, space, _ . + or -")
    return name


Count = Annotated[int, Field(ge=1)]
OptionalPath = Annotated[str | None, BeforeValidator(_unset)]


class Sampling(Schema):
    chains: Count
    steps: Count
    burn_in: int = Field(ge=0)
    thin: Count
    fixed_atoms: ListOf[Annotated[int, Field(ge=0)]] = Field(min_length=1, max_length=2)
    method: Annotated[Literal["auto", "pool", "blocks"], Lower] = "auto"
    pool_limit: Count = 1_000_000
    source: OptionalPath = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.burn_in >= self.steps:
            raise ValueError(f"burn_in ({self.burn_in}) must be less than steps ({self.steps})")
        if self.fixed_atoms[0] > self.fixed_atoms[-1]:
            raise ValueError(f"fixed_atoms {self.fixed_atoms} should be [fewest, most]")
        return self


class SpaceSettings(Schema):
    units: int = Field(ge=2)
    samples: Count
    epochs: Count
    source: OptionalPath = None


class Training(Schema):
    epochs: Count
    batch_size: Count
    engine: Annotated[Literal["auto", "compiled", "torch"], Lower]
    device: Annotated[str, Lower, Field(pattern=r"^(cpu|cuda(:\d+)?)$")]
    jobs_per_gpu: Count = 4
    minimum_rate: float = Field(1e-4, gt=0)
    weight_decay: float = Field(1e-5, ge=0)
    clip_norm: float = Field(3.0, gt=0)
    validation: Validation = "held_out"
    validation_share: float = Field(0.1, gt=0, le=0.5)
    save_seconds: float = Field(5, ge=0)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.engine == "compiled" and self.device != "cpu":
            raise ValueError("the compiled engine runs on the CPU only: set engine to auto")
        return self


Formulas = MapOf[Annotated[str, AfterValidator(check_formula)] | None]


class Statistics(Schema):
    selection: bool = True
    correlate_slopes: bool = False
    alpha: float = Field(0.05, gt=0, lt=1)
    formulas: MapOf[Formulas] = {}


class Model(NamedTuple):
    architecture: str
    entities: bool
    split: int
    seed: int

    def __str__(self) -> str:
        targets = "entities" if self.entities else "truth"
        return f"{self.architecture}_{targets}_split{self.split}_seed{self.seed}"

    @classmethod
    def parse(cls, name: str) -> "Model":
        architecture, targets, split, seed = name.rsplit("_", 3)
        return cls(architecture, targets == "entities", int(split[5:]), int(seed[4:]))


class Settings(Schema):
    format_version: int = Field(1, ge=1, le=1)
    study: Annotated[str, AfterValidator(_folder_name)]
    world: str
    seed: int = Field(ge=0)
    sampling: Sampling
    space: SpaceSettings
    spaces: Count = 1
    networks: MapOf[NetworkSpec]
    architectures: Annotated[ListOf[Annotated[str, Lower]], AfterValidator(_distinct)] = Field(
        min_length=1
    )
    entities: Annotated[ListOf[bool], AfterValidator(_distinct)] = Field(min_length=1)
    entity_targets: EntityRule = "atoms"  # what stored settings without this key were trained on
    splits: Annotated[ListOf[Count], AfterValidator(_distinct)] = Field(min_length=1)
    seeds: int = Field(ge=1, le=1000)
    training: Training
    statistics: Statistics = Statistics()
    release: OptionalPath = None
    from_release: Annotated[Literal["all", "vectors"], Lower] = "all"
    archive: OptionalPath = None

    @field_validator("networks")
    @classmethod
    def _check_names(cls, networks: dict[str, NetworkSpec]) -> dict[str, NetworkSpec]:
        for name in networks:
            if not re.fullmatch(r"\w[\w.-]*", name) or name == "all":
                raise ValueError(f"'{name}' cannot name a network: use letters, digits, _ . or -")
        return networks

    @property
    def models(self) -> list[Model]:
        return [
            Model(architecture, entities, split, seed)
            for architecture in self.architectures
            for entities in sorted(self.entities)
            for split in sorted(self.splits)
            for seed in range(self.seeds)
        ]

    @property
    def used_spaces(self) -> range:
        return range(min(self.spaces, self.seeds))

    def space_of(self, model: Model) -> int:
        return model.seed % self.spaces

    def label(self, architecture: str) -> str:
        return self.networks[architecture].label or architecture

    @property
    def uses_released_models(self) -> bool:
        return bool(self.release) and self.from_release == "all"

    def entity_rule_of(self, model: Model) -> str | None:
        rule = self.networks[model.architecture].entity_targets or self.entity_targets
        return rule if model.entities else None

    def validation_of(self, architecture: str) -> str:
        """A sweep of rates must not look at held-out sentences."""
        network = self.networks[architecture]
        if len(network.peak_rate) > 1:
            return "training_share"
        return network.validation or self.training.validation

    def training_of(self, architecture: str) -> dict[str, Any]:
        """The settings that decide an architecture's weights, apart from the engine."""
        network = self.networks[architecture].model_dump(
            exclude={"label", "recurrent", "follow_up", "validation", "entity_targets"}
        )
        shared = self.training.model_dump(
            include={"epochs", "batch_size", "minimum_rate", "weight_decay", "clip_norm"}
        )
        validation = self.validation_of(architecture)
        share = self.training.validation_share if validation == "training_share" else 0
        return network | shared | {"validation": validation, "share": share, "seed": self.seed}

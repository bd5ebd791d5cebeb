"""These classes give the shape of a study's settings, which workflow_config.yaml explains."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ModelWrapValidatorHandler,
    PrivateAttr,
    field_serializer,
    field_validator,
    model_validator,
)

from situspace.analysis.formula_check import check_formula
from situspace.errors import suggestion
from situspace.experiment.human_settings import HumanSettings
from situspace.experiment.objectives import OBJECTIVES
from situspace.io.documents import ListOf, MapOf, Schema, as_list
from situspace.io.field_types import (
    MAX_COUNT,
    Count,
    Lower,
    OptionalPath,
    whole_number_or,
)
from situspace.io.files import FORMAT_VERSION
from situspace.language.draws import Draws
from situspace.networks.spec import Structure
from situspace.space.settings import SpaceSettings
from situspace.training.config import TrainingConfig
from situspace.training.settings import NetworkSpec, Training
from situspace.training.trial import PAPER_CONDITIONS, ModelKey
from situspace.world.sampling_settings import Sampling

DRAWN = "drawn"
EACH = "each"
MOST_SEEDS = 1000


def asks_for_draws(splits: object) -> bool:
    return [str(value).strip().lower() for value in as_list(splits)] == [DRAWN]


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


_EachIsMost = BeforeValidator(lambda spaces: MOST_SEEDS if spaces == EACH else spaces)
Distinct = AfterValidator(_distinct)


Formulas = MapOf[Annotated[str, AfterValidator(check_formula)] | None]


class Statistics(Schema):
    method: Annotated[Literal["paper", "replicates"], Lower] = "paper"
    selection: bool = True
    correlate_slopes: bool = False
    alpha: float = Field(0.05, gt=0, lt=1)
    formulas: MapOf[Formulas] = {}


class Decision(Schema):
    """A decision names what the answer at the top of a report is computed from."""

    network: Annotated[str, Lower] | None = None
    questions: MapOf[Annotated[ListOf[str], Field(min_length=1)]] = {}  # each with its claims


class Settings(Schema):
    format_version: int = Field(FORMAT_VERSION, ge=1, le=FORMAT_VERSION)
    study: Annotated[str, AfterValidator(_folder_name)]
    question: str | None = None
    decided_by: Decision | None = None
    world: str
    seed: int = Field(ge=0)
    sampling: Sampling
    space: SpaceSettings
    spaces: Annotated[int, Field(ge=1), _EachIsMost, whole_number_or(EACH, 1, MAX_COUNT)] = 1
    networks: MapOf[NetworkSpec]
    architectures: Annotated[ListOf[Annotated[str, Lower]], Distinct] = Field(min_length=1)
    entities: Annotated[ListOf[bool], Distinct]
    # Stored settings that lack this key are from before there was a choice.
    entity_targets: Annotated[Literal["roles", "atoms"], Lower, BeforeValidator(_one_rule)] = (
        "atoms"
    )
    objectives: Annotated[ListOf[Annotated[str, Lower, AfterValidator(_objective)]], Distinct] = []
    splits: Annotated[ListOf[Annotated[int, Field(ge=0)]], Distinct] = Field(min_length=1)
    seeds: int = Field(ge=1, le=MOST_SEEDS)
    training: Training
    readings: Annotated[Literal["first", "each"], Lower] = "first"
    frequencies: OptionalPath = None
    items: OptionalPath = None
    human: HumanSettings | None = None
    claims: OptionalPath = None
    statistics: Statistics = Statistics()
    release: OptionalPath = None
    from_release: Annotated[Literal["all", "vectors"], Lower] = "all"
    archive: OptionalPath = None
    archive_every: Count = 1
    retrain: bool = False
    _drawn: bool = PrivateAttr(False)

    @model_validator(mode="wrap")
    @classmethod
    def _number_the_draws(cls, data: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        """With `splits: drawn`, seed n has the split n + 1, since split 0 holds nothing out."""
        if not (isinstance(data, dict) and asks_for_draws(data.get("splits"))):
            return validate(data)
        settings = validate(data | {"splits": [1]})
        settings.splits, settings._drawn = list(range(1, settings.seeds + 1)), True
        return settings

    @field_serializer("splits")
    def _as_asked(self, splits: list[int]) -> list[int] | str:
        return DRAWN if self._drawn else splits

    @field_serializer("spaces")
    def _as_a_word(self, spaces: int) -> int | str:
        return EACH if spaces == MOST_SEEDS else spaces

    @field_validator("networks")
    @classmethod
    def _check_names(cls, networks: dict[str, NetworkSpec]) -> dict[str, NetworkSpec]:
        for name in networks:
            if not re.fullmatch(r"\w[\w.-]*", name) or name == "all":
                raise ValueError(f"'{name}' cannot name a network: use letters, digits, _ . or -")
        return networks

    @property
    def conditions(self) -> list[str]:
        """Return the objectives, as models are named after them."""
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
            for seed in self.seeds_of(split)
        ]

    @property
    def trained_architectures(self) -> list[str]:
        """Return the networks that the study trains, which leaves out those with `outputs`."""
        return [name for name in self.architectures if not self.networks[name].outputs]

    @property
    def readers(self) -> list[str]:
        """Return the networks whose readout reads a situation."""
        return [name for name in self.architectures if self.networks[name].reads_situations]

    @property
    def draws(self) -> Draws | None:
        return Draws(self.seed, self.seeds) if self._drawn else None

    def seeds_of(self, split: int) -> range:
        return range(split - 1, split) if self._drawn else range(self.seeds)

    @property
    def tested_pairs(self) -> list[tuple[int, int]]:
        """Return each space with each split that holds sentences out for one of its models."""
        return sorted({(self.space_of(model), model.split) for model in self.models if model.split})

    @property
    def tested_splits(self) -> list[int]:
        """Return the splits that hold sentences out."""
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
        """Return the section `training`, with the network's own keys laid over it."""
        own = self.networks[architecture].model_dump(exclude_none=True)
        return self.training.model_dump() | own

    def structure_of(self, architecture: str) -> Structure:
        """Return the network's structure, with what its training calls for.

        Attention that is taught at every word is causal, and cross-entropy needs logistic outputs.
        """
        structure = self.networks[architecture].structure()
        training = self.training_of(architecture)
        if structure.attends and training["targets_at"] == "every_word":
            structure.causal = True
        if structure.retrieves and training["loss"] == "cross_entropy":
            structure.logistic_output = True
        return structure

    def training_config(self, architecture: str, split: int | None = None) -> TrainingConfig:
        keys = self.training_of(architecture)
        holds_out = self.tested_splits if split is None else split
        if keys["validation"] == "held_out" and not holds_out:
            keys["validation"] = "last_epoch"
        if len(keys["peak_rate"]) > 1:  # a sweep must not look at held-out sentences
            keys["validation"] = "training_share"
        if self.networks[architecture].outputs:  # all its training sentences count as used
            keys |= {"validation": "last_epoch", "fraction": 1}
        if keys["validation"] != "training_share":
            keys["validation_share"] = 0
        return TrainingConfig(**{key: keys[key] for key in TrainingConfig.model_fields})

"""This module defines the section `sampling` of a study's settings."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from situspace.io.documents import ListOf
from situspace.io.field_types import Count, Lower
from situspace.world.limits import POOL_LIMIT
from situspace.world.sources import Source


class Sampling(Source):
    chains: Count
    steps: Count
    burn_in: int = Field(ge=0)
    thin: Count
    fixed_atoms: ListOf[Annotated[int, Field(ge=0)]] = Field(min_length=1, max_length=2)
    method: Annotated[Literal["auto", "pool", "blocks"], Lower] = "auto"
    exact: bool = False  # with `auto`, an enumerated world is drawn without chains
    pool_limit: Count = POOL_LIMIT

    @property
    def kept_steps(self) -> range:
        return range(self.burn_in, self.steps, self.thin)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.burn_in >= self.steps:
            raise ValueError(f"burn_in ({self.burn_in}) must be less than steps ({self.steps})")
        if self.fixed_atoms[0] > self.fixed_atoms[-1]:
            raise ValueError(f"fixed_atoms {self.fixed_atoms} should be [fewest, most]")
        return self

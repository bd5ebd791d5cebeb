"""This module defines the section `sampling` of a study's settings."""

from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from situspace.io.documents import ListOf
from situspace.io.field_types import Count, Lower
from situspace.world import limits
from situspace.world.sources import Source


class Sampling(Source):
    chains: int = Field(ge=1, le=limits.MAX_CHAINS)
    steps: int = Field(ge=1, le=limits.MAX_STEPS)
    burn_in: int = Field(ge=0)
    thin: Count
    fixed_atoms: ListOf[Annotated[int, Field(ge=0)]] = Field(min_length=1, max_length=2)
    method: Annotated[Literal["auto", "pool", "blocks"], Lower] = "auto"
    exact: bool = False  # with `auto`, an enumerated world is drawn without chains
    pool_limit: int = Field(limits.POOL_LIMIT, ge=1)  # pool.py also limits the memory

    @property
    def kept_steps(self) -> range:
        return range(self.burn_in, self.steps, self.thin)

    def size_faults(self, atoms: int) -> Iterator[str]:
        """Describe the first limit that sampling a world of this many atoms would exceed."""
        samples = self.chains * len(self.kept_steps)
        sizes = {
            "chains × steps × atoms": (self.chains * self.steps * atoms, limits.MAX_SAMPLING_WORK),
            "the number of samples": (samples, limits.MAX_SAMPLES),
            "samples × atoms": (samples * atoms, limits.MAX_SAMPLED_VALUES),
        }
        for name, (size, limit) in () if self.source else sizes.items():
            if size > limit:
                remedy = "lower `chains` or `steps`" + ", or raise `thin`" * ("samples" in name)
                yield f"{name} is {size:,}, and the limit is {limit:,}: {remedy}"
                return

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.burn_in >= self.steps:
            raise ValueError(f"burn_in ({self.burn_in}) must be less than steps ({self.steps})")
        if self.fixed_atoms[0] > self.fixed_atoms[-1]:
            raise ValueError(f"fixed_atoms {self.fixed_atoms} should be [fewest, most]")
        return self

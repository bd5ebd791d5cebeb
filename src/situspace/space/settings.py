"""This module defines the section `space` of a study's settings."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from situspace.io.field_types import Count, Lower
from situspace.world.sources import Source


class SpaceSettings(Source):
    kind: Annotated[Literal["competitive", "situations"], Lower] = "competitive"
    # Snakemake and YAML may both turn the word `none` into None.
    witnesses: Annotated[
        Literal["none", "atoms", "sentences"], Lower, BeforeValidator(lambda value: value or "none")
    ] = "none"
    units: int = Field(ge=2)
    samples: Count
    epochs: Count

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.witnesses != "none" and self.kind != "situations":
            raise ValueError("`witnesses` needs `kind: situations`")
        return self

"""The section `space` of a study's settings."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from situspace.documents import Schema
from situspace.values import Count, Lower, OptionalPath


class SpaceSettings(Schema):
    kind: Annotated[Literal["competitive", "situations"], Lower] = "competitive"
    # Snakemake and YAML may both turn the word `none` into nothing.
    witnesses: Annotated[
        Literal["none", "atoms", "sentences"], Lower, BeforeValidator(lambda value: value or "none")
    ] = "none"
    units: int = Field(ge=2)
    samples: Count
    epochs: Count
    source: OptionalPath = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.witnesses != "none" and self.kind != "situations":
            raise ValueError("`witnesses` needs `kind: situations`")
        return self

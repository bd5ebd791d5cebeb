"""This module defines the section `space` of a study's settings."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from situspace.io.field_types import Lower, whole_number_or
from situspace.world.sources import Source

MOST_UNITS = 20_000
MOST_UPDATES = 10**11  # units × samples × epochs of a layer; the paper's has about 10**8
AUTO_SIZES = (150, 200, 250, 300, 400, 500, 600, 800, 1000, 1250, 1500, 2000)


class SpaceSettings(Source):
    kind: Annotated[Literal["competitive", "situations"], Lower] = "competitive"
    # Snakemake and YAML may both turn the word `none` into None.
    witnesses: Annotated[
        Literal["none", "atoms", "sentences"], Lower, BeforeValidator(lambda value: value or "none")
    ] = "none"
    units: Annotated[int | Literal["auto"], whole_number_or("auto", 2, MOST_UNITS)]
    match_items: bool | None = None  # by default, where `units` is auto or probabilities are stated
    samples: int = Field(ge=1, le=10_000_000)
    epochs: int = Field(ge=1, le=100_000)

    @model_validator(mode="after")
    def _check(self) -> Self:
        needing_situations = {
            "`witnesses`": self.witnesses != "none",
            "`match_items`": self.match_items,
        }
        for key, is_set in needing_situations.items():
            if is_set and self.kind != "situations":
                raise ValueError(f"{key} needs `kind: situations`")
        if self.kind == "competitive":
            self.units = self.least_units
            if self.units * self.samples * self.epochs > MOST_UPDATES:
                raise ValueError(f"units × samples × epochs should be at most {MOST_UPDATES:,}")
        return self

    @property
    def fixed_units(self) -> int | None:
        return None if self.units == "auto" else self.units

    @property
    def least_units(self) -> int:
        """Return the number of units, as far as it is known before the space is built."""
        return self.fixed_units or AUTO_SIZES[0]

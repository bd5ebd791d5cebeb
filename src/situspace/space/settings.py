"""This module defines the section `space` of a study's settings."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from situspace.io.documents import Schema
from situspace.io.field_types import Lower
from situspace.world.sources import Source

MOST_UNITS = 20_000
MOST_UPDATES = 10**11  # units × samples × epochs of a layer; the paper's has about 10**8
AUTO_SIZES = (150, 200, 250, 300, 400, 500, 600, 800, 1000, 1250, 1500, 2000)


def _units(value: object) -> object:
    if str(value).strip().lower() == "auto":
        return "auto"
    try:
        return _Size(units=value).units
    except ValueError:
        raise ValueError(
            f"should be a whole number from 2 to {MOST_UNITS:,}, or `auto`, not {value!r}"
        ) from None


class _Size(Schema):
    units: int = Field(ge=2, le=MOST_UNITS)


class SpaceSettings(Source):
    kind: Annotated[Literal["competitive", "situations"], Lower] = "competitive"
    # Snakemake and YAML may both turn the word `none` into None.
    witnesses: Annotated[
        Literal["none", "atoms", "sentences"], Lower, BeforeValidator(lambda value: value or "none")
    ] = "none"
    units: Annotated[int | Literal["auto"], BeforeValidator(_units)]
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

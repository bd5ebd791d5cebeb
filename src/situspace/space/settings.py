"""The section `space` of a study's settings."""

from pydantic import Field

from situspace.values import Count
from situspace.world.sources import Source


class SpaceSettings(Source):
    units: int = Field(ge=2)
    samples: Count
    epochs: Count

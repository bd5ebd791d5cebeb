"""The section `space` of a study's settings."""

from pydantic import Field

from situspace.documents import Schema
from situspace.values import Count, OptionalPath


class SpaceSettings(Schema):
    units: int = Field(ge=2)
    samples: Count
    epochs: Count
    source: OptionalPath = None

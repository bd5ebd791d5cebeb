"""These settings import a text matrix in place of the result that a stage would compute."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from situspace.io.documents import MapOf, Schema
from situspace.io.field_types import OptionalPath
from situspace.world.signature import Atoms


class Source(Schema):
    source: OptionalPath = None
    names: MapOf[Annotated[Atoms, Field(min_length=1)]] = {}  # maps the file's names to the world's

    @model_validator(mode="after")
    def _names_need_a_file(self) -> Self:
        if self.names and not self.source:
            raise ValueError("`names` is about the columns of `source`, which is not set")
        return self

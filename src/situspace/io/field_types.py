"""These field types accept the values of settings in the forms that people type."""

from typing import Annotated

from pydantic import BeforeValidator, Field


def _none_if_unset(value: object) -> object:
    return None if str(value).lower() in ("", "none", "null", "~", "false") else value


Lower = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
MAX_COUNT = 1_000_000_000
Count = Annotated[int, Field(ge=1, le=MAX_COUNT)]
Positive = Annotated[float, Field(gt=0)]
NotNegative = Annotated[float, Field(ge=0)]
OptionalPath = Annotated[str | None, BeforeValidator(_none_if_unset)]

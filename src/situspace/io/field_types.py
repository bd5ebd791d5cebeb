"""These field types accept the values of settings in the forms that people type."""

from typing import Annotated

from pydantic import BeforeValidator, Field, create_model

from situspace.io.documents import Schema


def _none_if_unset(value: object) -> object:
    return None if str(value).lower() in ("", "none", "null", "~", "false") else value


def whole_number_or(word: str, least: int, most: int) -> BeforeValidator:
    """Return a validator that accepts a whole number within these limits, or else this one word."""
    schema = create_model("WholeNumber", __base__=Schema, number=(int, Field(ge=least, le=most)))

    def validate(value: object) -> object:
        if str(value).strip().lower() == word:
            return word
        try:
            return schema.model_validate({"number": value}).model_dump()["number"]
        except ValueError:
            raise ValueError(
                f"should be a whole number from {least} to {most:,}, or `{word}`, not {value!r}"
            ) from None

    return BeforeValidator(validate)


Lower = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
MAX_COUNT = 1_000_000_000
Count = Annotated[int, Field(ge=1, le=MAX_COUNT)]
Positive = Annotated[float, Field(gt=0)]
NotNegative = Annotated[float, Field(ge=0)]
OptionalPath = Annotated[str | None, BeforeValidator(_none_if_unset)]

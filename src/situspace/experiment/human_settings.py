"""These settings name a file of people's responses to the items, and its columns."""

from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from situspace.io.documents import Document, ListOf, Schema

KEYS = ("experiment", "item", "condition", "position")  # which join a row to the items


def lay_over(lower: Document, upper: Document) -> Document:
    """Merge two layers of settings. A `source` credits its own file, and no other."""
    merged = lower.under(upper)
    old, new = (layer.data.get("human") for layer in (lower, upper))
    if isinstance(old, dict) and isinstance(new, dict) and old.get("file"):
        moved = (
            Path(str(new.get("file", old["file"]))).resolve() != Path(str(old["file"])).resolve()
        )
        merged.data["human"] |= {"source": new.get("source")} if moved else {}
    return merged


class HumanSettings(Schema):
    """With a `subject` column, each row of the file is a trial. Without one, it holds means."""

    file: str
    responses: ListOf[str] = Field(min_length=1)
    subject: str | None = None
    covariates: ListOf[str] = []
    measures: ListOf[str] = []  # those to regress on; all if this is empty
    source: str | None = None  # whom the report credits for the data
    # A column of the file may have another name than its key.
    experiment: str | None = None
    item: str | None = None
    condition: str | None = None
    position: str | None = None
    repetition: str | None = None  # tells a person's readings of one sentence apart

    @property
    def key_columns(self) -> dict[str, str]:
        return {key: getattr(self, key) or key for key in KEYS}

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.covariates and not self.subject:
            raise ValueError("`covariates` are for trials, which need a `subject`")
        names = [name.lower() for name in (*self.responses, *self.covariates, self.subject or "")]
        for name in (name for name in names if names.count(name) > 1):
            raise ValueError(f"the column '{name}' is named twice")
        return self

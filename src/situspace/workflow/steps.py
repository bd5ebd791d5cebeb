"""A step is one job of the workflow, with the files that it reads and writes."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from situspace.io.fingerprints import fingerprint

Files = dict[str, Path | list[Path]]


class Activity(StrEnum):
    """The line of progress names the first of these that is under way."""

    EMBEDDING = "embedding"
    TRAINING = "training"
    SPACE = "building the space"
    SENTENCES = "generating sentences"
    SCORING = "scoring"
    STATISTICS = "fitting mixed models"
    REPORT = "making the report"


def _flat(files: Files) -> list[Path]:
    return [p for value in files.values() for p in (value if isinstance(value, list) else [value])]


@dataclass(frozen=True)
class Step:
    """A step calls a function of jobs/, with its inputs, outputs and arguments by name."""

    job: str  # such as "models.score"
    identity: str
    inputs: Files = field(default_factory=dict)
    outputs: Files = field(default_factory=dict)
    arguments: dict[str, Any] = field(default_factory=dict)
    activity: Activity | None = None
    after: list[Path] = field(default_factory=list)  # files that it waits for, but does not read
    code: str = ""  # a digest of the source that it runs; by default, that of its job
    lasting: bool = False  # its result is kept when only the code changes
    user_files: dict[str, str] = field(default_factory=dict)  # each with its digest

    def __post_init__(self) -> None:
        object.__setattr__(self, "code", self.code or fingerprint(self.module))

    @property
    def module(self) -> str:
        return f"workflow.jobs.{self.job.partition('.')[0]}"

    @property
    def reads(self) -> list[Path]:
        return _flat(self.inputs)

    @property
    def writes(self) -> list[Path]:
        """Return the outputs. The first one holds the stamp that stands for them all."""
        return _flat(self.outputs)


Steps = dict[str, Step]

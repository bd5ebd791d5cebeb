"""This module is the one place that spells the names of a study's files."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

RUNS = Path("data/runs")
REPORTS = Path("reports")
_SUFFIXES = {"table": ("csv", "md", "tex"), "figure": ("pdf", "png")}


def space_name(index: int) -> str:
    return f"space_{index}" if index else "space"


@dataclass(frozen=True)
class Paths:
    """A study has one folder for its run, and one for its report."""

    run: Path
    report: Path

    @classmethod
    def of(cls, study: str) -> "Paths":
        return cls(RUNS / study, REPORTS / study)

    def table(self, name: str) -> Path:
        return self.run / f"{name}.parquet"

    def space(self, index: int) -> Path:
        return self.table(space_name(index))

    def model(self, model: object) -> Path:
        return self.run / "models" / str(model)

    def model_table(self, model: object, name: str) -> Path:
        return self.model(model) / f"{name}.parquet"

    def trained(self, model: object) -> list[Path]:
        """Return a model's history and its checkpoint."""
        return [self.model_table(model, "history"), self.model(model) / "checkpoint.pt"]

    def fit(self, response: str, group: str, phase: str) -> Path:
        """Return the file of one mixed model."""
        return self.run / "statistics" / "cells" / response / phase / f"{group}.json"

    def result(self, identity: str, files: Iterable[Path], lasting: bool = False) -> dict[str, Any]:
        """Return an entry for run.json's `results`. The store takes over a `lasting` one."""
        names = [os.path.relpath(file, self.run) for file in files]
        return {"identity": identity, "lasting": lasting, "files": names}

    def progress(self, model: object) -> Path:
        return self.state / f"{model}.json"

    def log(self, step: str) -> Path:
        return self.logs / f"{step.replace(' ', '/')}.log"

    def item_files(self, kind: str, item: str) -> list[Path]:
        """Return the files of a table or a figure, one for each format."""
        return [self.report / f"{kind}s" / f"{item}.{suffix}" for suffix in _SUFFIXES[kind]]

    @property
    def state(self) -> Path:
        """Training resumes from here. It is no rule's output, because Snakemake deletes those."""
        return self.run / "state"

    @property
    def logs(self) -> Path:
        return self.run / "logs"

    @property
    def stages(self) -> Path:
        """The rules write here, into a folder for each stage and identity."""
        return self.run / "stages"

    @property
    def store(self) -> Path:
        return self.run / "store"

    @property
    def config(self) -> Path:
        return self.run / "config.yaml"

    @property
    def record(self) -> Path:
        return self.run / "run.json"

    @property
    def archive(self) -> Path:
        return self.report / "archive"

    @property
    def explorer(self) -> Path:
        return self.report / "explore.html"

    @property
    def methods(self) -> Path:
        return self.report / "methods.md"

    @property
    def page(self) -> Path:
        return self.report / "index.html"

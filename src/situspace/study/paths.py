"""The names of a study's files."""

from dataclasses import dataclass
from pathlib import Path

RUNS = Path("data/runs")
REPORTS = Path("reports")


def space_name(index: int) -> str:
    return f"space_{index}" if index else "space"


@dataclass(frozen=True)
class Paths:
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

    def trained(self, model: object) -> list[Path]:
        return [self.model(model) / name for name in ("history.parquet", "checkpoint.pt")]

    def cell(self, response: str, group: str, phase: str) -> Path:
        return self.run / "statistics" / "cells" / response / phase / f"{group}.json"

    def statistics(self, name: str, response: str = "advantage") -> Path:
        prefix = "" if response == "advantage" else f"{response}_"
        return self.run / "statistics" / f"{prefix}{name}.parquet"

    def progress(self, model: object) -> Path:
        return self.state / f"{model}.json"

    @property
    def state(self) -> Path:
        """No rule's output, because Snakemake deletes those when a job starts."""
        return self.run / "state"

    @property
    def store(self) -> Path:
        return self.run / "store"

    @property
    def config(self) -> Path:
        return self.run / "config.yaml"

    @property
    def constraints(self) -> Path:
        return self.run / "world" / "constraints.smt2"

    @property
    def r_versions(self) -> Path:
        return self.run / "statistics" / "versions.json"

    @property
    def archive(self) -> Path:
        return self.report / "archive"

    def page_part(self, item: str) -> Path:
        """The stamp of an item's files, and a table as the page shows it."""
        return self.run / "page" / f"{item}.json"

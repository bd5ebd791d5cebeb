"""A study: its settings and the text of its world, which jobs read from a snapshot.

So a file edited during a run changes nothing until the next run.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from situspace.errors import SituspaceError, suggestion
from situspace.storage import read_json, reading
from situspace.study.paths import RUNS, Paths
from situspace.study.settings import Settings
from situspace.world.files import WorldFiles


@dataclass(frozen=True)
class Study:
    settings: Settings
    files: WorldFiles
    paths: Paths

    def snapshot(self) -> dict[str, Any]:
        return {"settings": self.settings.model_dump(), "world_files": self.files.layers}

    @classmethod
    def from_snapshot(cls, path: Path) -> "Study":
        record = read_json(path)
        with reading(path):
            settings = Settings.model_validate(record["settings"])
            layers = {k: [(p, text) for p, text in v] for k, v in record["world_files"].items()}
        return cls(settings, WorldFiles(layers), Paths.of(settings.study))


def started_studies() -> list[str]:
    records = sorted(RUNS.glob("*/run.json"), key=lambda path: path.stat().st_mtime)
    return [path.parent.name for path in records]


def open_study(name: str | Path) -> Study:
    """The study as it was last run, by its name or its folder under data/runs/."""
    for folder in (RUNS / name, Path(name)):
        if (folder / "run.json").is_file():
            study = Study.from_snapshot(folder / "run.json")
            return Study(study.settings, study.files, Paths(folder, study.paths.report))
    raise SituspaceError(
        f"no study '{name}' has been run under {RUNS}/{suggestion(str(name), started_studies())}"
    )

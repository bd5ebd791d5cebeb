"""A study: its settings and the text of its world, which jobs read from a snapshot.

So a file edited during a run changes nothing until the next run.
"""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from situspace.errors import SituspaceError, suggestion
from situspace.experiment.items import Item
from situspace.io.files import read_json, reading
from situspace.study.paths import RUNS, Paths
from situspace.study.settings import Settings
from situspace.world.files import WorldFiles


@dataclass(frozen=True)
class StudyDefinition:
    settings: Settings
    files: WorldFiles
    paths: Paths
    # What the world's `reference/` folder says about a paper: each file's path and text, by name.
    references: dict[str, tuple[str, str]] = field(default_factory=dict)
    items: list[Item] = field(default_factory=list)
    frequencies: dict[str, float] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # warnings about the study's own files

    def snapshot(self) -> dict[str, Any]:
        return {
            "settings": self.settings.model_dump(),
            "world_files": self.files.layers,
            "file_notes": self.files.notes,
            "references": self.references,
            "items": [vars(item) for item in self.items],
            "frequencies": self.frequencies,
            "notes": self.notes,
        }

    @classmethod
    def from_snapshot(cls, record: dict[str, Any]) -> "StudyDefinition":
        settings = Settings.model_validate(record["settings"])
        layers = {k: [(p, text) for p, text in v] for k, v in record["world_files"].items()}
        return cls(
            settings,
            WorldFiles(layers, record.get("file_notes", [])),
            Paths.of(settings.study),
            {k: (p, text) for k, (p, text) in record.get("references", {}).items()},
            [Item(**own) for own in record.get("items", [])],
            record.get("frequencies", {}),
            record.get("notes", []),
        )


def started_studies() -> list[str]:
    records = sorted(RUNS.glob("*/run.json"), key=lambda path: path.stat().st_mtime)
    return [path.parent.name for path in records]


def last_run(name: str | Path) -> tuple[StudyDefinition, dict[str, Any]]:
    """The study as it was last run, and its run.json. `name` may also be the run's folder."""
    for folder in (RUNS / name, Path(name)):
        if (path := folder / "run.json").is_file():
            record = read_json(path)
            with reading(path):
                study = StudyDefinition.from_snapshot(record)
            return replace(study, paths=Paths(folder, study.paths.report)), record
    raise SituspaceError(
        f"no study '{name}' has been run under {RUNS}/{suggestion(str(name), started_studies())}"
    )

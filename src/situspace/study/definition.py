"""A study is defined by its settings, and by the text of the files that they name.

Jobs read a snapshot of these, so a file that is edited during a run changes nothing until the next.
"""

from dataclasses import dataclass, field
from typing import Any

from situspace.experiment.items import Item
from situspace.io.documents import Document
from situspace.study.paths import Paths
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
    state_measures: list[str] = field(default_factory=list)  # of named states, such as n400
    headline: str = "advantage"  # the score that summaries, claims and mixed models lead with
    archived_competitors: bool = False  # whether they follow the rule of an earlier format
    named_after: list[str] = field(default_factory=list)  # its files, if none of them says `study`
    # This says where each setting comes from. A snapshot does not keep it.
    config: Document | None = field(default=None, compare=False, repr=False)

    @property
    def groups(self) -> dict[str, dict[str, Any]]:
        """Return the test groups as tests.yaml has them, without loading the world."""
        section = "drawn" if self.settings.draws else "groups"
        groups = self.files.document("tests.yaml").data.get(section) or {}
        return {name: group for name, group in groups.items() if group}

    @property
    def each_reading(self) -> bool:
        return self.settings.readings == "each"

    def snapshot(self) -> dict[str, Any]:
        return {
            "settings": self.settings.model_dump(),
            "world_files": self.files.layers,
            "world_edition": self.files.edition,
            "file_notes": self.files.notes,
            "references": self.references,
            "items": [vars(item) for item in self.items],
            "frequencies": self.frequencies,
            "notes": self.notes,
            "state_measures": self.state_measures,
            "headline": self.headline,
            "archived_competitors": self.archived_competitors,
            "named_after": self.named_after,
        }

    @classmethod
    def from_snapshot(cls, record: dict[str, Any]) -> "StudyDefinition":
        settings = Settings.model_validate(record["settings"])
        layers = {k: [(p, text) for p, text in v] for k, v in record["world_files"].items()}
        return cls(
            settings,
            WorldFiles(layers, record.get("file_notes", []), record.get("world_edition", 1)),
            Paths.of(settings.study),
            {k: (p, text) for k, (p, text) in record.get("references", {}).items()},
            [Item(**fields) for fields in record.get("items", [])],
            record.get("frequencies", {}),
            record.get("notes", []),
            record.get("state_measures", []),
            record.get("headline", "advantage"),
            record.get("archived_competitors", False),
            record.get("named_after", []),
        )

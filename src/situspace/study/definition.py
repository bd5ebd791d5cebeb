"""A study is defined by its settings, and by the text of the files that they name.

Jobs read a snapshot of these, so a file that is edited during a run changes nothing until the next.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from pydantic import TypeAdapter

from situspace.experiment.items import Item, items_identity
from situspace.experiment.task_world import TaskWorld
from situspace.io.documents import Document
from situspace.store.archive import Archive
from situspace.study.paths import Paths
from situspace.study.settings import Settings
from situspace.world.files import WorldFiles

_STORED_AS = {"layers": "world_files", "edition": "world_edition", "notes": "file_notes"}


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

    @cached_property
    def archive(self) -> Archive | None:
        """Return the archive that the study starts from, if it names one."""
        from situspace.study.archives import open_archive  # format version 1 needs this class

        folder = self.settings.archive
        return open_archive(folder, items_identity(self.items)) if folder else None

    @property
    def groups(self) -> dict[str, dict[str, Any]]:
        """Return the test groups as tests.yaml has them, without loading the world."""
        section = "drawn" if self.settings.draws else "groups"
        groups = self.files.document("tests.yaml").data.get(section) or {}
        return {name: group for name, group in groups.items() if group}

    @property
    def each_reading(self) -> bool:
        return self.settings.readings == "each"

    @cached_property
    def task_world(self) -> TaskWorld:
        return TaskWorld(self.files, self.each_reading, self.settings.sampling, self.settings.seed)

    def snapshot(self) -> dict[str, Any]:
        record = _SNAPSHOT.dump_python(self, exclude={"paths", "config"})
        files = record.pop("files")
        return record | {key: files[name] for name, key in _STORED_AS.items()}

    @classmethod
    def from_snapshot(cls, record: dict[str, Any]) -> "StudyDefinition":
        """Keys that an earlier format lacks get their defaults, and other keys are ignored."""
        files = {"edition": 1} | {name: record[k] for name, k in _STORED_AS.items() if k in record}
        paths = Paths.of(record["settings"]["study"])
        return _SNAPSHOT.validate_python(record | {"files": files, "paths": paths})


_SNAPSHOT = TypeAdapter(StudyDefinition)

"""A step of the workflow, and whether its files are current."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from situspace.io.digests import file_checksum
from situspace.io.fingerprints import fingerprint
from situspace.store.stamps import named_files, whole_result


@dataclass(frozen=True)
class Step:
    """One job: `run` in the module `job`, with these arguments and the paths that its rule adds."""

    job: str
    outputs: list[Path]
    identity: str
    arguments: dict[str, Any] = field(default_factory=dict)
    code: str = ""  # by default, a digest of the job's source
    lasting: bool = False  # kept when only the code changes
    files: dict[str, str] = field(default_factory=dict)  # users' files, and their digests

    @property
    def source(self) -> str:
        return self.code or fingerprint(f"workflow.jobs.{self.job}")


class Freshness:
    """Read from the files' own stamps, and never from their times or from .snakemake/."""

    def __init__(self, steps: Iterable[Step]) -> None:
        self._makers = {path: step for step in steps for path in step.outputs}
        self._known: dict[Path, bool] = {}
        self._rejected: set[Path] = set()
        self._checksum = cache(file_checksum)

    def reject(self, step: Step) -> None:
        """Counts the step as outdated, and with it all that was made from it."""
        self._rejected.add(step.outputs[0])
        self._known = {}

    def is_current(self, step: Step) -> bool:
        if step.outputs[0] not in self._known:
            self._known[step.outputs[0]] = self._examine(step)
        return self._known[step.outputs[0]]

    def _examine(self, step: Step) -> bool:
        if step.outputs[0] in self._rejected:
            return False
        stamp = whole_result(step.outputs, step.identity)
        if not stamp or not (step.lasting or stamp["code"] == step.source):
            return False
        # An input that was deleted to save room leaves the result as good as it was.
        return all(
            self._checksum(path) == checksum
            and (path not in self._makers or self.is_current(self._makers[path]))
            for path, checksum in named_files(step.outputs[0], stamp, "inputs").items()
            if path.is_file()
        )

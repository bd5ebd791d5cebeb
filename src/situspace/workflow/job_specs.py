"""Jobs take their study and their steps from one file, which is written as a run begins."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from situspace.io.digests import digest
from situspace.io.files import read_json, write_json
from situspace.store.stamps import Record
from situspace.study.definition import StudyDefinition
from situspace.workflow.steps import Step

_FOLDER = Path(".snakemake") / "situspace"  # a dry run leaves the run's own folder alone
_STEP = TypeAdapter(Step)


@dataclass(frozen=True)
class JobSpecs:
    study: StudyDefinition
    record: Record  # what run.json adds to the study
    steps: Record
    forced: list[str]  # the steps that the user has forced to run

    def step(self, name: str) -> Step:
        return _STEP.validate_python(self.steps[name])

    def write(self) -> Path:
        content = to_jsonable_python(vars(self) | {"study": self.study.snapshot()})
        if not (path := _FOLDER / f"{digest(content)}.json").is_file():
            write_json(path, content)
        return path


@cache
def read_job_specs(path: Path) -> JobSpecs:
    content = read_json(path)
    del content["format_version"]
    return JobSpecs(StudyDefinition.from_snapshot(content.pop("study")), **content)

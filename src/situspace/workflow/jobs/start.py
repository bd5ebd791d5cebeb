"""This job records a study's settings, and clears away the results of other settings."""

from pathlib import Path

import yaml

from situspace.io.files import FORMAT_VERSION, write_json, write_text
from situspace.store.stamps import Record
from situspace.study.cleanup import clear_for
from situspace.study.definition import StudyDefinition


def run(study: StudyDefinition, record: Record, config: Path) -> None:
    clear_for(study, record)
    write_json(study.paths.record, study.snapshot() | record)
    settings = study.settings.model_dump() | {"format_version": FORMAT_VERSION}
    write_text(config, yaml.safe_dump(settings, sort_keys=False, allow_unicode=True))

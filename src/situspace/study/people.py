"""This module fits a study's `human` section to its other settings, before any job starts."""

import re
from collections.abc import Iterator

from situspace.analysis.human_models import Models
from situspace.errors import suggestion
from situspace.experiment.human_data import read_human_data
from situspace.experiment.human_files import find_files
from situspace.experiment.items import WORD_MEASURES
from situspace.io.documents import Document
from situspace.study.claims import effects_of
from situspace.study.config_merge import source_of
from situspace.study.definition import StudyDefinition


def people_faults(document: Document, study: StudyDefinition) -> Iterator[str]:
    """Yield the misspelt names, and then read people's data, which raises its own faults."""
    if not (human := study.settings.human):
        return
    names = [*WORD_MEASURES, *study.state_measures]
    faults = [
        f"{document.place('human', key)}: unknown measure '{name}'{suggestion(name, names)}"
        for key in ("measures", "baseline")
        for name in getattr(human, key)
        if name not in names
    ]
    if not find_files(human.file):
        faults.append(f"{document.place('human', 'file')}: no such file: {human.file}")
    try:
        formula = Models(human).own
    except ValueError as error:
        faults.append(f"{document.place('human', 'formula')}: {error}")
    # Claims that came with another study's items name that study's responses.
    if source_of(document, "items") == source_of(document, "human", "responses"):
        faults += [
            f"{document.place('human', 'responses')}: lacks '{name}', which the claim '{claim}' "
            f"names{suggestion(name, human.responses)}"
            for claim, effect in effects_of(study).items()
            for name in effect.people
            if name not in human.responses
        ]
    yield from faults
    if not faults:
        data = read_human_data(human, study.items, study.notes)
        if "item" in re.findall(r"[\w.]+", formula) and "item" not in data.groups:
            yield f"{document.place('human', 'formula')}: has `item`, but the file has no items"

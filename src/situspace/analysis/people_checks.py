"""This fits a study's section `human` to its items and its measures, before any job starts."""

import re
from collections.abc import Mapping

from situspace.analysis.effects import Effect
from situspace.analysis.human_models import Models
from situspace.errors import suggestion
from situspace.experiment.human_data import read_human_data
from situspace.experiment.human_files import find_files
from situspace.experiment.human_settings import HumanSettings
from situspace.experiment.items import WORD_MEASURES, Item


def people_faults(
    human: HumanSettings,
    items: list[Item],
    state_measures: list[str],
    effects: Mapping[str, Effect],
    notes: list[str],
) -> list[tuple[str, str]]:
    """Return each faulty key with its cause. Then read people's data, which raises its own."""
    names = [*WORD_MEASURES, *state_measures]
    faults = [
        (key, f"unknown measure '{name}'{suggestion(name, names)}")
        for key in ("measures", "baseline")
        for name in getattr(human, key)
        if name not in names
    ]
    if not find_files(human.file):
        faults.append(("file", f"no such file: {human.file}"))
    try:
        formula = Models(human).own
    except ValueError as error:
        faults.append(("formula", str(error)))
    for claim, effect in effects.items():
        for name in (name for name in effect.people if name not in human.responses):
            hint = suggestion(name, human.responses)
            faults.append(("responses", f"lacks '{name}', which the claim '{claim}' names{hint}"))
    if not faults:
        data = read_human_data(human, items, notes)
        if "item" in re.findall(r"[\w.]+", formula) and "item" not in data.groups:
            faults.append(("formula", "has `item`, but the file has no items"))
    return faults

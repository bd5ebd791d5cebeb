"""The first paragraphs of a report: what was asked, what was found, and how far to trust it."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from situspace.analysis.claims import FAILS, HOLDS, NO_VERDICT, UNDECIDED
from situspace.report.wording import counted, listed, size_of
from situspace.study.definition import StudyDefinition
from situspace.study.settings import Settings

Tables = Mapping[str, dict[str, Any]]
_HEADLINES = ("table_summary", "table_learning", "table_tests")
_CLAIMS = ("table_findings", "table_effects")


def asked(study: StudyDefinition) -> list[str]:
    settings = study.settings
    networks = listed(map(settings.label, settings.architectures))
    lines = [settings.question] if settings.question else []
    lines.append(
        f"Networks ({networks}) were taught to map sentences about the world “{settings.world}” to "
        "their truth conditions: the situations in which each sentence is true."
    )
    if settings.tested_splits:
        lines.append(
            "They were then tested on sentences that were held out of training. A network's "
            "advantage on a sentence is how much it comes to believe what the sentence says, minus "
            "how much it comes to believe what the sentence rules out. It runs from −2 to 2."
        )
        lines += [
            f"{group.get('label') or name} tests {group['description'].rstrip('.')}."
            for name, group in study.groups.items()
            if group.get("description")
        ]
    if "entities" in settings.conditions:
        lines.append("Networks “with entities” were also taught what each sentence is about.")
    if study.items:
        lines.append(
            f"They read {counted(len(study.items), 'sentence')} word by word. Online surprisal "
            "is how unexpected the meaning after a word is, given the meaning before it."
        )
    return lines


def _verdicts(tables: Tables) -> Counter[str]:
    claims = (tables[name] for name in _CLAIMS if name in tables)
    return Counter(
        row[table["columns"].index("Verdict")]
        for table in claims
        if "Verdict" in table["columns"]
        for row in table["cells"]
    )


def found(tables: Tables) -> list[str]:
    notes = (tables[name]["notes"] for name in _HEADLINES if name in tables)
    lines, verdicts = [line for own in notes for line in own], _verdicts(tables)
    forms = {
        HOLDS: ("holds", "hold"),
        FAILS: ("does not", "do not"),
        UNDECIDED: ("is undecided", "are undecided"),
    }
    if judged := sum(verdicts[verdict] for verdict in forms):
        parts = [
            f"{verdicts[v]} {own[verdicts[v] != 1]}"
            for v, own in forms.items()
            if verdicts[v] or v == HOLDS
        ]
        lines.append(f"Of {counted(judged, 'claim')} that this study can judge, {listed(parts)}.")
        if verdicts[UNDECIDED]:
            lines.append("An undecided claim may be true or false: the study is too small to say.")
    return lines


def trust(settings: Settings, tables: Tables) -> list[str]:
    spaces = len(settings.used_spaces)
    lines = [f"The study has {counted(len(settings.models), 'model')}. {size_of(settings)}"]
    if settings.uses_released_models:
        lines.append(
            "The vectors, checkpoints and logs are the authors'. All else is computed here."
        )
    if settings.seeds == 1:
        lines.append("With one seed, nothing shows how much of a difference is chance.")
    elif spaces == 1:
        lines.append(
            "All seeds share one space, so the intervals do not cover the choice of space."
        )
    else:
        lines.append(
            f"The seeds use {spaces} spaces, so the intervals also cover the choice of space."
        )
    if any(
        settings.training_config(name).validation == "held_out" for name in settings.architectures
    ):
        lines.append(
            "The best epoch is chosen on the held-out sentences, which flatters the scores."
        )
    if (
        any(
            settings.training_config(name).targets_at == "last_word"
            for name in settings.architectures
        )
        and "table_conditions" in tables
    ):
        lines.append(
            "Only last words were taught, so measures at other words show no learnt expectation: "
            "set `training: {targets_at: every_word}`."
        )
    if _verdicts(tables)[NO_VERDICT]:
        lines += [
            n for name in _CLAIMS for n in tables.get(name, {}).get("notes", []) if NO_VERDICT in n
        ]
    return lines

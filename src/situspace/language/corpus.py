"""The corpus lists each sentence's logical form, its consistency and where it is held out."""

import json
from collections.abc import Mapping

import pandas as pd

from situspace.errors import SituspaceError
from situspace.io.documents import Document
from situspace.language.design import Design, Pattern
from situspace.language.sentences import Language, Reading
from situspace.world.formulas import to_smtlib
from situspace.world.limits import MAX_PRESENTATIONS, MAX_SELECTIONS
from situspace.world.solver import Solver

MAX_REPEATS = 1000
OTHERS = "*"  # among listed frequencies, this stands for each sentence that has no other


def first_group(
    patterns: dict[str, list[Pattern]], sentence: str, language: Language
) -> str | None:
    """Return the first group with a pattern that matches the sentence, or None."""
    for group, group_patterns in patterns.items():
        if any(pattern.matches(sentence, language) for pattern in group_patterns):
            return group
    return None


def _shared_readings(readings: list[Reading], language: Language, solver: Solver) -> str | None:
    """Return an ambiguous sentence's consistent readings as JSON, with the corpus's columns."""
    entity_form = language.semantics.entity_form
    columns = [
        {
            "formula": to_smtlib(r.formula),
            "entity_form": "" if r.compositional else to_smtlib(entity_form(r.event)),
        }
        for r in readings
        if solver.satisfiable(r.formula)
    ]
    return json.dumps(columns, ensure_ascii=False) if columns else None


def build_corpus(
    language: Language, design: Design, solver: Solver, listed: Mapping[str, float] | None = None
) -> pd.DataFrame:
    """Return the corpus as a table with one row for each sentence.

    An epoch presents a sentence `repeats` times, and the remaining factor of its `frequency`
    weights its loss. A frequency in `listed` overrides the patterns of tests.yaml.
    """
    listed = listed or {}
    readings = {sentence: alternatives[0] for sentence, alternatives in language.readings.items()}
    if len(readings) * design.patterns > MAX_SELECTIONS:
        raise SituspaceError(
            f"{language.files.document('tests.yaml').name}: {design.patterns:,} patterns × "
            f"{len(readings):,} sentences is over the limit of {MAX_SELECTIONS:,}"
        )

    def pattern_frequency(sentence: str) -> float:
        times = (r.times for r in design.repeat.values() if r.matches(sentence, language))
        return max(times, default=listed.get(OTHERS, 1))

    times = {sentence: pattern_frequency(sentence) for sentence in readings}
    events = {r.event for r in readings.values() if not r.compositional}
    entity_forms = {event: to_smtlib(language.semantics.entity_form(event)) for event in events}
    corpus = pd.DataFrame(
        {
            "sentence": list(readings),
            "formula": [to_smtlib(r.formula) for r in readings.values()],
            "entity_form": [
                None if r.compositional else entity_forms[r.event] for r in readings.values()
            ],
            "event": [r.event.type for r in readings.values()],
            "consistent": [solver.satisfiable(r.formula) for r in readings.values()],
            "repeats": [
                n if isinstance(n, int) and n <= MAX_REPEATS and s not in listed else 1
                for s, n in times.items()
            ],
            "frequency": [float(listed.get(s, n)) for s, n in times.items()],
        }
    )
    if (total := corpus["repeats"].sum()) > MAX_PRESENTATIONS:
        raise SituspaceError(
            f"{language.files.document('tests.yaml').place('repeat')}: an epoch would have "
            f"{total:,} sentences, and the limit is {MAX_PRESENTATIONS:,}; lower `times`"
        )
    if language.each_reading:
        shared = [
            _shared_readings(found[1:], language, solver) for found in language.readings.values()
        ]
        corpus["readings"] = pd.Series(shared, dtype="str")
    for role in language.world.file.roles:
        corpus[f"role_{role}"] = [dict(r.event.roles).get(role) for r in readings.values()]
    for split in design.splits:
        patterns = {name: g.hold_out.get(str(split), []) for name, g in design.groups.items()}
        corpus[f"held_out_{split}"] = [first_group(patterns, s, language) for s in readings]
    return corpus


def split_faults(corpus: pd.DataFrame, design: Design, document: Document) -> list[str]:
    """Return a message for each split that leaves nothing to train on or nothing to test."""
    faults = []
    for split in design.splits:
        held_out = corpus.loc[corpus["consistent"], f"held_out_{split}"].notna()
        if held_out.all() or not held_out.any():
            what = "every" if held_out.any() else "no"
            faults.append(
                f"{document.place('groups')}: split {split} holds out {what} consistent sentence"
            )
    return faults

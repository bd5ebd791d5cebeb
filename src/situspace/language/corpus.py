"""The corpus: each sentence's form, whether it can be true, and where it is held out."""

from collections.abc import Mapping

import pandas as pd

from situspace.io.documents import Document
from situspace.language.design import Design, Pattern
from situspace.language.events import Event
from situspace.language.sentences import Language
from situspace.world.formulas import to_smtlib
from situspace.world.signature import Signature
from situspace.world.solver import Solver

MOST_REPEATS = 1000


def first_group(
    patterns: dict[str, list[Pattern]], sentence: str, event: Event, signature: Signature
) -> str | None:
    words = set(sentence.split())
    for group, own in patterns.items():
        if any(pattern.matches(words, event, signature) for pattern in own):
            return group
    return None


def build_corpus(
    language: Language, design: Design, solver: Solver, listed: Mapping[str, float] | None = None
) -> pd.DataFrame:
    """An epoch shows a sentence `repeats` times. The rest of its `frequency` weighs its loss."""
    signature = language.world.signature
    readings = {sentence: found[0] for sentence, found in language.readings.items()}

    def by_pattern(sentence: str, event: Event) -> float:
        words = set(sentence.split())
        times = (r.times for r in design.repeat.values() if r.matches(words, event, signature))
        return max(times, default=1)

    times, listed = {s: by_pattern(s, r.event) for s, r in readings.items()}, listed or {}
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
                n if isinstance(n, int) and n <= MOST_REPEATS and s not in listed else 1
                for s, n in times.items()
            ],
            "frequency": [float(listed.get(s, n)) for s, n in times.items()],
        }
    )
    for role in language.world.file.roles:
        corpus[f"role_{role}"] = [dict(r.event.roles).get(role) for r in readings.values()]
    for split in design.splits:
        patterns = {name: g.hold_out.get(str(split), []) for name, g in design.groups.items()}
        corpus[f"held_out_{split}"] = [
            first_group(patterns, sentence, r.event, signature) for sentence, r in readings.items()
        ]
    return corpus


def split_faults(corpus: pd.DataFrame, design: Design, document: Document) -> list[str]:
    """Splits that leave nothing to train on, or nothing to test."""
    faults = []
    for split in design.splits:
        held_out = corpus.loc[corpus["consistent"], f"held_out_{split}"].notna()
        if held_out.all() or not held_out.any():
            what = "every" if held_out.any() else "no"
            faults.append(
                f"{document.place('groups')}: split {split} holds out {what} consistent sentence"
            )
    return faults

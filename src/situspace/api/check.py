"""What a world's files give, and what in them is probably a mistake."""

from dataclasses import dataclass

import pandas as pd

from situspace.language.competitors import select_evaluation
from situspace.language.corpus import build_corpus
from situspace.language.design import Design
from situspace.language.holdouts import overlap_notes, pattern_faults
from situspace.language.sentences import Language
from situspace.world.formulas import negation, to_text
from situspace.world.solver import Solver


@dataclass(frozen=True)
class WorldCheck:
    atoms: int
    clauses: int
    situations: int | None  # None if there are too many to enumerate
    sentences: int
    consistent: int
    groups: pd.DataFrame  # group, split, held_out, evaluated_test, evaluated_train
    never_true: list[str]
    always_true: list[str]
    ambiguous: dict[str, list[str]]
    empty_groups: list[tuple[str, int]]
    unseen_words: dict[int, list[str]]  # by split: held out, and in no training sentence
    unused_words: list[str]  # in the grammar, and in no sentence
    notes: list[str]  # what may not be read as its writer meant, each with its file and line


def check_world(
    language: Language, design: Design, solver: Solver, situations: int | None
) -> WorldCheck:
    world = language.world
    table, _ = select_evaluation(build_corpus(language, design, solver), language, design, solver)
    usable, counts, unseen = table[table["consistent"]], [], {}
    for split in design.splits:
        held_out = usable[f"held_out_{split}"]
        for group in design.groups:
            tested = held_out[usable["group"] == group].notna()
            counts.append((group, split, (held_out == group).sum(), tested.sum(), (~tested).sum()))
        shown, hidden = (
            set(" ".join(usable["sentence"][part]).split())
            for part in (held_out.isna(), held_out.notna())
        )
        if hidden - shown:
            unseen[split] = sorted(hidden - shown)
    return WorldCheck(
        atoms=len(world.atoms),
        clauses=len(world.clauses),
        situations=situations,
        sentences=len(table),
        consistent=len(usable),
        groups=pd.DataFrame(
            counts, columns=["group", "split", "held_out", "evaluated_test", "evaluated_train"]
        ),
        never_true=[atom for atom in world.atoms if not solver.satisfiable(atom)],
        always_true=[atom for atom in world.atoms if not solver.satisfiable(negation(atom))],
        ambiguous={
            sentence: [to_text(reading.formula) for reading in found]
            for sentence, found in language.readings.items()
            if found[1:]
        },
        empty_groups=[(group, split) for group, split, _, tested, _ in counts if not tested],
        unseen_words=unseen,
        unused_words=sorted(set(language.grammar.words) - set(" ".join(table["sentence"]).split())),
        notes=[
            *language.notes,
            *pattern_faults(table, language, design),
            *overlap_notes(table, design),
        ],
    )

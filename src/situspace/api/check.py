"""This module counts what a world's files define, and finds probable mistakes in them."""

from dataclasses import dataclass, field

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
    """A `WorldCheck` holds a world's counts and its probable mistakes.

    `Microworld.check` returns it.

    Attributes:
        atoms: The number of atoms, which are the world's basic propositions.
        clauses: The number of ground clauses that the hard constraints expand to.
        situations: The number of situations that obey the hard constraints, or None if there are
            too many to enumerate.
        sentences: The number of sentences that the grammar generates.
        consistent: The number of those sentences that can be true.
        groups: A table with a row for each test `group` and `split`. `held_out` counts the group's
            consistent sentences that are kept out of training. `evaluated_test` and
            `evaluated_train` count the held-out and the training sentences that are scored.
        never_true: The atoms that are false in every situation.
        always_true: The atoms that are true in every situation.
        ambiguous: The logical forms of each sentence that has more than one.
        empty_groups: The pairs of a group and a split that have no held-out sentence to score.
        unseen_words: For each split, the words that occur in held-out sentences but in no training
            sentence. A split without such words has no entry.
        unused_words: The words of the grammar that occur in no sentence.
        notes: Warnings about whatever may not be read as its writer meant, each with its file and
            line.
        probabilities: A table with a row for each stated probability, which is empty if the world
            states none. It has the `statement`, and its value as `asked`, `in_world` and
            `in_space`. The world's is estimated from samples if it cannot be enumerated.

    Example:
        >>> check = world.check()
        >>> check.sentences, check.consistent
        (550, 470)
        >>> check.groups.query("split == 1")
             group  split  held_out  evaluated_test  evaluated_train
        0  synonym      1        13              13               13
        1  pairing      1        26              26               26
    """

    atoms: int
    clauses: int
    situations: int | None
    sentences: int
    consistent: int
    groups: pd.DataFrame
    never_true: list[str]
    always_true: list[str]
    ambiguous: dict[str, list[str]]
    empty_groups: list[tuple[str, int]]
    unseen_words: dict[int, list[str]]
    unused_words: list[str]
    notes: list[str]
    probabilities: pd.DataFrame = field(default_factory=pd.DataFrame)


def check_world(
    language: Language, design: Design, solver: Solver, situations: int | None
) -> WorldCheck:
    """Build the world's corpus and test groups, count them, and list what looks wrong."""
    world = language.world
    corpus = build_corpus(language, design, solver)
    table, _ = select_evaluation(corpus, language, design, solver, needs_competitor=False)
    usable = table[table["consistent"]]
    counts = []
    unseen = {}
    for split in design.splits:
        held_out = usable[f"held_out_{split}"]
        for group in design.groups:
            tested = held_out[usable["group"] == group].notna()
            counts.append((group, split, (held_out == group).sum(), tested.sum(), (~tested).sum()))
        training_words, held_out_words = (
            set(" ".join(usable["sentence"][part]).split())
            for part in (held_out.isna(), held_out.notna())
        )
        if held_out_words - training_words:
            unseen[split] = sorted(held_out_words - training_words)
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
            sentence: [to_text(reading.formula) for reading in readings]
            for sentence, readings in language.readings.items()
            if len(readings) > 1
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

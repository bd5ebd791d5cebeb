"""This module builds a study's tables from a world's files, and refuses unusable worlds."""

import logging
from collections.abc import Mapping

import pandas as pd

from situspace.errors import SituspaceError, raise_all
from situspace.language.competitors import select_drawn_evaluation, select_evaluation
from situspace.language.corpus import build_corpus, split_faults
from situspace.language.draws import Draws, with_draws
from situspace.language.holdouts import overlap_notes, pattern_faults
from situspace.language.load import load_language
from situspace.world.files import WorldFiles
from situspace.world.solver import Solver

log = logging.getLogger(__name__)


def checked_corpus(
    files: WorldFiles,
    frequencies: Mapping[str, float],
    draws: Draws | None = None,
    each_reading: bool = False,
) -> pd.DataFrame:
    """Build the corpus, log its warnings, and raise an error if a study could not use it."""
    language, design = load_language(files, each_reading)
    corpus = build_corpus(language, design, Solver(language.world), frequencies)
    if not corpus["consistent"].any():
        raise SituspaceError(f"{language.grammar.rules[0].place}: no sentence can be true")
    for note in language.notes:
        log.warning("%s", note)
    if draws:
        corpus = with_draws(corpus, language, design.drawn, draws)
    else:
        raise_all(pattern_faults(corpus, language, design))
        raise_all(split_faults(corpus, design, files.document("tests.yaml")))
    ambiguous = [sentence for sentence, readings in language.readings.items() if readings[1:]]
    if ambiguous and not each_reading:
        log.warning(
            '%d ambiguous sentences, such as "%s", get their first reading; see `readings`.',
            len(ambiguous),
            ambiguous[0],
        )
    log.info("%d sentences, %d consistent", len(corpus), corpus["consistent"].sum())
    return corpus


def checked_evaluation(
    files: WorldFiles, corpus: pd.DataFrame, draws: Draws | None = None, each_reading: bool = False
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the corpus with each evaluated sentence's group, and those sentences' competitors."""
    language, design = load_language(files, each_reading)
    tests, solver = files.document("tests.yaml"), Solver(language.world)
    cause = "no consistent sentence of it has a competitor, an atom that the sentence rules out"
    if draws:
        splits = range(1, draws.number + 1)
        sentences, competitors = select_drawn_evaluation(corpus, language, design, solver, splits)
        raise_all(
            f"{tests.place('drawn', group)}: nothing to evaluate in split {split}: {cause}. Draw "
            "more, or add rules under `competitors`."
            for group in design.drawn
            for split in splits
            if not sentences[[f"group_{split}", f"held_out_{split}"]].eq(group).all(axis=1).any()
        )
        return sentences, competitors
    sentences, competitors = select_evaluation(corpus, language, design, solver)
    if design.groups and competitors.empty:
        raise SituspaceError(f"{tests.place('groups')}: nothing to evaluate in any group: {cause}")
    for group in design.groups:
        if not (sentences["group"] == group).any():
            log.warning("%s: the group is empty: %s.", tests.place("groups", group), cause)
    for note in overlap_notes(sentences, design):
        log.warning("%s", note)
    return sentences, competitors

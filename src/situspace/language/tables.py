"""This module builds a study's tables from a world's files, and refuses unusable worlds."""

import logging
from collections.abc import Mapping

import pandas as pd

from situspace.errors import SituspaceError, raise_all
from situspace.language.competitors import select_evaluation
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
    files: WorldFiles,
    corpus: pd.DataFrame,
    draws: Draws | None = None,
    each_reading: bool = False,
    needs_competitor: bool = False,
    as_archived: bool = False,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the corpus with each scored sentence's group, and those sentences' competitors."""
    language, design = load_language(files, each_reading)
    tests, splits = files.document("tests.yaml"), range(1, draws.number + 1) if draws else ()
    sentences, competitors = select_evaluation(
        corpus, language, design, Solver(language.world), splits, needs_competitor, as_archived
    )
    cause = "its sentences are all always true or always false"
    if needs_competitor:
        cause = (
            "none of its sentences has a competitor, an atom that it rules out. Add rules under "
            "`competitors`, or set `space: {kind: situations}`, whose score needs none"
        )
    raise_all(
        f"{tests.place('drawn', group)}: nothing to evaluate in split {split}: {cause}"
        for group in design.drawn
        for split in splits
        if not sentences[[f"group_{split}", f"held_out_{split}"]].eq(group).all(axis=1).any()
    )
    if design.groups and not draws:
        if sentences["group"].isna().all():
            raise SituspaceError(f"{tests.place('groups')}: nothing to evaluate in any: {cause}")
        for group in (name for name in design.groups if not (sentences["group"] == name).any()):
            log.warning("%s: the group is empty: %s.", tests.place("groups", group), cause)
        for note in overlap_notes(sentences, design):
            log.warning("%s", note)
    return sentences, competitors

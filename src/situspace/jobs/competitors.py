"""Chooses the sentences to evaluate, and finds their competitors."""

import logging

from situspace.errors import SituspaceError
from situspace.language.competitors import select_evaluation
from situspace.language.load import load_language
from situspace.storage import read_table, write_table
from situspace.study.study import Study
from situspace.world.solver import Solver

log = logging.getLogger(__name__)


def run(study: Study) -> None:
    language, design = load_language(study.files)
    corpus = read_table(study.paths.table("corpus"))
    sentences, competitors = select_evaluation(corpus, language, design, Solver(language.world))
    tests = study.files.document("tests.yaml")
    cause = "no consistent sentence of it has a competitor, an atom that the sentence rules out"
    if competitors.empty:
        raise SituspaceError(f"{tests.place('groups')}: nothing to evaluate in any group: {cause}")
    for group in design.groups:
        if not (sentences["group"] == group).any():
            log.warning("%s: the group is empty: %s.", tests.place("groups", group), cause)
    write_table(study.paths.table("sentences"), sentences)
    write_table(study.paths.table("competitors"), competitors)

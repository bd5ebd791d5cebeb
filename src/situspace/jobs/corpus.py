"""Generates the sentences, with their forms and what each split holds out."""

import logging

from situspace.errors import raise_all
from situspace.language.corpus import build_corpus, split_faults
from situspace.language.load import load_language
from situspace.storage import write_table
from situspace.study.study import Study
from situspace.world.solver import Solver

log = logging.getLogger(__name__)


def run(study: Study) -> None:
    language, design = load_language(study.files)
    corpus = build_corpus(language, design, Solver(language.world))
    raise_all(split_faults(corpus, design, study.files.document("tests.yaml")))
    if ambiguous := [sentence for sentence, found in language.readings.items() if found[1:]]:
        log.warning(
            '%d ambiguous sentences, such as "%s", get their first reading.',
            len(ambiguous),
            ambiguous[0],
        )
    log.info("%d sentences, %d consistent", len(corpus), corpus["consistent"].sum())
    write_table(study.paths.table("corpus"), corpus)

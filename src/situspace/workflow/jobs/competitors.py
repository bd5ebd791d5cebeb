"""This job chooses the sentences to evaluate, and finds their competitors."""

from pathlib import Path

from situspace.io.files import read_table
from situspace.language.tables import checked_evaluation
from situspace.store.stamps import Stamp
from situspace.study.definition import StudyDefinition


def run(
    study: StudyDefinition, corpus: Path, sentences: Path, competitors: Path, stamp: Stamp
) -> None:
    labelled, competing = checked_evaluation(study.files, read_table(corpus))
    stamp.write_table(sentences, labelled)
    stamp.write_table(competitors, competing)

"""These jobs generate the sentences, and find their competitors."""

from pathlib import Path

from situspace.io.files import read_table
from situspace.language.tables import checked_corpus, checked_evaluation
from situspace.store.stamps import Stamp
from situspace.study.definition import StudyDefinition


def generate(study: StudyDefinition, corpus: Path, stamp: Stamp) -> None:
    stamp.write_table(corpus, checked_corpus(study.files, study.frequencies, study.settings.draws))


def find_competitors(
    study: StudyDefinition, corpus: Path, sentences: Path, competitors: Path, stamp: Stamp
) -> None:
    labelled, competitor_table = checked_evaluation(
        study.files, read_table(corpus), study.settings.draws
    )
    stamp.write_table(sentences, labelled)
    stamp.write_table(competitors, competitor_table)

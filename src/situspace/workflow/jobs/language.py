"""These jobs generate the sentences, and find their competitors."""

from pathlib import Path

from situspace.io.files import read_table
from situspace.store.stamps import Stamp
from situspace.study.definition import StudyDefinition
from situspace.study.stages import corpus_of, evaluation_of


def generate(study: StudyDefinition, corpus: Path, stamp: Stamp) -> None:
    stamp.write_table(corpus, corpus_of(study))


def find_competitors(
    study: StudyDefinition, corpus: Path, sentences: Path, competitors: Path, stamp: Stamp
) -> None:
    labelled, competitor_table = evaluation_of(study, read_table(corpus))
    stamp.write_table(sentences, labelled)
    stamp.write_table(competitors, competitor_table)

"""This job generates the sentences, with their forms and what each split holds out."""

from pathlib import Path

from situspace.language.tables import checked_corpus
from situspace.store.stamps import Stamp
from situspace.study.definition import StudyDefinition


def run(study: StudyDefinition, corpus: Path, stamp: Stamp) -> None:
    stamp.write_table(corpus, checked_corpus(study.files, study.frequencies))

"""Chooses the sentences to evaluate, and finds their competitors."""

from pathlib import Path

from situspace.io.files import read_table
from situspace.language.tables import checked_evaluation
from situspace.store.stamps import Stamp
from situspace.world.files import WorldFiles


def run(world: WorldFiles, corpus: Path, sentences: Path, competitors: Path, stamp: Stamp) -> None:
    labelled, rivals = checked_evaluation(world, read_table(corpus))
    stamp.write_table(sentences, labelled)
    stamp.write_table(competitors, rivals)

"""This job embeds the corpus with a pretrained model, into the store."""

import time
from pathlib import Path

from situspace.io.files import read_table, write_json
from situspace.store.artifacts import ArtifactStore
from situspace.store.stamps import Stamp
from situspace.study.definition import StudyDefinition
from situspace.training.embedding import embed_corpus
from situspace.training.trial import Trial


def run(
    study: StudyDefinition, trial: Trial, corpus: Path, embeddings: Path, forced: bool, stamp: Stamp
) -> None:
    store, progress = (
        ArtifactStore(study.paths.store),
        study.paths.embedding_progress(stamp.identity),
    )
    reported = 0.0

    def report(done: int, texts: int) -> None:
        nonlocal reported
        if time.monotonic() > reported + 1:
            write_json(progress, {"model": trial.structure.model, "done": done, "texts": texts})
            reported = time.monotonic()

    if forced or not store.find(stamp.identity, [embeddings]):
        try:
            table = embed_corpus(trial, read_table(corpus), report)
        finally:
            progress.unlink(missing_ok=True)
        with store.adding(stamp.identity) as folder:
            stamp.write_table(folder / embeddings.name, table)
    store.fetch(stamp.identity, [embeddings])

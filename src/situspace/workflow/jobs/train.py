"""Trains one model onto the shelf, going on from its saved state if it has one."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from situspace.io.files import read_table
from situspace.space.vectors import Space
from situspace.store.artifacts import ArtifactStore
from situspace.store.stamps import Stamp
from situspace.study.progress import record_progress
from situspace.training.data_checksum import DataChecksum
from situspace.training.resuming import StateFiles
from situspace.training.trial import Trial


def run(
    trial: Trial,
    corpus: Path,
    space: Path,
    checkpoint: Path,
    history: Path,
    shelf: Path,
    state: Path,
    save_seconds: float,
    own_code_only: bool,
    afresh: bool,
    stamp: Stamp,
) -> None:
    sentences, vectors = read_table(corpus), read_table(space)
    material = DataChecksum(sentences).checksum(trial, vectors)
    kept = ArtifactStore(shelf).find(stamp.identity, [history, checkpoint])
    if afresh or kept.get("material") != material or (own_code_only and kept["code"] != stamp.code):
        # Imported here, as torch takes longer to load than a kept model does to fetch.
        from situspace.training.checkpoint import save_checkpoint
        from situspace.training.fit import fit

        report = partial(record_progress, state, trial)
        files = StateFiles(state, trial, material, stamp.code, save_seconds, own_code_only, report)
        fitted = fit(trial, sentences, Space(vectors), files)
        with ArtifactStore(shelf).adding(stamp.identity) as folder:
            save_checkpoint(folder / checkpoint.name, fitted.checkpoint, stamp.identity)
            replace(stamp, code=files.code).write_table(
                folder / history.name,
                fitted.history,
                [folder / checkpoint.name],
                sweep=fitted.sweep,
                engine=files.engine,
                material=material,
            )
    ArtifactStore(shelf).fetch(stamp.identity, [checkpoint, history])

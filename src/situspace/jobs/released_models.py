"""Converts and scores the authors' checkpoints of one architecture, and converts their logs."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from situspace.digests import file_checksum
from situspace.documents import read_text
from situspace.errors import SituspaceError
from situspace.jobs import score
from situspace.storage import reading, write_table
from situspace.study.references import reference_file
from situspace.study.release import HOW_TO_GET, Release
from situspace.study.study import Study
from situspace.training.checkpoint import Checkpoint, save_checkpoint

_RENAMED = {
    "output_layer": "output",
    "recurrent_layer": "recurrent",
    "reset_gate": "reset",
    "update_gate": "update",
    "attention_layers": "layers",
    "self_attn": "attention",
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "o_proj": "merge",
    "feed_forward.linear1": "expand",
    "feed_forward.linear2": "contract",
    "final_norm": "norm",
}
_LOGGED = {
    "train_loss": "train_loss",
    "train_score": "train_score",
    "learning_rate": "learning_rate",
    "val_loss": "validation_loss",
    "val_score": "validation_score",
}
# Some checkpoints hold NumPy scalars beside their tensors.
_SCALARS = [
    (np.float64(0).__reduce__()[0], "numpy.core.multiarray.scalar"),
    np.dtype,
    *(type(np.dtype(name)) for name in ("float32", "float64", "int64")),
]


def run(study: Study, architecture: str) -> None:
    release, words = Release(study.settings), reference_file(study, "release_words.txt")
    if words is None:
        raise SituspaceError(f"release: its models are not of the world '{study.settings.world}'")
    models = [model for model in study.settings.models if model.architecture == architecture]
    for model in models:
        history = _history(release.log(model))
        weights = _weights(release.checkpoint(model), release.entry(model)["sha256"])
        checkpoint = Checkpoint(
            study.settings.networks[architecture].structure(),
            read_text(words).split(),
            len(weights["output.bias"]),
            int(history["epoch"][history["best"]].iloc[0]),
            weights,
        )
        save_checkpoint(study.paths.model(model) / "checkpoint.pt", checkpoint)
        write_table(study.paths.model(model) / "history.parquet", history)
    score.run(study, *map(str, models))


def _weights(path: Path, checksum: str) -> dict[str, Tensor]:
    if file_checksum(path) != checksum:
        raise SituspaceError(f"{path}: damaged: its checksum is not the release's. {HOW_TO_GET}")
    with reading(path), torch.serialization.safe_globals(_SCALARS):  # type: ignore[arg-type]
        state = torch.load(path, map_location="cpu", weights_only=True)["model_state"]
    names = re.compile("|".join(map(re.escape, _RENAMED)))
    return {names.sub(lambda found: _RENAMED[found[0]], key): w for key, w in state.items()}


def _history(path: Path) -> pd.DataFrame:
    with reading(path):
        logged = json.loads(path.read_text(encoding="utf-8"))["training_history"]
        groups = {k: f"held_out_{k[5:].lower()}" for k in logged if k.startswith("test_")}
        history = pd.DataFrame({new: logged[old] for old, new in (_LOGGED | groups).items()})
    history.insert(0, "epoch", range(1, len(history) + 1))
    return history.assign(
        peak_rate=history["learning_rate"].max(),
        best=history.index == history["validation_score"].idxmax(),
    )

"""This converts the authors' checkpoints and logs to our names."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from situspace.errors import SituspaceError
from situspace.io.digests import file_checksum
from situspace.io.files import reading
from situspace.networks.spec import Structure
from situspace.training.checkpoint import Checkpoint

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


def released_model(
    structure: Structure, words: list[str], checkpoint: Path, checksum: str, log: Path
) -> tuple[Checkpoint, pd.DataFrame]:
    history, weights = _history(log), _weights(checkpoint, checksum)
    epoch = int(history["epoch"][history["best"]].iloc[0])
    return Checkpoint(structure, words, len(weights["output.bias"]), epoch, weights), history


def _weights(path: Path, checksum: str) -> dict[str, Tensor]:
    if file_checksum(path) != checksum:
        raise SituspaceError(f"{path}: damaged: its checksum is not the release's; clone it again")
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

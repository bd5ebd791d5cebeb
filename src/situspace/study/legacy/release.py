"""This finds and checks the files in a clone of the authors' repository."""

import json
from pathlib import Path
from typing import Any

from situspace.errors import SituspaceError
from situspace.io.files import reading
from situspace.study.settings import Settings
from situspace.training.trial import ModelKey

URL = "https://github.com/abrsvn/neural_model_theoretic_interpretation_ACL_2026"
HOW_TO_GET = f"Get one with `git clone {URL} release`, and add `--config release=release`."
_MODEL_TYPES = {
    ("srn", "absolute"): "SIMPLE_RN",
    ("gru", "absolute"): "SIMPLE_GRU",
    ("lstm", "absolute"): "SIMPLE_LSTM",
    ("attention", "absolute"): "ABS_ATTN",
    ("attention", "rotary"): "ROPE_ATTN",
}


class Release:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.folder = Path(settings.release or "").expanduser()
        self.index = self.folder / "metadata" / "checkpoints.json"
        self.vector_files = [
            self.folder / "weights" / f"competitive_150_{kind}.npz"
            for kind in ("props", "entities")
        ]
        self._require([self.index, *self.vector_files])
        keys = ("model_type", "hidden_dim", "n_layers", "concat_entity_vector", "split")
        with reading(self.index):
            entries = json.loads(self.index.read_text(encoding="utf-8"))["checkpoints"]
            self._entries = {(*(e[key] for key in keys), e["model_index"]): e for e in entries}

    def entry(self, model: ModelKey) -> dict[str, Any]:
        network = self._settings.networks[model.architecture]
        kind = _MODEL_TYPES.get((network.family, network.positions))
        entities = {"truth": False, "roles": True}.get(self._settings.objective_of(model.objective))
        key = (kind, network.width, network.layers, entities, model.split, model.seed)
        entry = self._entries.get(key)
        if entry is None or (network.attends and entry["n_heads"] != network.heads):
            raise SituspaceError(
                f"{self.index}: the release has no model {model}; it holds the paper's seven "
                "networks with five seeds, and entity targets by roles"
            )
        return entry

    def sources(self, model: ModelKey) -> tuple[Path, str, Path]:
        """Return a model's checkpoint, that file's checksum, and its training log."""
        entry = self.entry(model)
        name = entry["file_name"].removesuffix("_best_model.pt") + ".json"
        log = self.folder / "training_trajectories" / entry["experiment_id"] / name
        return self.folder / entry["destination_path"], entry["sha256"], log

    def require_models(self) -> None:
        sources = map(self.sources, self._settings.models)
        self._require([path for checkpoint, _, log in sources for path in (checkpoint, log)])

    def _require(self, paths: list[Path]) -> None:
        if missing := [path for path in paths if not path.is_file()]:
            more = f" and {len(missing) - 1} more" if missing[1:] else ""
            raise SituspaceError(
                f"release: {self.folder} is not a complete clone of the authors' repository: "
                f"it lacks {missing[0]}{more}. {HOW_TO_GET}"
            )

"""A checkpoint holds a trained network with its vocabulary, and is stored as one file."""

import hashlib
import io
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from situspace.errors import SituspaceError
from situspace.experiment.examples import encode
from situspace.io.digests import digest
from situspace.io.files import FORMAT_VERSION, atomic, check_version, reading
from situspace.networks.build import build_network
from situspace.networks.custom import users_code
from situspace.networks.network import States, states_of
from situspace.networks.spec import Structure, change_measure


@contextmanager
def plain_torch(device: str = "cpu") -> Iterator[None]:
    """Run torch with one thread and its default settings, and then restore the caller's.

    The random generators are restored too. Seeding reaches those of all GPUs, which are saved if
    `device` is one, or if the caller has already used one.
    """
    threads, dtype = torch.get_num_threads(), torch.get_default_dtype()
    deterministic = torch.are_deterministic_algorithms_enabled()
    warn_only = torch.is_deterministic_algorithms_warn_only_enabled()
    uses_gpu = device != "cpu" or torch.cuda.is_initialized()
    torch.set_num_threads(1)
    torch.set_default_dtype(torch.float32)
    try:
        gpus = range(torch.cuda.device_count() if uses_gpu else 0)
        with torch.random.fork_rng(devices=gpus), torch.enable_grad():
            yield
    finally:
        torch.set_num_threads(threads)
        torch.set_default_dtype(dtype)
        if device != "cpu":  # only then is it set, and setting it imports torch's compiler
            torch.use_deterministic_algorithms(deterministic, warn_only=warn_only)


@dataclass(frozen=True)
class Checkpoint:
    """A checkpoint is a trained network that acts as an interpreter, with its trial's identity."""

    structure: Structure
    vocabulary: list[str]
    outputs: int
    epoch: int
    weights: Mapping[str, Tensor]
    identity: str = ""
    embeddings: pd.DataFrame | None = None  # spare a pretrained model its work, and are not stored

    def found_at(self, model: str | None) -> "Checkpoint":
        """Take any pretrained model from where the study names it, as its folder may have moved."""
        return replace(self, structure=self.structure.model_copy(update={"model": model}))

    def network(self) -> nn.Module:
        inputs = self.embeddings, self.weights.get("word_vectors")
        network = build_network(self.structure, self.vocabulary, self.outputs, *inputs)
        network.load_state_dict(self.weights)
        return network.eval()

    def encode(self, sentences: Sequence[str]) -> tuple[Tensor, Tensor]:
        tokens, lengths = encode(sentences, self.vocabulary)
        return torch.from_numpy(tokens).long(), torch.from_numpy(lengths).long()

    def _read(
        self, sentences: Sequence[str], run: Callable[[nn.Module, Tensor, Tensor], States]
    ) -> dict[str, np.ndarray]:
        """Run the network on the sentences in batches, and join each of the named results."""
        batches = zip(*(part.split(512) for part in self.encode(sentences)), strict=True)
        with plain_torch(), torch.no_grad(), users_code(self.structure.module):
            network = self.network()
            parts = [run(network, *batch) for batch in batches]
        return {name: torch.cat([p[name] for p in parts]).double().numpy() for name in parts[0]}

    def interpret(self, sentences: Sequence[str]) -> np.ndarray:
        return self._read(sentences, lambda network, *batch: {"output": network(*batch)})["output"]

    def hidden_states(self, sentences: Sequence[str]) -> dict[str, np.ndarray]:
        return self._read(sentences, _last_states)

    @property
    def initial_state(self) -> float:
        return self.structure.kind.initial_state

    def change_measure(self, state: str) -> str | None:
        return change_measure(self.structure, state)


def _last_states(network: nn.Module, tokens: Tensor, lengths: Tensor) -> States:
    named = states_of(network, tokens, lengths)
    return {name: states[torch.arange(len(tokens)), lengths - 1] for name, states in named.items()}


def _checksum(record: dict[str, Any], weights: Mapping[str, Tensor]) -> str:
    parts = {name: hashlib.sha256(w.numpy().tobytes()).hexdigest() for name, w in weights.items()}
    return digest(record, parts)


def save_checkpoint(path: Path, checkpoint: Checkpoint) -> None:
    record = {
        "format_version": FORMAT_VERSION,
        "identity": checkpoint.identity,
        "structure": checkpoint.structure.model_dump(),
        "vocabulary": checkpoint.vocabulary,
        "outputs": checkpoint.outputs,
        "epoch": checkpoint.epoch,
    }
    # Equal checkpoints must have equal bytes. The JSON round trip removes the effect of shared
    # strings on the pickle, and the buffer keeps torch from storing the file's name.
    content = json.loads(json.dumps(record)) | {
        "weights": dict(checkpoint.weights),
        "checksum": _checksum(record, checkpoint.weights),
    }
    buffer = io.BytesIO()
    torch.save(content, buffer)
    with atomic(path) as scratch:
        scratch.write_bytes(buffer.getvalue())


def load_checkpoint(path: Path, trusted_modules: Sequence[str | None] = ()) -> Checkpoint:
    """Load a checkpoint, and verify its checksum.

    A checkpoint of a user's module opens only if that module is among `trusted_modules`.
    """
    with reading(path):
        record = check_version(path, torch.load(path, map_location="cpu", weights_only=True))
        weights, checksum = record.pop("weights"), record.pop("checksum")
        if checksum != _checksum(record, weights):
            raise ValueError("its checksum does not match")
        structure = Structure(**record["structure"])
    if structure.module and structure.module not in trusted_modules:
        raise SituspaceError(f"{path}: needs the module {structure.module}, which its study lacks")
    stored = {key: record[key] for key in ("vocabulary", "outputs", "epoch")}
    return Checkpoint(
        structure, weights=weights, identity=record.get("identity", checksum), **stored
    )

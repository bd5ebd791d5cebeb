"""A training state holds all that is needed to resume training, and is stored as one file."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from situspace.errors import SituspaceError
from situspace.io.files import FORMAT_VERSION, atomic, check_version, reading
from situspace.training.engines.engine import Arrays
from situspace.training.schedule import Schedule

_ARRAYS = ("weights", "moments", "best_weights")


@dataclass
class State:
    """A state records the progress of training with one peak rate.

    Shuffling and dropout follow from the seed, the epoch and the step, so no random state is saved.
    """

    identity: str
    schedule: Schedule
    steps: int = 0
    history: list[dict[str, float]] = field(default_factory=list)
    best_epoch: int = 0
    best_score: float = -np.inf
    seconds: float = 0.0
    code: list[str] = field(default_factory=list)  # digests of the source that trained it
    weights: Arrays = field(default_factory=dict)
    moments: Arrays = field(default_factory=dict)
    best_weights: Arrays = field(default_factory=dict)

    @property
    def epochs(self) -> int:
        return len(self.history)


class StateStore:
    """A store provides the state that training starts from, and saves it as training goes on.

    This base class always starts afresh and saves nothing.
    """

    save_seconds = float("inf")

    def start(self, schedule: Schedule, engine: str, after: State | None = None) -> State:
        """Return the state of a stage of training, which may come `after` another stage."""
        return State("", schedule)

    def save(self, state: State) -> None:
        pass


def save_state(path: Path, state: State) -> None:
    record = {name: value for name, value in vars(state).items() if name not in _ARRAYS}
    record |= {"schedule": asdict(state.schedule), "format_version": FORMAT_VERSION}
    arrays = {f"{kind}/{k}": v for kind in _ARRAYS for k, v in getattr(state, kind).items()}
    with atomic(path) as scratch, scratch.open("wb") as file:
        np.savez(file, record=np.frombuffer(json.dumps(record).encode(), np.uint8), **arrays)


def load_state(path: Path, identity: str) -> State:
    # The zip format checks each member against its CRC.
    with reading(path), path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
        record = check_version(path, json.loads(stored["record"].tobytes()))
        if record["identity"] != identity:
            raise SituspaceError(f"{path}: holds the state of another model or other settings")
        del record["format_version"]
        state = State(schedule=Schedule(**record.pop("schedule")), **record)
        for key in stored.files:
            kind, _, name = key.partition("/")
            if name:
                getattr(state, kind)[name] = stored[key]
    return state

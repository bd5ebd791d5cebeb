"""This module saves a trial's state during training, so that training can resume from it."""

import logging
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path

from situspace.io.digests import digest
from situspace.training.schedule import Schedule
from situspace.training.state import State, StateStore, load_state, save_state
from situspace.training.trial import Trial

log = logging.getLogger(__name__)


def state_name(trial: Trial, data_checksum: str, rate: float, engine: str) -> str:
    """Return the name under which a training state is saved.

    The name does not depend on the number of epochs, so a longer study resumes from a shorter one.
    """
    return f"{trial}.{trial.lineage}.{digest(data_checksum, rate, engine)}"


class StateFiles(StateStore):
    """This store keeps one trial's training states as files in a folder.

    `code` is a digest of the current source. With `current_code_only`, a state is not resumed if
    any other version of the source has trained it.
    """

    def __init__(
        self,
        folder: Path,
        trial: Trial,
        data_checksum: str,
        code: str,
        save_seconds: float,
        current_code_only: bool,
        report: Callable[[list[State], str], None],
    ) -> None:
        self._folder = folder
        self._trial = trial
        self._data_checksum = data_checksum
        self._code = code
        self._current_code_only = current_code_only
        self._report = report
        self.save_seconds = save_seconds
        self.states: list[State] = []

    @property
    def code(self) -> str:
        """Return the digests of all versions of the source that have trained the model."""
        return "+".join(sorted({code for state in self.states for code in state.code}))

    def start(self, schedule: Schedule, engine: str, after: State | None = None) -> State:
        """Return the saved state for this peak rate and engine, or a new one if none is usable."""
        name = state_name(self._trial, self._data_checksum, schedule.peak, engine)
        if after:  # a later stage is of use only with the very weights that it started from
            name += digest([sha256(w.tobytes()).hexdigest() for w in after.best_weights.values()])
        epochs = self._trial.regime.epochs
        state = State(name, schedule)
        # A state with too many epochs cannot be resumed. It is kept, and the second path is used.
        for path in (self._folder / f"{name}.npz", self._folder / f"{name}.{epochs}.npz"):
            if not path.exists():
                break
            saved = load_state(path, name)
            if self._current_code_only and saved.code != [self._code]:
                break
            if saved.epochs <= epochs:
                log.info("Going on from epoch %d in %s", saved.epochs, path)
                state = saved
                break
        for leftover in self._folder.glob(f".{path.name}.*.partial"):
            leftover.unlink(missing_ok=True)
        self._path = path
        self.engine = engine
        self.states.append(state)
        self._report(self.states, engine)
        return state

    def save(self, state: State) -> None:
        state.code = sorted({*state.code, self._code})
        save_state(self._path, state)
        self._report(self.states, self.engine)
        last = state.history[-1]
        log.info("epoch %d: %s", state.epochs, ", ".join(f"{k} {last[k]:.4g}" for k in last))

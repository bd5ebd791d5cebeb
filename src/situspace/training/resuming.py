"""Saves a trial's state as it trains, and finds it again."""

import logging
from collections.abc import Callable
from pathlib import Path

from situspace.io.digests import digest
from situspace.training.schedule import Schedule
from situspace.training.state import State, StateKeeper, load_state, save_state
from situspace.training.trial import Trial

log = logging.getLogger(__name__)


def state_name(trial: Trial, material: str, rate: float, engine: str) -> str:
    """Without the epochs, so that a longer study goes on from a shorter one."""
    return f"{trial}.{trial.lineage}.{digest(material, rate, engine)}"


class StateFiles(StateKeeper):
    def __init__(
        self,
        folder: Path,
        trial: Trial,
        material: str,
        code: str,
        save_seconds: float,
        own_code_only: bool,
        report: Callable[[list[State], str], None],
    ) -> None:
        self._folder, self._trial, self._material, self._code = folder, trial, material, code
        self._own_code_only, self._report = own_code_only, report
        self.save_seconds = save_seconds
        self.states: list[State] = []

    @property
    def code(self) -> str:
        """Every version of the code that has had a hand in the model."""
        return "+".join(sorted({code for state in self.states for code in state.code}))

    def start(self, schedule: Schedule, engine: str) -> State:
        name, epochs = (
            state_name(self._trial, self._material, schedule.peak, engine),
            self._trial.regime.epochs,
        )
        state = State(name, schedule)
        # A state that is past the wanted epochs is of no use here, but it is kept.
        for path in (self._folder / f"{name}.npz", self._folder / f"{name}.{epochs}.npz"):
            if not path.exists():
                break
            saved = load_state(path, name)
            if self._own_code_only and saved.code != [self._code]:
                break
            if saved.epochs <= epochs:
                log.info("Going on from epoch %d in %s", saved.epochs, path)
                state = saved
                break
        for leftover in self._folder.glob(f".{path.name}.*.partial"):
            leftover.unlink(missing_ok=True)
        self._path, self.engine = path, engine
        self.states.append(state)
        self._report(self.states, engine)
        return state

    def save(self, state: State) -> None:
        state.code = sorted({*state.code, self._code})
        save_state(self._path, state)
        self._report(self.states, self.engine)
        last = state.history[-1]
        log.info("epoch %d: %s", state.epochs, ", ".join(f"{k} {last[k]:.4g}" for k in last))

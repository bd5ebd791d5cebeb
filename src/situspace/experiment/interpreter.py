"""An interpreter is anything that gives outputs for sentences, such as a network or a baseline.

Scoring, measuring and tracing accept any interpreter, and do not depend on how it was made.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

TOP_STATE = "hidden"  # the name of the state from which the outputs are read


class Interpreter(Protocol):
    """An interpreter maps sentences to outputs, and may expose its hidden states."""

    @property
    def identity(self) -> str:
        """Return a digest or a name that stands for everything that determines the outputs."""

    def interpret(self, sentences: Sequence[str]) -> np.ndarray:
        """Return a row for each sentence. It begins with a value for each unit of the space."""

    def hidden_states(self, sentences: Sequence[str]) -> dict[str, np.ndarray]:
        """Return each named state at the last word, as sentences × width. There may be none."""

    @property
    def initial_state(self) -> float:
        """Return the value of every hidden unit before the first word."""

    def change_measure(self, state: str) -> str | None:
        """Return the name of the measure of how much this state changes, if it has its own."""


class Judge(Protocol):
    """A judge can be asked whether sentences are true in any situation."""

    def judge(self, sentences: Sequence[str], situations: np.ndarray) -> np.ndarray:
        """Return the outputs as sentences × situations, given situations × atoms."""


@runtime_checkable
class Reader(Interpreter, Judge, Protocol):
    """A reader is a network that judges. Its outputs are its answers in the space's situations."""


@dataclass(frozen=True)
class FunctionInterpreter:
    """This class wraps a function of the sentences as an interpreter without hidden states."""

    identity: str
    function: Callable[[Sequence[str]], np.ndarray]
    initial_state: float = 0

    def interpret(self, sentences: Sequence[str]) -> np.ndarray:
        return self.function(sentences)

    def hidden_states(self, sentences: Sequence[str]) -> dict[str, np.ndarray]:
        return {}

    def change_measure(self, state: str) -> str | None:
        return None

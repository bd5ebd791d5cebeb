"""The batched engine trains one model as a member of a stack, which another process may hold."""

import pickle
from multiprocessing.connection import Connection
from typing import Any, ClassVar

import numpy as np

from situspace.errors import SituspaceError
from situspace.training.engines.engine import Arrays
from situspace.training.engines.stack import Member, Stack


def send(connection: Connection, message: object) -> None:
    # The connection's own pickler would move tensors into shared memory.
    connection.send_bytes(pickle.dumps(message))


class BatchedEngine:
    """In a process with a connection to a `server`, the model joins the others that are served.

    Without one, it is alone in a stack of its own.
    """

    name = "batched"
    server: ClassVar[Connection | None] = None

    def __init__(self, member: Member) -> None:
        self._stack = None if self.server else Stack([member])
        self._ask("start", member)

    def _ask(self, method: str, *arguments: object) -> Any:
        if self._stack:
            return self._stack.answer(method, {0: arguments})[0]
        assert self.server
        try:
            send(self.server, (method, arguments))
            answer = self.server.recv()
        except (EOFError, OSError):
            raise SituspaceError(
                "the process that used the GPU was killed; out of memory?"
            ) from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def train(self, rows: np.ndarray, rates: np.ndarray, steps_done: int) -> np.ndarray:
        return self._ask("train", rows, rates, steps_done)

    def evaluate(self, rows: np.ndarray) -> np.ndarray:
        return self._ask("evaluate", rows)

    def weights(self) -> Arrays:
        return self._ask("weights")

    def moments(self) -> Arrays:
        return self._ask("moments")

    def restore(self, weights: Arrays, moments: Arrays) -> None:
        self._ask("restore", weights, moments)

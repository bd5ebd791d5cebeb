"""One process holds the GPU, and serves the batched engines of many others.

Each model thus keeps its own process, training loop and files. The models of one shape form a
stack. Each stack has a thread and a CUDA stream, so that small stacks fill the GPU together.
"""

import threading
import traceback
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from typing import Any

import torch

from situspace.errors import SituspaceError
from situspace.training.checkpoint import plain_torch
from situspace.training.engines.batched_engine import send
from situspace.training.engines.stack import Member, Stack

Request = tuple[str, tuple[Any, ...]]  # a method of `Stack`, and its arguments


def serve(connections: Iterable[Connection]) -> None:
    """Answer the `BatchedEngine` at the other end of each connection, until all have closed."""
    with plain_torch():
        for thread in (threads := list(_stack_threads(connections))):
            thread.start()
        for thread in threads:
            thread.join()


def _stack_threads(connections: Iterable[Connection]) -> Iterator[threading.Thread]:
    alike: dict[object, dict[Connection, Member]] = defaultdict(dict)
    for connection in connections:
        with suppress(EOFError, OSError):  # its model is already stored, or has failed
            _, (member,) = connection.recv()
            alike[member.shape][connection] = member
    for members in alike.values():
        with _passing_on_errors(list(members)):
            stack = Stack(list(members.values()))
            _tell_all(members, None)
            yield threading.Thread(target=_serve_stack, args=[stack, list(members)])


def _tell_all(connections: Iterable[Connection], message: object) -> None:
    for connection in connections:
        with suppress(OSError):  # its process has ended
            send(connection, message)


@contextmanager
def _passing_on_errors(connections: Sequence[Connection]) -> Iterator[None]:
    """Let a stack's failure end its own models, each of which reports it."""
    try:
        yield
    except SituspaceError as error:
        _tell_all(connections, error)
    except torch.OutOfMemoryError:
        advice = "the GPU's memory is full: lower `training.models_per_gpu` or `batch_size`"
        _tell_all(connections, SituspaceError(advice))
    except Exception:
        _tell_all(connections, RuntimeError(traceback.format_exc()))


def _urgency(request: Request) -> int:
    """Rank a request so that models which are behind, as in a longer warm-up, catch up first."""
    method, arguments = request
    return 2 if method == "evaluate" else int(len(arguments[1]) == 1)


def _serve_stack(stack: Stack, connections: Sequence[Connection]) -> None:
    """Wait until every member wants to train or evaluate, and then do that for many at once."""
    busy: dict[Any, int] = {connection: member for member, connection in enumerate(connections)}
    waiting: dict[int, Request] = {}

    def answer(requests: dict[int, Request]) -> None:
        (method,) = {method for method, _ in requests.values()}
        answers = stack.answer(method, {member: own for member, (_, own) in requests.items()})
        for member, value in answers.items():
            _tell_all([connections[member]], value)
            busy[connections[member]] = member

    with _passing_on_errors(connections):
        while busy or waiting:
            for connection in wait(busy) if busy else ():
                member = busy.pop(connection)
                try:
                    request = connections[member].recv()
                except (EOFError, OSError):  # its model has ended
                    continue
                if request[0] in ("train", "evaluate"):
                    waiting[member] = request
                else:
                    answer({member: request})
            if waiting and not busy:
                most = max(map(_urgency, waiting.values()))
                answer({m: waiting.pop(m) for m in list(waiting) if _urgency(waiting[m]) == most})

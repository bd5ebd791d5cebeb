"""python -m situspace.workflow.jobs ORDERS JOB [WILDCARD ...] --log LOG [--NAME PATH ...] ...

Calls `run` in the job's module. Its arguments are the paths that the rule names, the values that
the orders hold for this step, and, if it asks for them, `stamp`, `world`, `study`, `record` (that
of run.json) and `afresh`.
"""

import inspect
import logging
import os
import warnings
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, get_origin

from situspace.errors import SituspaceError
from situspace.io.startup import collect_rarely, import_nltk_quickly

log = logging.getLogger("situspace")
QUIET = "SITUSPACE_QUIET"  # set where the workflow itself shows warnings and errors


class _Collecting(logging.Handler):
    def __init__(self, messages: list[str]) -> None:
        super().__init__(logging.WARNING)
        self._messages = messages

    def emit(self, record: logging.LogRecord) -> None:
        self._messages.append(record.getMessage())


def _parse(words: list[str]) -> tuple[list[str], dict[str, list[Path]]]:
    step: list[str] = []
    options: dict[str, list[str]] = {}
    current = step
    for word in words:
        if word.startswith("--"):
            current = options.setdefault(word[2:], [])
        else:
            current.append(word)
    return step, {name: [Path(word) for word in own] for name, own in options.items()}


@cache
def _read(orders_file: Path) -> tuple[dict[str, Any], Any]:
    from situspace.io.files import read_json
    from situspace.study.definition import StudyDefinition

    orders = read_json(orders_file)
    return orders, StudyDefinition.from_snapshot(orders["study"])


def _run(orders_file: Path, step: list[str], paths: dict[str, list[Path]]) -> None:
    # Imported here, so that `collect_rarely` comes first.
    from pydantic import TypeAdapter

    from situspace.io.fingerprints import contents
    from situspace.store.stamps import Stamp

    orders, study = _read(orders_file)
    order = orders["steps"].get(" ".join(step))
    given: dict[str, Any] = {"world": study.files, "study": study}
    given |= {"record": orders["record"], "afresh": " ".join(step) in orders["forced"]}
    if order:
        for path, expected in order["files"].items():
            if contents(path) != expected:
                raise SituspaceError(f"{path}: changed since the run began; repeat the command")
        outputs = set(map(Path, order["outputs"]))
        inputs = [path for own in paths.values() for path in own if path not in outputs]
        inputs = [] if order["lasting"] else inputs
        given["stamp"] = stamp = Stamp(order["identity"], order["code"], (*inputs,))
        log.addHandler(_Collecting(stamp.warnings))
    run, arguments = import_module(f"situspace.workflow.jobs.{step[0]}").run, {}
    for name, parameter in inspect.signature(run).parameters.items():
        kind = parameter.annotation
        if name in paths:
            arguments[name] = paths[name] if get_origin(kind) is list else paths[name][0]
        elif name in given:
            arguments[name] = given[name]
        elif order and name in order["arguments"]:
            arguments[name] = TypeAdapter(kind).validate_python(order["arguments"][name])
    run(**arguments)


def preload(orders: str, *words: str) -> None:
    """Loads what a job will need, once for all its forks. The job itself reports any failure."""
    collect_rarely()
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        import_nltk_quickly()
        step, _ = _parse(list(words))
        module, order = (
            import_module(f"situspace.workflow.jobs.{step[0]}"),
            _read(Path(orders))[0]["steps"],
        )
        if hasattr(module, "preload"):
            module.preload(arguments=order[" ".join(step)]["arguments"])


def main(orders: str, *words: str) -> int:
    collect_rarely()
    import_nltk_quickly()
    step, paths = _parse(list(words))
    console = logging.StreamHandler()
    console.setLevel(logging.WARNING)
    log.setLevel(logging.INFO)
    log.addHandler(logging.NullHandler() if QUIET in os.environ else console)
    warnings.showwarning = lambda message, *_, **__: log.info("A library warned: %s", message)
    try:
        log.addHandler(logging.FileHandler(paths.pop("log")[0], "w", encoding="utf-8"))
        _run(Path(orders), step, paths)
    except (SituspaceError, OSError) as error:
        log.error("Error in %s: %s", " ".join(step), error)
        return 1
    except KeyboardInterrupt:
        return 130
    except Exception:
        log.exception("A fault in situspace itself; please report it with this log.")
        return 1
    return 0

"""A user's own torch module, named in the config as `file.py:Class` or `package.module:Class`."""

import importlib
import importlib.util
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from situspace.documents import parse_scalar
from situspace.errors import SituspaceError, suggestion
from situspace.networks.spec import Structure


def source_file(reference: str) -> Path:
    location, _, name = reference.rpartition(":")
    if not (location and name):
        raise SituspaceError(f"module '{reference}' should look like my_network.py:MyNetwork")
    if location.endswith(".py"):
        origin: str | None = location
    else:
        with users_code(reference):
            origin = getattr(importlib.util.find_spec(location), "origin", None)
    if origin is None or not Path(origin).is_file():
        raise SituspaceError(f"{location}: no such file or module")
    return Path(origin)


@contextmanager
def users_code(reference: str) -> Iterator[None]:
    """Reports a failure in the user's code as one line, with its place in their file."""
    try:
        yield
    except SituspaceError:
        raise
    except Exception as error:
        location = reference.rpartition(":")[0]
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f":{frame.lineno}" for frame in frames if frame.filename.endswith(location)]
        place = location + "".join(lines[-1:])
        raise SituspaceError(f"{place}: {type(error).__name__}: {error}") from None


@cache
def _load(reference: str, path: Path) -> Any:
    location, _, name = reference.rpartition(":")
    if location.endswith(".py"):
        spec = importlib.util.spec_from_file_location(f"situspace_custom_{path.stem}", path)
        assert spec and spec.loader
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
    else:
        module = importlib.import_module(location)
    if not hasattr(module, name):
        classes = [key for key, value in vars(module).items() if isinstance(value, type)]
        raise SituspaceError(f"{path}: no class '{name}'{suggestion(name, classes)}")
    return getattr(module, name)


def build_custom(structure: Structure, words: int, outputs: int) -> Any:
    assert structure.module
    options = {name: parse_scalar(value) for name, value in structure.options.items()}
    with users_code(structure.module):
        network = _load(structure.module, source_file(structure.module).resolve())
        return network(words=words, outputs=outputs, width=structure.width, **options)

"""This module loads a user's network, which is named `file.py:Class` or `package.module:Class`."""

import importlib
import importlib.util
import inspect
import os
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from situspace.errors import SituspaceError, suggestion
from situspace.io.documents import parse_scalar
from situspace.io.fingerprints import contents
from situspace.networks.module_files import code_files, import_roots
from situspace.networks.spec import Structure


@contextmanager
def users_code(reference: str | None) -> Iterator[None]:
    """Report an exception in the user's code as one line, with the file and line that raised it."""
    try:
        yield
    except (Exception, SystemExit) as error:
        if reference is None or isinstance(error, SituspaceError):
            raise
        files = code_files(reference)
        places = [
            f"{os.path.relpath(frame.filename)}:{frame.lineno}"
            for frame in traceback.extract_tb(error.__traceback__)
            if Path(frame.filename).resolve() in files
        ]
        place = places[-1] if places else os.path.relpath(files[0])
        raise SituspaceError(f"{place}: {type(error).__name__}: {error}") from None


@cache
def _load(reference: str, files: tuple[tuple[Path, str], ...]) -> Any:
    """Import the class afresh.

    `files` holds digests and is part of the cache key, so a notebook picks up an edited module.
    """
    location, _, name = reference.rpartition(":")
    paths = [str(path) for path, _ in files]
    for key, loaded in list(sys.modules.items()):
        if vars(loaded).get("__file__") in paths if hasattr(loaded, "__dict__") else False:
            del sys.modules[key]
    sys.path[:0] = [str(root) for root in import_roots(reference) if str(root) not in sys.path]
    importlib.invalidate_caches()
    if location.endswith(".py"):
        spec = importlib.util.spec_from_file_location(
            f"situspace_custom_{Path(location).stem}", paths[0]
        )
        assert spec and spec.loader
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
    else:
        module = importlib.import_module(location)
    if not hasattr(module, name):
        classes = [key for key, value in vars(module).items() if isinstance(value, type)]
        raise SituspaceError(f"{location}: no class '{name}'{suggestion(name, classes)}")
    return getattr(module, name)


def load_class(reference: str) -> Any:
    with users_code(reference):
        return _load(reference, tuple((path, contents(path)) for path in code_files(reference)))


def own_outputs(structure: Structure, outputs: int) -> int:
    """Return how many numbers the module gives. Under a reader's readout, they are an encoding."""
    return structure.width or 0 if structure.reads_situations else outputs


def build_custom(structure: Structure, vocabulary: Sequence[str], outputs: int) -> Any:
    """Instantiate the user's class, and pass it the vocabulary if it has such a parameter."""
    assert structure.module
    network_class = load_class(structure.module)
    options, outputs = parse_scalar(structure.options), own_outputs(structure, outputs)
    with users_code(structure.module):
        if "vocabulary" in inspect.signature(network_class).parameters:
            options = {"vocabulary": list(vocabulary), **options}
        return network_class(
            words=len(vocabulary), outputs=outputs, width=structure.width, **options
        )

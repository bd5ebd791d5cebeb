"""This module finds the files that a user's network depends on. It does not import torch."""

import sys
from collections.abc import Iterator
from pathlib import Path

from situspace.errors import SituspaceError
from situspace.io.fingerprints import read_python
from situspace.networks.spec import Structure


def _imported_files(name: str, roots: list[Path]) -> Iterator[Path]:
    """Yield the files that importing `name` runs: its parent packages' first, and then its own."""
    parts = name.split(".")
    for root in roots:
        stems = (root.joinpath(*parts[:end]) for end in range(1, len(parts) + 1))
        candidates = (p for s in stems for p in (s / "__init__.py", s.parent / f"{s.name}.py"))
        if found := [path.resolve() for path in candidates if path.is_file()]:
            yield from found
            return


def source_file(reference: str) -> Path:
    """Return the file that a reference such as `my_network.py:MyNetwork` points to."""
    location, _, name = reference.rpartition(":")
    if not (location and name):
        raise SituspaceError(f"module '{reference}' should look like my_network.py:MyNetwork")
    path = Path(location)
    if path.suffix != ".py":
        found = list(_imported_files(location, [Path(), *map(Path, sys.path)]))
        module_name = location.rpartition(".")[2]
        path = next((p for p in found[::-1] if module_name in (p.stem, p.parent.name)), Path())
    if not path.is_file():
        raise SituspaceError(f"{location}: no such file or module")
    return path.resolve()


def import_roots(reference: str) -> list[Path]:
    """Return the folders that are searched first for the module's imports.

    These are the module's folder, if it is named by its file, and the working directory.
    """
    location = reference.rpartition(":")[0]
    if location.endswith(".py"):
        return [source_file(reference).parent, Path.cwd()]
    return [Path.cwd()]


def code_files(reference: str) -> list[Path]:
    """Return the module's file and the local files that it imports, directly or indirectly."""
    installed = [Path(sys.prefix).resolve(), Path(sys.base_prefix).resolve()]
    everywhere = [*import_roots(reference), *(Path(entry).resolve() for entry in sys.path)]
    local = [root for root in everywhere if not any(map(root.is_relative_to, installed))]
    location = reference.rpartition(":")[0]
    files = [source_file(reference)]
    package = None if location.endswith(".py") else location.split(".")[0]
    for path in files:
        try:
            names = read_python(path.read_bytes())[1]
        except SyntaxError as error:
            raise SituspaceError(f"{path}:{error.lineno}: SyntaxError: {error.msg}") from None
        for name in sorted({*names, location} if package else names):
            plain = name.lstrip(".")
            top = name.split(".")[0]
            if dots := len(name) - len(plain):
                roots = list(path.parents)[dots - 1 : dots]
            elif top == "situspace":
                roots = []
            else:
                roots = everywhere if top == package else local
            files += [found for found in _imported_files(plain, roots) if found not in files]
    return files


def module_files(structure: Structure) -> list[Path]:
    """Return a user's code files, and the files that `options` names singly or as a folder.

    A built-in network depends on no file but that of its word vectors.
    """
    if not structure.module:
        return [structure.word_vector_file] if structure.word_vector_file else []
    return [*code_files(structure.module), *_named_files(structure.options)]


def _named_files(value: object) -> Iterator[Path]:
    if isinstance(value, dict | list):
        for item in [value[key] for key in sorted(value)] if isinstance(value, dict) else value:
            yield from _named_files(item)
    elif isinstance(value, str) and 0 < len(value) < 256:
        path = Path(value).expanduser()
        # A folder that contains data/runs is skipped, because the run itself changes it.
        is_input_folder = path.is_dir() and not Path("data/runs").resolve().is_relative_to(
            path.resolve()
        )
        candidates = sorted(path.rglob("*")) if is_input_folder else [path]
        yield from (candidate for candidate in candidates if candidate.is_file())

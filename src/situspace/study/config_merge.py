"""This lays a study's config files over the defaults."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

from situspace.io.documents import Document, as_list, parse_yaml, read_text
from situspace.io.locations import ROOT

DEFAULTS = "workflow_config.yaml"
_NAME_KEYS = "study|world|architectures"


def _read(path: Path) -> Document:
    inside = path.absolute().is_relative_to(Path.cwd())
    notes: list[str] = []
    name = os.path.relpath(path) if inside else str(path)
    document = parse_yaml(name, read_text(path, notes), _NAME_KEYS)
    document.notes += notes
    return _fold_networks(document)


def _fold_networks(document: Document) -> Document:
    """`GRU` means `gru`. A section whose lines are all commented out changes nothing."""
    for section in ("sampling", "space", "networks", "training", "statistics"):
        if document.data.get(section, {}) is None:
            del document.data[section]
    networks = document.data.get("networks")
    if isinstance(networks, dict):
        document.data["networks"] = {name.lower(): entry for name, entry in networks.items()}
        if len(document.data["networks"]) < len(networks):
            document.faults.append(f"{document.place('networks')}: two names differ only in case")
    return document


def read_config(files: Sequence[Path], overrides: Mapping[str, Any]) -> Document:
    local = [Path(DEFAULTS)] if Path(DEFAULTS).is_file() else []
    layers = [_read(path) for path in (ROOT / DEFAULTS, *local, *files)]
    names = {
        k: v for k, v in overrides.items() if re.fullmatch(_NAME_KEYS, k) and "null" in as_list(v)
    }
    given = _fold_networks(Document("--config", _nulls(dict(overrides)) | names))
    given.places = dict.fromkeys(_keys(given.data), "--config")
    document = reduce(Document.under, [*layers, given])
    document.name = layers[-1].name
    return document


def _nulls(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _nulls(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_nulls(item) for item in value]
    return str(value) if isinstance(value, Path) else None if value in ("null", "~") else value


def _keys(value: Any) -> Iterator[tuple[str | int, ...]]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from ((key, *rest) for rest in [(), *_keys(item)])

"""This lays a study's files, and those that they extend, over the defaults."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

from situspace.errors import SituspaceError, suggestion
from situspace.io.documents import Document, as_list, parse_yaml, read_text
from situspace.io.locations import ROOT

DEFAULTS = "workflow_config.yaml"
PAPER, PAPERS_WORLD = "paper", "frank2009"
NEW_DEFAULTS_SINCE = 4  # Before this format version, the defaults were the paper's method.
STUDIES = Path("data/studies")
_NAME_KEYS = "study|world|architectures|extends"
_KIND = ("family", "positions", "module", "model", "outputs")  # of a network
_CLAIMS_FROM = ("world", "claims", "items", "splits")
_NOT_INHERITED = ("study", "question")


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


def read_config(files: Sequence[Path], overrides: Mapping[str, Any]) -> tuple[Document, list[str]]:
    """Return the merged settings, and the files that the study is named after, if it is."""
    defaults = _defaults()
    names = {
        k: v for k, v in overrides.items() if re.fullmatch(_NAME_KEYS, k) and "null" in as_list(v)
    }
    given = _fold_networks(Document("--config", _nulls(dict(overrides)) | names))
    given.places = dict.fromkeys(_keys(given.data), "--config")
    if not (files or "world" in given.data) and defaults.data["world"] == PAPERS_WORLD:
        given.data.setdefault("extends", PAPER)
    own = [read_study(path) for path in files]
    # What any file extends lies under all the files, so that it overrides none of them.
    bases: dict[Path, Document] = {}
    for layer in (*own, given):
        bases |= _bases(layer, [Path(layer.name).resolve()])
    document = reduce(_lay_over, [defaults, *bases.values(), *own, given])
    document.name = (own or [defaults])[-1].name
    extended = document.data.pop("extends", None)
    if document.data.get("study") is not None:
        return document, []
    if own or (extended and "world" not in given.data):
        document.data["study"] = Path(own[-1].name if own else extended).stem
    else:
        world = Path(str(document.data["world"])).expanduser().absolute()
        document.data["study"] = (world.parent if world.is_file() else world).resolve().name
    document.places["study",] = own[-1].name if own else given.name
    return document, [layer.name for layer in own] or [given.name]


def _lay_over(base: Document, layer: Document) -> Document:
    """Merge two layers, but drop a credit, a decision or a label that no longer fits."""
    merged, before = base.under(layer), as_mapping(base.data.get("networks"))
    old, new = as_mapping(base.data.get("human")), layer.data.get("human")
    if "file" in old and isinstance(new, dict):
        files = {Path(str(human["file"])).resolve() for human in (old, old | new)}
        merged.data["human"] |= {"source": new.get("source")} if len(files) > 1 else {}
    if any(layer.data[key] != base.data.get(key) for key in layer.data.keys() & _CLAIMS_FROM):
        merged.data["decided_by"] = layer.data.get("decided_by")
    for name, entry in as_mapping(layer.data.get("networks")).items():
        was, keys = as_mapping(before.get(name, entry)), as_mapping(entry).keys() & _KIND
        changed = any(str(entry[key]).lower() != str(was.get(key)).lower() for key in keys)
        if changed and "label" not in entry:
            merged.data["networks"][name].pop("label", None)
    return merged


def as_mapping(value: object) -> dict[str, Any]:
    """Take anything but a mapping for an empty one, since the schema reports it later."""
    return value if isinstance(value, dict) else {}


def is_default(document: Document, *key: str) -> bool:
    return Path(source_of(document, *key)).name == DEFAULTS


def source_of(document: Document, *key: str) -> str:
    """Return the file that gives a setting its value."""
    return document.places.get(key, f"{DEFAULTS}:").rpartition(":")[0]


def _defaults() -> Document:
    shipped = _read(ROOT / DEFAULTS)
    if not Path(DEFAULTS).is_file():
        return shipped
    if "study" in (local := _read(Path(DEFAULTS))).data:
        raise SituspaceError(
            f"{local.place('study')}: defaults cannot name a study. If an earlier release wrote "
            "this file, its defaults are the paper's method: keep only the lines that you changed, "
            "and add `extends: paper` to each study that should follow that method."
        )
    return shipped.under(local)


def read_study(path: Path) -> Document:
    if not (document := _read(path)).data:
        raise SituspaceError(f"{document.name}: has no settings; a study needs at least a `world`")
    if str(document.data.get("format_version")) in map(str, range(NEW_DEFAULTS_SINCE)):
        document.data.setdefault("extends", PAPER)  # It is the config.yaml of an earlier run.
    return document


def _bases(layer: Document, below: list[Path]) -> dict[Path, Document]:
    """Return what a layer extends, directly or not, with the deepest first."""
    if layer.data.get("extends") is None:
        return {}
    if (path := _find_base(layer)).resolve() in below:
        raise SituspaceError(f"{layer.place('extends')}: the study extends itself")
    base = read_study(path)
    base.data = {key: value for key, value in base.data.items() if key not in _NOT_INHERITED}
    return _bases(base, [*below, path.resolve()]) | {path.resolve(): base}


def _find_base(layer: Document) -> Path:
    """A name is looked up among the studies, and a path is tried beside the layer first."""
    if not isinstance(name := layer.data["extends"], str | int):
        raise SituspaceError(f"{layer.place('extends')}: should be one study's name or path")
    path, beside = Path(str(name)).expanduser(), Path(layer.name).parent
    if path.suffix in (".yaml", ".yml"):
        candidates = [folder / path for folder in (beside, Path(), STUDIES, ROOT / STUDIES, ROOT)]
    else:
        candidates = [folder / f"{path}.yaml" for folder in (STUDIES, ROOT / STUDIES, beside)]
    found = [candidate for candidate in candidates if candidate.is_file()]
    # A user's own paper.yaml may extend the shipped study of that name.
    if others := [one for one in found if one.resolve() != Path(layer.name).resolve()] or found:
        return others[0]
    known = {file.stem for folder in (STUDIES, ROOT / STUDIES) for file in folder.glob("*.yaml")}
    raise SituspaceError(
        f"{layer.place('extends')}: no study '{name}': it is neither a name under {STUDIES}/ nor a "
        f"file{suggestion(str(name), sorted(known))}"
    )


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

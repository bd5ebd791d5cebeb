"""This module finds a world's three files, and those of the worlds that it extends."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path

from situspace.errors import SituspaceError, suggestion
from situspace.io.digests import digest
from situspace.io.documents import Document, Key, parse_yaml, read_text
from situspace.io.locations import ROOT

FILE_NAMES = ("world.yaml", "grammar.fcfg", "tests.yaml")
WORLDS = Path("data/worlds")
# Runs and archives keep the edition of the rules by which their world was read. In edition 1, no
# formula was refused as ambiguous, a probability of 0 ruled nothing out, and a sentence had its
# first reading even if that was inconsistent.
EDITION = 2
_NAME_KEYS = {
    "world.yaml": r"(sorts|sets)\.\w+",
    "tests.yaml": r"groups\.\w+\.(hold_out\.\d+|evaluate)\..+|repeat\.[^.]+\..+",
}


@dataclass(frozen=True)
class WorldFiles:
    """`layers` maps each file name to the (path, text) of every layer, the base world first.

    It also holds the lists of sentences that tests.yaml names, each under `list_key` of its name.
    """

    layers: dict[str, list[tuple[str, str]]]
    notes: list[str] = field(default_factory=list, compare=False)  # about guessed encodings
    edition: int = EDITION

    @property
    def first_edition(self) -> bool:
        return self.edition == 1

    def document(self, name: str) -> Document:
        """Parse the layers of one YAML file, and merge them into a single document."""
        layers = [parse_yaml(*layer, _NAME_KEYS.get(name, "")) for layer in self.layers[name]]
        return reduce(Document.under, layers or [Document(name, {})])


def world_digest(files: WorldFiles) -> str:
    """Return a digest of what a world's files say, apart from comments, layout and `describe`."""
    said = {
        name: {key: value for key, value in files.document(name).data.items() if key != "describe"}
        if name.endswith(".yaml")
        else [
            words
            for _, text in layers
            for line in text.splitlines()
            if (words := line.partition("#")[0].split())
        ]
        for name, layers in files.layers.items()
    }
    return digest(said)


def find_world(name: str | Path, beside: Path | None = None) -> Path:
    """Return the folder of a world, given its name, its folder or one of its files."""
    search_path = [WORLDS, Path(), ROOT / WORLDS]
    if beside:
        search_path.insert(0, beside)
    folder = Path(name).expanduser()
    folder = folder.parent if folder.name in FILE_NAMES else folder
    for root in search_path:
        if (root / folder / "world.yaml").is_file():
            return root / folder
    known = sorted({f.parent.name for root in search_path for f in root.glob("*/world.yaml")})
    raise SituspaceError(
        f"no world '{name}': it is neither a name under {WORLDS}/ nor a folder with a world.yaml"
        + suggestion(str(name), known)
    )


def read_world_files(name: str | Path) -> WorldFiles:
    """Read the files of a world and of every world that it extends, directly or not."""
    folders = [find_world(name)]
    while True:
        path = folders[0] / "world.yaml"
        document = parse_yaml(str(path), read_text(path, notes=[]))  # it is read again below
        base = document.data.get("extends")
        if base is None:
            break
        try:
            folder = find_world(str(base), beside=folders[0].parent)
        except SituspaceError as error:
            raise SituspaceError(f"{document.place('extends')}: {error}") from None
        if any(folder.samefile(seen) for seen in folders):
            raise SituspaceError(f"{document.place('extends')}: the world extends itself")
        folders.insert(0, folder)
    for folder in (folder for folder in folders if not (folder / "tests.yaml").exists()):
        for stray in sorted(folder.glob("[Tt]est*.[Yy]*[Ll]*")):
            raise SituspaceError(f"{stray}: would not be read; name it tests.yaml, or move it")
    notes: list[str] = []
    layers = {
        file: [
            (str(folder / file), read_text(folder / file, notes))
            for folder in folders
            if (folder == folders[0] and file != "tests.yaml") or (folder / file).exists()
        ]
        for file in FILE_NAMES
    }
    tests = WorldFiles(layers).document("tests.yaml")
    for key, listed in _named_lists(tests.data):
        path = (
            Path(tests.place(*key).rpartition(": ")[0].rpartition(":")[0]).parent
            / Path(listed).expanduser()
        )
        if not path.is_file():
            raise SituspaceError(f"{tests.place(*key)}: no such file: {path}")
        layer = [(str(path), read_text(path, notes))]
        if layers.setdefault(list_key(listed), layer)[0][1] != layer[0][1]:
            raise SituspaceError(f"{tests.place(*key)}: a base world has another list of this name")
    return WorldFiles(layers, notes)


def list_key(name: str) -> str:
    return f"listed_in {name}"


def _named_lists(value: object, key: Key = ()) -> Iterator[tuple[Key, str]]:
    """Yield the key and the value of every `listed_in`."""
    if isinstance(value, dict | list):
        for part, item in value.items() if isinstance(value, dict) else enumerate(value):
            if part == "listed_in" and isinstance(item, str):
                yield (*key, part), item
            yield from _named_lists(item, (*key, part))

"""This finds the files of a network that was trained elsewhere, and the faults among them."""

from collections.abc import Iterator
from pathlib import Path

from situspace.errors import SituspaceError
from situspace.experiment.outputs import SUFFIXES, part_name
from situspace.io.digests import file_checksum
from situspace.study.settings import Settings
from situspace.training.trial import ModelKey


def outputs_file(settings: Settings, model: ModelKey) -> Path:
    """Return a model's file, which is named after its split, its space and its seed.

    The first seed of a space may leave its number out. No file stands for two seeds, since they
    would count as independent replicates.
    """
    folder = Path(str(settings.networks[model.architecture].outputs)).expanduser()
    if not folder.is_dir():
        if folder.is_file() and settings.seeds == len(settings.splits) == 1:
            return folder
        raise SituspaceError(f"no such folder: {folder}; it should hold a file for each model")
    part = part_name(model.split, space := settings.space_of(model))
    is_first = bool(settings.draws) or model.seed == space
    stems = [*([part] if is_first else []), f"{part}_seed{model.seed}"]
    paths = (folder / f"{stem}{suffix}" for stem in stems for suffix in SUFFIXES)
    if not (found := [path for path in paths if path.is_file()]):
        raise SituspaceError(
            f"{folder} has no {stems[0]}.parquet, .csv or .jsonl, for seed {model.seed} of the "
            f"study's {settings.seeds}"
        )
    if found[1:]:
        raise SituspaceError(f"{found[0]} and {found[1]} are both for {model}: keep one of them")
    return found[0]


def outside_faults(settings: Settings, network: str, notes: list[str]) -> Iterator[str]:
    """Yield the reasons why the study cannot have this network's outputs."""
    if settings.conditions != ["truth"]:
        yield "outputs give truth conditions alone: set `entities: [false]` and no `objectives`"
    if settings.items:
        yield "outputs cannot be measured word by word: leave out this network, or `items`"
    first: dict[str, Path] = {}
    for model in (model for model in settings.models if model.architecture == network):
        try:
            path = outputs_file(settings, model)
        except SituspaceError as error:
            yield str(error)
            continue
        if (earlier := first.setdefault(file_checksum(path), path)) != path:
            notes.append(f"{path}: is a copy of {earlier}, so they are not independent replicates")

"""This finds the files of a network that was trained elsewhere, and the faults among them."""

from collections.abc import Callable, Iterator
from pathlib import Path

from situspace.errors import SituspaceError
from situspace.experiment.outputs import SUFFIXES
from situspace.experiment.tasks import part_name
from situspace.io.fingerprints import contents
from situspace.study.definition import StudyDefinition
from situspace.study.settings import Settings
from situspace.training.trial import ModelKey


class _NoOutputsError(SituspaceError):
    """A model has no file of outputs, which matters only if the study's archive lacks it too."""


def outputs_file(settings: Settings, model: ModelKey) -> Path:
    """Return a model's file, which is named after its split, its space and its seed.

    The first seed of a space may leave its number out. No file stands for two seeds, since they
    would count as independent replicates.
    """
    folder = Path(str(settings.networks[model.architecture].outputs)).expanduser()
    if not folder.is_dir():
        if folder.is_file() and settings.seeds == len(settings.splits) == 1:
            return folder
        raise _NoOutputsError(f"no such folder: {folder}; it should hold a file for each model")
    part = part_name(model.split, space := settings.space_of(model))
    is_first = bool(settings.draws) or model.seed == space
    stems = [*([part] if is_first else []), f"{part}_seed{model.seed}"]
    paths = (folder / f"{stem}{suffix}" for stem in stems for suffix in SUFFIXES)
    if not (found := [path for path in paths if path.is_file()]):
        raise _NoOutputsError(
            f"{folder} has no {stems[0]}.parquet, .csv or .jsonl, for seed {model.seed} of the "
            f"study's {settings.seeds}"
        )
    if found[1:]:
        raise SituspaceError(f"{found[0]} and {found[1]} are both for {model}: keep one of them")
    return found[0]


def outputs_digests(
    study: StudyDefinition, model: ModelKey, digest_of: Callable[[Path], str]
) -> list[str]:
    """Return the digest of a model's file. Without the file, the study's archive may know it."""
    try:
        return [digest_of(outputs_file(study.settings, model))]
    except _NoOutputsError:
        if archived := _archived_digests(study, model):
            return archived
        raise


def _archived_digests(study: StudyDefinition, model: ModelKey) -> list[str]:
    known = study.archive.models if study.archive and not study.settings.retrain else {}
    return known.get(str(model), {}).get("trial", {}).get("outputs", [])


def outside_faults(study: StudyDefinition, network: str) -> Iterator[str]:
    """Yield the reasons why the study cannot have this network's outputs."""
    settings = study.settings
    if settings.conditions != ["truth"]:
        yield "outputs give truth conditions alone: set `entities: [false]` and no `objectives`"
    if settings.items:
        yield "outputs cannot be measured word by word: leave out this network, or `items`"
    first: dict[tuple[str, int, int], int] = {}
    for model in (model for model in settings.models if model.architecture == network):
        try:
            (digest,) = outputs_digests(study, model, contents)
        except SituspaceError as error:
            yield str(error)
            continue
        seed = first.setdefault((digest, model.split, settings.space_of(model)), model.seed)
        if seed != model.seed and not _archived_digests(study, model):
            yield (
                f"{outputs_file(settings, model)} is a copy of the file of seed {seed}, so one "
                "model would count as two runs; give another model's outputs, or lower `seeds`"
            )

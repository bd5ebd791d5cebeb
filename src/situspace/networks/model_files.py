"""This module finds the files of a pretrained model, on the hub or in a folder, without torch."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from situspace.errors import SituspaceError
from situspace.io.digests import digest, file_checksum
from situspace.networks.spec import Structure

# No file that holds code or a pickle is ever downloaded.
_WEIGHTS = "*.safetensors"
_OTHER_FILES = ["*.json", "*.txt", "*.model"]


def _local_folder(model: str) -> Path | None:
    folder = Path(model).expanduser()
    if not folder.is_dir() and model.startswith(("/", ".", "~")):
        raise SituspaceError(f"no such folder: {model}")
    return folder if folder.is_dir() else None


def _folder_digest(folder: Path) -> str:
    files = sorted(path for pattern in (_WEIGHTS, *_OTHER_FILES) for path in folder.glob(pattern))
    return digest([(path.name, file_checksum(path)) for path in files])


@contextmanager
def using(model: str, failure: str) -> Iterator[None]:
    """Turn any failure of Hugging Face's libraries into one line, and keep their own lines back."""
    if not find_spec("transformers"):
        raise SituspaceError(f"{model} needs transformers: pip install 'situspace[pretrained]'")
    from huggingface_hub.utils import disable_progress_bars, logging

    logging.set_verbosity_error()
    disable_progress_bars()
    try:
        yield
    except SituspaceError:
        raise
    except Exception as error:  # they raise their own errors, their HTTP client's and Python's
        cause = " ".join(str(error).split())[:240] or type(error).__name__
        raise SituspaceError(f"{model} {failure} ({cause})") from None


_NOT_FETCHED = "is not a folder, and cannot be fetched from the Hugging Face hub"


def find_revision(model: str, revision: str | None) -> str:
    """Return the commit of a model on the hub, or a digest of the files of one in a folder.

    A commit that is given in full is not looked up, so that an archived study needs no network.
    """
    if folder := _local_folder(model):
        return _folder_digest(folder)
    if revision and re.fullmatch(r"[0-9a-f]{40}", revision):
        return revision
    return _hub_commit(model, revision)


def require_revision(model: str, revision: str | None) -> None:
    """Refuse a commit that is not this model's, because results are stored by the commit alone."""
    if not _local_folder(model):
        _hub_commit(model, revision)


def _hub_commit(model: str, revision: str | None) -> str:
    with using(model, _NOT_FETCHED + (f" at the revision {revision}" if revision else "")):
        from huggingface_hub import hf_hub_download

        return Path(hf_hub_download(model, "config.json", revision=revision)).parent.name


def model_folder(structure: Structure) -> Path:
    """Return the folder with the files of this revision, which are downloaded the first time."""
    model = str(structure.model)
    if not (folder := _local_folder(model)):
        with using(model, _NOT_FETCHED):
            from huggingface_hub import snapshot_download

            folder = Path(
                snapshot_download(
                    model,
                    revision=structure.revision,
                    allow_patterns=_OTHER_FILES + ([] if structure.random_weights else [_WEIGHTS]),
                    ignore_patterns="*/*",
                )
            )
    elif _folder_digest(folder) != structure.revision:
        raise SituspaceError(f"{model}: its files have changed; run the study again")
    if not (folder / "config.json").is_file():
        raise SituspaceError(f"{model} has no config.json, so transformers cannot load it")
    if not (structure.random_weights or any(folder.glob(_WEIGHTS))):
        raise SituspaceError(f"{model} has no .safetensors file, and pickled weights are not read")
    return folder

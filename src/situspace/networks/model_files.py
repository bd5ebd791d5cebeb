"""This module finds the files of a pretrained model, on the hub or in a folder, without torch."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from situspace.errors import SituspaceError
from situspace.io.digests import digest, file_checksum
from situspace.io.documents import as_list
from situspace.networks.spec import Pooling, Structure

# No file that holds code or a pickle is ever downloaded.
_WEIGHTS = "*.safetensors"
_OTHER_FILES = ["*.json", "*.txt", "*.model"]
# The hidden states of these types of model begin after the first layer, and not with the input.
SHIFTED_TYPES = ("mamba", "falcon_mamba", "rwkv")
# sentence-transformers gives a pooling by its name, or in older files by a flag.
_DECLARED_POOLINGS: dict[tuple[str, str], Pooling] = {
    ("mean", "mean_tokens"): "mean",
    ("cls", "cls_token"): "first",
    ("lasttoken", "lasttoken"): "last",
    ("max", "max_tokens"): "max",
    ("weightedmean", "weightedmean_tokens"): "weighted_mean",
    ("mean_sqrt_len_tokens", "mean_sqrt_len_tokens"): "mean_sqrt",
}


def local_folder(model: str) -> Path | None:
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
        causes = dict.fromkeys(str(e) or type(e).__name__ for e in (error, error.__cause__) if e)
        cause = re.sub(r"Model type should be one of .*", "", " ".join(causes))  # hundreds of names
        raise SituspaceError(f"{model} {failure} ({' '.join(cause.split())})") from None


_NOT_FETCHED = "is not a folder, and cannot be fetched from the Hugging Face hub"


def find_revision(model: str, revision: str | None) -> str:
    """Return the commit of a model on the hub, or a digest of the files of one in a folder.

    A commit that is given in full is not looked up, so that an archived study needs no network.
    """
    if folder := local_folder(model):
        return _folder_digest(folder)
    if revision and re.fullmatch(r"[0-9a-f]{40}", revision):
        return revision
    return _hub_commit(model, revision)


def require_revision(model: str, revision: str | None) -> None:
    """Refuse a commit that is not this model's, because results are stored by the commit alone."""
    if not local_folder(model):
        _hub_commit(model, revision)


def _hub_commit(model: str, revision: str | None) -> str:
    with using(model, _NOT_FETCHED + (f" at the revision {revision}" if revision else "")):
        from huggingface_hub import hf_hub_download

        return Path(hf_hub_download(model, "config.json", revision=revision)).parent.name


def _download(model: str, revision: str | None, files: list[str], ignored: str = "*/*") -> Path:
    with using(model, _NOT_FETCHED):
        from huggingface_hub import snapshot_download

        patterns: dict[str, Any] = {"allow_patterns": files, "ignore_patterns": ignored}
        return Path(snapshot_download(model, revision=revision, **patterns))


def model_folder(structure: Structure) -> Path:
    """Return the folder with the files of this revision, which are downloaded the first time."""
    model = str(structure.model)
    if not (folder := local_folder(model)):
        weights = [] if structure.random_weights else [_WEIGHTS]
        folder = _download(model, structure.revision, _OTHER_FILES + weights)
    elif _folder_digest(folder) != structure.revision:
        raise SituspaceError(f"{model}: its files have changed; run the study again")
    _require_config(model, folder)
    if not (structure.random_weights or any(folder.glob(_WEIGHTS))):
        raise SituspaceError(f"{model} has no .safetensors file, and pickled weights are not read")
    return folder


def _require_config(model: str, folder: Path) -> Path:
    if not (path := folder / "config.json").is_file():
        raise SituspaceError(f"{model} has no config.json, so transformers cannot load it")
    return path


def _settings_folder(model: str, revision: str) -> Path:
    """Return a folder that has the model's settings, but perhaps none of its large files."""
    files = ["config.json", "modules.json", "*/config.json"]
    return local_folder(model) or _download(model, revision, files, ignored="*/*/*")


def shifted_layers(model: str, revision: str) -> int:
    """Return the model's number of layers if it is of one of the SHIFTED_TYPES, and else 0."""
    path = _require_config(model, _settings_folder(model, revision))
    with using(model, "has a config.json that cannot be read"):
        config = json.loads(path.read_bytes())
        return int(config["num_hidden_layers"]) if config.get("model_type") in SHIFTED_TYPES else 0


def own_pooling(model: str, revision: str) -> Pooling:
    """Return the pooling that the model declares for sentence-transformers, or else the mean."""
    try:
        folder = _settings_folder(model, revision)
    except SituspaceError as error:
        raise SituspaceError(
            f"{error}; stored results need no hub if you give a `pooling`"
        ) from None
    with using(model, "declares a pooling that cannot be read, so give a `pooling`"):
        paths = list(folder.glob("*_Pooling/config.json"))
        if (listed := folder / "modules.json").is_file():
            modules = (m for m in json.loads(listed.read_bytes()) if m["type"].endswith("Pooling"))
            paths = [folder / module["path"] / "config.json" for module in modules]
        modes = [mode for path in paths for mode in _modes(json.loads(path.read_bytes()))]
    for names, pooling in _DECLARED_POOLINGS.items():
        if len(modes) == 1 and modes[0] in names:
            return pooling
    if modes:
        raise SituspaceError(
            f"{model} declares the pooling {' with '.join(modes)}, which situspace does not have: "
            f"give a `pooling`, one of {', '.join(_DECLARED_POOLINGS.values())}"
        )
    return "mean"


def _modes(config: dict[str, Any]) -> list[str]:
    if named := config.get("pooling_mode"):
        return [str(mode) for mode in as_list(named)]
    flag = "pooling_mode_"
    return [key.removeprefix(flag) for key, on in config.items() if key.startswith(flag) and on]

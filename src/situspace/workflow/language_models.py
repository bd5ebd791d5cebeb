"""Pretrained models are checked and fetched before any job, since a cluster may be offline."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import numpy as np

from situspace.errors import SituspaceError
from situspace.io.files import read_table
from situspace.language.sentences import Language
from situspace.networks.model_files import require_revision
from situspace.store.artifacts import ArtifactStore
from situspace.study.definition import StudyDefinition
from situspace.study.pretrained import SETTLED_SINCE, Earlier
from situspace.training.trial import Trial


@contextmanager
def _naming(network: str) -> Iterator[None]:
    try:
        yield
    except SituspaceError as error:
        raise SituspaceError(f"networks.{network}: {error}") from None


def require_language_models(
    study: StudyDefinition,
    earlier: list[Earlier],
    embedded: Mapping[str, Trial],
    language: Language,
) -> None:
    """Refuse a model that cannot be had or used. `embedded` has a trial for each table of it."""
    used = {(entry.network.model, entry.network.revision) for entry in earlier if entry.was_used}
    for name in study.settings.architectures:
        network = study.settings.networks[name]
        if network.model and (network.model, network.revision) not in used:
            with _naming(name):
                require_revision(network.model, network.revision)
    store, checked = ArtifactStore(study.paths.store), set()
    for identity, trial in embedded.items():
        name, path = trial.key.architecture, study.paths.embeddings(identity)
        stamp = store.find(identity, [path])
        if name in checked or stamp.get("format_version", 0) >= SETTLED_SINCE:
            continue
        from situspace.training.embedding import checked_model, require_distinct  # imports torch

        checked.add(name)
        with _naming(name):
            if stamp:  # it was stored unchecked
                table = read_table(store.folder / identity / path.name)
                vectors = np.stack(table["embedding"].tolist())
                require_distinct(trial.structure, table["text"].tolist(), vectors)
            else:
                checked_model(trial.structure, list(language.readings))

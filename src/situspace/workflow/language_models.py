"""Pretrained models are checked and fetched before any job, since a cluster may be offline."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from situspace.errors import SituspaceError
from situspace.io.files import read_table
from situspace.language.sentences import Language
from situspace.networks.model_files import require_revision
from situspace.store.artifacts import ArtifactStore
from situspace.study.pretrained import SETTLED_SINCE, earlier_entries
from situspace.study.stored_run import StoredRun
from situspace.workflow.plan import Plan


@contextmanager
def _naming(network: str) -> Iterator[None]:
    try:
        yield
    except SituspaceError as error:
        raise SituspaceError(f"networks.{network}: {error}") from None


def require_language_models(plan: Plan, last: StoredRun | None, language: Language) -> None:
    """Refuse a model that cannot be had, or that cannot tell the sentences apart."""
    study, earlier = plan.study, earlier_entries(last, plan.study.archive)
    used = {(entry.network.model, entry.network.revision) for entry in earlier if entry.was_used}
    for name in study.settings.architectures:
        network = study.settings.networks[name]
        if network.model and (network.model, network.revision) not in used:
            with _naming(name):
                require_revision(network.model, network.revision)
    store, checked = ArtifactStore(study.paths.store), set()
    for path, model in {path: model for model, path in plan.embeddings.items()}.items():
        trial, identity = plan.trials[model], path.stem
        name, stamp = trial.key.architecture, store.find(identity, [path])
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

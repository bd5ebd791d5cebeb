"""Pretrained models are checked and fetched before any job, since a cluster may be offline."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from situspace.errors import SituspaceError
from situspace.networks.model_files import require_revision
from situspace.store.archive import Archive
from situspace.store.artifacts import ArtifactStore
from situspace.study.definition import StudyDefinition
from situspace.study.stored_run import open_stored_run
from situspace.training.trial import Trial


@contextmanager
def _naming(network: str) -> Iterator[None]:
    try:
        yield
    except SituspaceError as error:
        raise SituspaceError(f"networks.{network}: {error}") from None


def _used_before(study: StudyDefinition, archive: Archive | None) -> Iterator[tuple]:
    """Yield each model and revision that the last run or the archive has had together."""
    records = [archive.study_of(model) for model in archive.models] if archive else []
    records += [last.record] if (last := open_stored_run(study.paths)) else []
    for settings in (record["settings"] for record in records):
        for network in (settings["networks"][name] for name in settings["architectures"]):
            yield network.get("model"), network.get("revision")


def require_language_models(
    study: StudyDefinition, archive: Archive | None, embedded: Mapping[str, Trial]
) -> None:
    """Refuse a model that cannot be had. `embedded` has a trial for each table of embeddings."""
    for name in study.settings.architectures:
        model, revision = (network := study.settings.networks[name]).model, network.revision
        if model and (model, revision) not in _used_before(study, archive):
            with _naming(name):
                require_revision(model, revision)
    for identity, trial in embedded.items():
        if not ArtifactStore(study.paths.store).find(identity, [study.paths.embeddings(identity)]):
            from situspace.networks.language_model import LanguageModel  # torch is slow to import

            with _naming(trial.key.architecture):
                LanguageModel(trial.structure)

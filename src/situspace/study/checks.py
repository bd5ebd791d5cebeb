"""This refuses a study that does not fit the stored results or the release that it starts from."""

from situspace.errors import raise_all
from situspace.study.archives import archived_models, require_fit
from situspace.study.definition import StudyDefinition
from situspace.study.identities import Identities
from situspace.study.legacy.release import Release
from situspace.study.stored_run import StoredRun
from situspace.study.upgrades import upgrade_stops


def require_runnable(
    study: StudyDefinition, identities: Identities, last_run: StoredRun | None
) -> None:
    """Call this before anything is written, with the last run as it was stored."""
    raise_all(upgrade_stops(study, last_run))
    if study.archive:
        require_fit(study.archive, identities)
        if study.items:
            study.archive.require_items(archived_models(study), identities.items)
    if study.settings.uses_released_models:
        Release(study.settings).require_models()

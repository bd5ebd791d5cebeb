"""This stops a run that would replace stored results only because the defaults have changed."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from situspace.errors import SituspaceError
from situspace.io.documents import Document
from situspace.io.locations import ROOT
from situspace.store.archive import Archive
from situspace.study.archives import earlier_settings
from situspace.study.config_merge import NEW_DEFAULTS_SINCE, PAPER, STUDIES, is_default, source_of
from situspace.study.definition import StudyDefinition
from situspace.study.identities import Identities
from situspace.study.paths import Paths
from situspace.study.settings import Settings
from situspace.study.stored_run import StoredRun, open_stored_run

# These were the earlier defaults. `extends: paper` still gives all of them but `splits`.
_EARLIER: dict[str, Any] = {
    "sampling.exact": False,
    "space.kind": "competitive",
    "space.units": 150,
    "spaces": 1,
    "splits": [1, 2],
    "training.loss": "mse",
    "training.targets_at": "last_word",
    "training.validation": "held_out",
    "statistics.method": "paper",
    "statistics.selection": True,
}


def require_same_defaults(
    study: StudyDefinition, last: StoredRun | None, archive: Archive | None
) -> None:
    """Refuse a study whose run or archive rests on a default that has since changed."""
    if not (config := study.config):
        return
    for place, stored in _earlier_results(study, config, last, archive):
        changed = _changed_defaults(study.settings, config, stored)
        if changed or (stored.study != study.settings.study and place != study.settings.archive):
            raise SituspaceError(_message(study, config, place, stored, changed))


def require_same_meaning(study: StudyDefinition, run: StoredRun | None) -> None:
    """Refuse to retrain a run because its unchanged world is now read by other rules."""
    if not (run and run.study.files.first_edition):
        return
    before = replace(study, files=run.study.files)
    if _texts(before) != _texts(study) or not _has_results(run):
        return
    if Identities(before).corpus != Identities(study).corpus:
        raise SituspaceError(
            f"{run.paths.run}: its world now means something else, because a probability of 0 or 1 "
            "is a hard constraint, and a sentence has its first consistent reading. Nothing has "
            "been changed, and the results still open. To train anew, give the study another name "
            f"with `study`, or move {run.paths.run} away."
        )


def _texts(study: StudyDefinition) -> list[str]:
    return [text for layers in study.files.layers.values() for _, text in layers]


def _earlier_results(
    study: StudyDefinition, config: Document, last: StoredRun | None, archive: Archive | None
) -> Iterator[tuple[str, Settings]]:
    """Yield each place that has this study's results from an earlier format, with its settings."""
    if last:
        runs = [last]
    else:  # A study without a name used to take that of the file beneath it, or else the paper's.
        names = [*(Path(file).stem for file in study.named_after), PAPER]
        others = (open_stored_run(Paths.of(name)) for name in names if study.named_after)
        runs = [run for run in others if run and _was_made_by(run, study.settings, config)]
    for run in runs:
        if run.record["format_version"] < NEW_DEFAULTS_SINCE and _has_results(run):
            yield str(run.paths.run), run.study.settings
    for settings in earlier_settings(archive) if archive else ():
        yield str(study.settings.archive), Settings.model_validate(settings)


def _has_results(run: StoredRun) -> bool:
    return any(run.paths.run.glob("models/*/*")) or any(run.paths.state.glob("*.npz"))


def _was_made_by(run: StoredRun, settings: Settings, config: Document) -> bool:
    """Tell whether a run has the world, the networks and every other setting that a study gives."""
    before, now = run.study.settings.model_dump(), settings.model_dump()
    given = [
        key for key in config.places if key[2:] == () and not is_default(config, *map(str, key))
    ]
    return all(
        _value(before, key) == _value(now, key)
        for key in [("world",), ("architectures",), *given]
        if key != ("study",) and not isinstance(_value(now, key), dict)
    )


def _value(settings: Any, key: Any) -> Any:
    for part in key:
        settings = settings.get(part) if isinstance(settings, dict) else None
    return settings


def _changed_defaults(settings: Settings, config: Document, stored: Settings) -> dict[str, Any]:
    """Return the stored value of each setting that differs, although the user has not set it."""
    before, now = stored.model_dump(), settings.model_dump()
    idle = {"spaces": settings.seeds == 1, "sampling.exact": settings.sampling.source}
    idle |= {name: not settings.tested_splits for name in _EARLIER if name.startswith("stat")}
    idle |= {"training.validation": not settings.tested_splits}
    changed = {}
    for name, earlier in _EARLIER.items():
        key = name.split(".")
        # The shipped studies have changed with the defaults, but their statistics cost no training.
        shipped = Path(source_of(config, *key)).resolve().parent == ROOT / STUDIES
        unset = is_default(config, *key) or (shipped and key[0] != "statistics")
        if unset and not idle.get(name) and _value(before, key) == earlier != _value(now, key):
            changed[name] = earlier
    return changed


def _message(
    study: StudyDefinition, config: Document, place: str, stored: Settings, changed: dict[str, Any]
) -> str:
    as_paper = [
        name for name in changed if name != "splits" and is_default(config, *name.split("."))
    ]
    steps = ["add `extends: paper` to the study"] if as_paper else []
    steps += [f"set `{name}` to {value}" for name, value in changed.items() if name not in as_paper]
    causes = [f"other defaults for {', '.join(f'`{name}`' for name in changed)}"] if changed else []
    fresh = f"move {place} away"
    if place == study.settings.archive:
        fresh = "unset `archive`"
    elif stored.study != study.settings.study:
        steps.append(f"add `study: {stored.study}` to the study")
        causes.append("another default name")
        fresh = f"add `study: {study.settings.study}`"
    return (
        f"{place}: its results were made under {', and '.join(causes)}. Nothing has been changed. "
        f"To keep them, {', and '.join(steps)}. To train anew with today's defaults, {fresh}."
    )

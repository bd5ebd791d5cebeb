"""This stops a run that would replace results only because they are of an earlier format."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from situspace.io.documents import Document
from situspace.io.locations import ROOT
from situspace.networks.settling import changed_embeddings
from situspace.store.archive import Archive
from situspace.store.stamps import Record
from situspace.study.config_merge import NEW_DEFAULTS_SINCE, PAPER, STUDIES, is_default, source_of
from situspace.study.definition import StudyDefinition
from situspace.study.identities import Identities
from situspace.study.paths import Paths
from situspace.study.pretrained import earlier_entries
from situspace.study.settings import Settings
from situspace.study.stored_run import StoredRun, open_stored_run
from situspace.world.files import world_digest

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


def upgrade_stops(study: StudyDefinition, last: StoredRun | None) -> Iterator[str]:
    """Yield each way in which the study's files meant something else to its stored results."""
    if config := study.config:
        for place, stored in _earlier_results(study, config, last):
            changed = _changed_defaults(study.settings, config, stored)
            renamed = stored.study != study.settings.study and place != study.settings.archive
            if changed or renamed:
                yield _message(study, config, place, stored, changed)
    if last and _world_is_read_otherwise(study, last):
        yield (
            f"{last.paths.run}: its world now means something else, because a probability of 0 or "
            "1 is a hard constraint, and a sentence has its first consistent reading. Nothing has "
            "been changed, and the results still open. To train anew, give the study another name "
            f"with `study`, or move {last.paths.run} away."
        )
    for place, name, before, was_used in earlier_entries(last, study.archive):
        if name in study.settings.architectures and not before.settled:
            now = study.settings.networks[name]
            has_results = was_used or any(study.paths.run.glob(f"models/{name}_*"))
            if has_results and before.revision in (None, now.revision):
                for change in changed_embeddings(before, now):
                    yield f"{place}: the results of networks.{name} were made with {change}"


def earlier_settings(archive: Archive | None) -> list[Record]:
    """Return the settings of the archive's models from before the present defaults."""
    additions = archive.additions.values() if archive else ()
    stored = (made["settings"] for addition in additions for made in addition.studies)
    return [one for one in stored if one.get("format_version", 1) < NEW_DEFAULTS_SINCE]


def _world_is_read_otherwise(study: StudyDefinition, run: StoredRun) -> bool:
    before = replace(study, files=run.study.files)
    old, new = before.files, study.files
    unchanged = old.first_edition and world_digest(old) == world_digest(new)
    return unchanged and _has_results(run) and Identities(before).corpus != Identities(study).corpus


def _earlier_results(
    study: StudyDefinition, config: Document, last: StoredRun | None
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
    for settings in earlier_settings(study.archive):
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

"""This completes the entries of pretrained networks, from their models and from earlier results."""

from collections.abc import Iterator
from typing import NamedTuple

from situspace.errors import SituspaceError, raise_all
from situspace.io.documents import Document
from situspace.networks.settling import settle
from situspace.store.archive import Archive
from situspace.study.definition import StudyDefinition
from situspace.study.stored_run import StoredRun, open_stored_run
from situspace.training.settings import NetworkSpec
from situspace.training.trial import ModelKey

SETTLED_SINCE = 4  # the format version from which entries record how they were completed


class Earlier(NamedTuple):
    """This is a pretrained network's entry in an archive or in the last run."""

    place: str
    name: str
    network: NetworkSpec
    was_used: bool  # or only stood in the catalogue


def earlier_entries(last: StoredRun | None, archive: Archive | None) -> Iterator[Earlier]:
    if archive:
        models = {ModelKey.parse(model).architecture: model for model in archive.models}
        for name, model in models.items():
            entry = archive.study_of(model)["settings"]["networks"].get(name, {})
            if entry.get("model"):
                yield Earlier(str(archive.folder), name, NetworkSpec.model_validate(entry), True)
    if last:
        settings = last.study.settings
        for name, network in settings.networks.items():
            if network.model:
                yield Earlier(str(last.paths.run), name, network, name in settings.architectures)


def settle_pretrained(document: Document, study: StudyDefinition) -> None:
    """Give each pretrained network its exact `revision`, its `pooling` and its `weights_seed`."""
    settings = study.settings
    if not (networks := {name: n for name, n in settings.networks.items() if n.model}):
        return
    entries, faults = list(earlier_entries(open_stored_run(study.paths), study.archive)), []
    draws_for_each_seed = settings.format_version >= SETTLED_SINCE
    for name, network in networks.items():
        same = [e for e in entries if e.network.model == network.model and e.network.revision]
        same.sort(key=lambda entry: entry.name != name)
        kept = next((e.network for e in same if _is_meant(e, name, network.revision)), None)
        if name not in settings.architectures:
            if kept:  # it may be chosen again
                network.revision, network.settled = kept.revision, kept.settled
            continue
        try:
            settle(network, kept, [entry.network for entry in same], draws_for_each_seed)
        except SituspaceError as error:
            faults.append(f"{document.place('networks', name, 'model')}: {error}")
    raise_all(faults)


def _is_meant(entry: Earlier, name: str, asked: str | None) -> bool:
    """Tell whether the entry has the commit that this `revision` stood for when the run began."""
    if settled := entry.network.settled:
        return asked in (settled.asked, entry.network.revision)
    return asked == entry.network.revision or (asked is None and entry.name == name)

"""This completes the entries of pretrained networks, from their models and from earlier results."""

from collections.abc import Iterator
from typing import NamedTuple

from situspace.errors import SituspaceError, raise_all
from situspace.io.documents import Document
from situspace.networks.model_files import find_revision, local_folder, own_pooling, shifted_layers
from situspace.networks.spec import Settled
from situspace.store.archive import Archive
from situspace.study.archives import open_archive
from situspace.study.definition import StudyDefinition
from situspace.study.paths import Paths
from situspace.study.settings import NetworkSpec, Settings
from situspace.study.stored_run import StoredRun, open_stored_run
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
            if (entry := archive.study_of(model)["settings"]["networks"].get(name, {})).get(
                "model"
            ):
                yield Earlier(str(archive.folder), name, NetworkSpec.model_validate(entry), True)
    if last:
        settings = last.study.settings
        for name, network in settings.networks.items():
            if network.model:
                yield Earlier(str(last.paths.run), name, network, name in settings.architectures)


def settle_pretrained(document: Document, settings: Settings) -> None:
    """Give each pretrained network its exact `revision`, its `pooling` and its `weights_seed`."""
    if not (networks := {name: n for name, n in settings.networks.items() if n.model}):
        return
    archive = open_archive(settings.archive) if settings.archive else None
    last = open_stored_run(Paths.of(settings.study))
    entries, faults = list(earlier_entries(last, archive)), []
    for name, network in networks.items():
        same = [e for e in entries if e.network.model == network.model and e.network.revision]
        same.sort(key=lambda entry: entry.name != name)
        kept = next((e.network for e in same if _is_meant(e, name, network.revision)), None)
        if name not in settings.architectures:
            if kept:  # it may be chosen again
                network.revision, network.settled = kept.revision, kept.settled
            continue
        try:
            _settle(network, kept, [entry.network for entry in same], settings.format_version)
        except SituspaceError as error:
            faults.append(f"{document.place('networks', name, 'model')}: {error}")
    raise_all(faults)


def _is_meant(entry: Earlier, name: str, asked: str | None) -> bool:
    """Tell whether the entry has the commit that this `revision` stood for when the run began."""
    if settled := entry.network.settled:
        return asked in (settled.asked, entry.network.revision)
    return asked == entry.network.revision or (asked is None and entry.name == name)


def _settle(
    network: NetworkSpec, kept: NetworkSpec | None, earlier: list[NetworkSpec], version: int
) -> None:
    model = str(network.model)
    settled = Settled(asked=network.revision)
    if kept and network.revision == kept.revision:  # as in the run's own config.yaml
        settled.asked = kept.settled.asked if kept.settled else None
    network.revision = revision = find_revision(model, (kept or network).revision)
    # What is known of a commit spares the hub, so that stored results need no network.
    known = [n.settled for n in earlier if n.settled and n.revision == revision]
    known = [] if local_folder(model) else known
    if "pooling" not in network.model_fields_set:
        pooling = next((k.own_pooling for k in known if k.own_pooling), None)
        network.pooling = settled.own_pooling = pooling or own_pooling(model, revision)
    if network.layer != -1:
        counts = [k.shifted_layers for k in known if k.shifted_layers is not None]
        layers = settled.shifted_layers = counts[0] if counts else shifted_layers(model, revision)
        if layers and not -layers - 1 <= network.layer <= layers:
            raise SituspaceError(
                f"{model} has the layers 0 (its input) to {layers}, not {network.layer}"
            )
    if network.random_weights and network.weights_seed is None:
        settled.default_draws = version >= SETTLED_SINCE
        network.weights_seed = "each" if settled.default_draws else 0
    network.settled = settled


def require_same_embeddings(study: StudyDefinition, earlier: list[Earlier]) -> None:
    """Refuse a study whose entries meant other embeddings when its stored models were trained."""
    networks = {name: study.settings.networks[name] for name in study.settings.architectures}
    if not any(network.model for network in networks.values()):
        return
    raise_all(
        f"{place}: the results of networks.{name} were made with {change}"
        for place, name, before, was_used in earlier
        if name in networks and not before.settled
        if was_used or any(study.paths.run.glob(f"models/{name}_*"))
        if before.revision in (None, networks[name].revision)
        for change in _changes(before, networks[name])
    )


def _changes(before: NetworkSpec, now: NetworkSpec) -> Iterator[str]:
    if not now.settled:
        return
    if now.settled.own_pooling and before.pooling == "mean" != now.pooling:
        yield (
            "the mean, and the default is now the model's own pooling. To keep them, give the "
            f"network `pooling: mean`. To train anew, give it `pooling: {now.pooling}`."
        )
    if now.settled.default_draws and before.random_weights:
        yield (
            "one draw of random weights, and the default is now a draw for each seed. To keep "
            "them, give the network `weights_seed: 0`. To train anew, give it `weights_seed: each`."
        )
    if (layers := now.settled.shifted_layers) and before.layer == now.layer != layers:
        read = before.layer % (layers + 1) + 1
        keep = f"give the network `layer: {read}`"
        if read == layers:  # that number stands for the normalised states
            keep = "give the study another name, since no `layer` reads that layer unnormalised"
        yield (
            f"layer {read} for `layer: {now.layer}`, since this model's layers were miscounted. To "
            f"keep them, {keep}. To train anew, give the network another name."
        )

"""What a study leaves open in a pretrained network's entry is settled from the model itself."""

from collections.abc import Iterator

from situspace.errors import SituspaceError
from situspace.networks.model_files import find_revision, local_folder, own_pooling, shifted_layers
from situspace.networks.spec import NetworkEntry, Settled


def settle(
    network: NetworkEntry, kept: NetworkEntry | None, earlier: list[NetworkEntry], draws: bool
) -> None:
    """Give the entry its exact `revision`, its `pooling` and its `weights_seed`.

    `earlier` are the stored entries of the same model, and `kept` is the one whose commit is meant.
    `draws` says that by default each seed draws its own random weights.
    """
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
        settled.default_draws, network.weights_seed = draws, "each" if draws else 0
    network.settled = settled


def changed_embeddings(before: NetworkEntry, now: NetworkEntry) -> Iterator[str]:
    """Yield what an entry meant before entries were settled, if it now means something else."""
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

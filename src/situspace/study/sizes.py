"""These limits are on products of a study's sizes, each of which may be small enough by itself."""

from collections.abc import Iterator

from situspace.io.documents import Document
from situspace.study.settings import Settings
from situspace.world.model import World

MAX_MODELS = 100_000
MAX_EPOCHS_IN_ALL = 200_000_000  # a run gathers a row for each epoch of each model


def product_faults(document: Document, settings: Settings, world: World) -> Iterator[str]:
    for fault in settings.sampling.size_faults(len(world.atoms)):
        yield f"{document.place('sampling')}: {fault}"
    each = len(settings.conditions) * sum(len(settings.seeds_of(n)) for n in settings.splits)
    epochs = each * sum(settings.training_of(name)["epochs"] for name in settings.architectures)
    if (models := each * len(settings.architectures)) > MAX_MODELS:
        yield (
            f"{document.place('seeds')}: architectures × objectives × splits × seeds is "
            f"{models:,} models, and the limit is {MAX_MODELS:,}"
        )
    elif epochs > MAX_EPOCHS_IN_ALL:
        yield (
            f"{document.place('training', 'epochs')}: the {models:,} models have {epochs:,} "
            f"epochs in all, and the limit is {MAX_EPOCHS_IN_ALL:,}"
        )

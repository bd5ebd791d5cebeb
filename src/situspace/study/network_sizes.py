"""This refuses a built-in network whose sizes are each allowed, but do not work together."""

from collections.abc import Iterator

from situspace.errors import SituspaceError
from situspace.io.documents import Document
from situspace.language.sentences import Language
from situspace.networks.spec import MAX_PARAMETERS, Structure
from situspace.study.settings import Settings


def _is_plainly_small(network: Structure, units: int) -> bool:
    """Tell without torch, which is slow to import, that a network is far below the limit."""
    width = network.width or 0
    layer = 12 * width + 2 * (network.feed_forward or 0)
    return not network.parameters and width * (layer * network.layers + units) < MAX_PARAMETERS / 2


def size_faults(document: Document, settings: Settings, language: Language) -> Iterator[str]:
    units = settings.space.least_units
    for name in settings.architectures:
        network = settings.networks[name]
        if network.module or network.model or _is_plainly_small(network, units):
            continue
        from situspace.networks.build import require_size

        try:
            require_size(network, language.grammar.words, units)
        except SituspaceError as error:
            yield f"{document.place('networks', name)}: {error}"

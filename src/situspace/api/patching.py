"""Causal tracing puts a state from one sentence's run into another's, and watches the output."""

import logging

import pandas as pd
import torch

from situspace.errors import SituspaceError
from situspace.networks.custom import users_code
from situspace.networks.hooks import run_patched
from situspace.networks.network import Network
from situspace.networks.word_places import word_places
from situspace.training.checkpoint import Checkpoint, plain_torch

log = logging.getLogger(__name__)
_NO_DIFFERENCE = 1e-5  # Outputs that are no farther apart than this in any unit differ by rounding.
_SMALL_DIFFERENCE = 0.01


def patch(checkpoint: Checkpoint, units: int, base: list[str], source: list[str]) -> pd.DataFrame:
    """Return what each state of the source recovers, as `TrainedModel.patch` describes it."""
    texts = [" ".join(base), " ".join(source)]
    if len(base) != len(source):
        raise SituspaceError(
            f'"{texts[0]}" has {len(base)} words and "{texts[1]}" has {len(source)}, '
            "but patching needs two sentences of one length"
        )
    if checkpoint.structure.model:
        raise SituspaceError("a pretrained network has no states for single words to patch")
    tokens = checkpoint.encode(texts)[0]
    with plain_torch(), torch.no_grad(), users_code(checkpoint.structure.module):
        network = checkpoint.network()
        if checkpoint.structure.module:
            places = word_places(checkpoint.network(), tokens, len(checkpoint.vocabulary))
        else:
            assert isinstance(network, Network)
            places = [(site, at) for site in network.hooks for at in range(len(base))]
        start, _ = run_patched(network, tokens[:1], {})
        end, states = run_patched(network, tokens[1:], {})
        patched = [run_patched(network, tokens[:1], {p: states[p]})[0] for p in places]
    shifts = (torch.stack(patched) - start)[:, :units].double()
    difference = (end - start)[:units].double()
    if difference.abs().max() <= _NO_DIFFERENCE:
        raise SituspaceError(
            f'the network gives "{texts[0]}" and "{texts[1]}" the same output, so there is nothing '
            "to recover: choose sentences that it tells apart"
        )
    if difference.abs().max() < _SMALL_DIFFERENCE:
        log.warning(
            "Note: the two outputs differ by under %g in every unit, so shares of that "
            "difference can be huge, and say little. Choose sentences with different meanings.",
            _SMALL_DIFFERENCE,
        )
    sites = dict.fromkeys(site for site, _ in places)
    table = pd.DataFrame(
        [(site, at + 1, base[at], source[at]) for site in sites for at in range(len(base))],
        columns=["site", "position", "base_word", "source_word"],
    )
    return table.assign(
        recovered=(shifts @ difference / difference.square().sum()).numpy(),
        shift=shifts.norm(dim=1).numpy(),
        difference=float(difference.norm()),
    )

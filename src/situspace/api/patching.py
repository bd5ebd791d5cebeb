"""Causal tracing puts a state from one sentence's run into another's, and watches the output."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from itertools import count
from typing import Any

import pandas as pd
import torch
from torch import Tensor, nn

from situspace.errors import SituspaceError
from situspace.networks.custom import users_code
from situspace.training.checkpoint import Checkpoint, plain_torch

log = logging.getLogger(__name__)
_NO_DIFFERENCE = 1e-5  # Outputs that are no farther apart than this in any unit differ by rounding.
_SMALL_DIFFERENCE = 0.01

Place = tuple[str, int]  # a site, and a position from 0


def run_patched(
    network: nn.Module, tokens: Tensor, patches: Mapping[Place, Tensor]
) -> tuple[Tensor, dict[Place, Tensor]]:
    """Read one sentence with some states replaced. Return the output, and every state.

    A hook gets either one word's state in each call, or those of all words at once.
    """
    seen: dict[Place, Tensor] = {}

    def replace(site: str, positions: Iterator[int], state: Tensor) -> Tensor:
        if state.ndim == 3:
            return torch.stack([replace(site, positions, word) for word in state.unbind(1)], 1)
        place = site, next(positions)
        seen[place] = patches.get(place, state)
        return seen[place]

    def hook(site: str, positions: Iterator[int], *call: Any) -> Tensor:
        return replace(site, positions, call[-1])

    with ExitStack() as hooks:
        for site, point in network.get_submodule("hooks").named_children():
            hooks.enter_context(point.register_forward_hook(partial(hook, site, count())))
        return network(tokens, torch.tensor([tokens.shape[1]]))[0], seen


def patch(checkpoint: Checkpoint, units: int, base: list[str], source: list[str]) -> pd.DataFrame:
    """Return what each state of the source recovers, as `TrainedModel.patch` describes it."""
    if len(base) != len(source):
        raise SituspaceError(
            f'"{" ".join(base)}" has {len(base)} words and "{" ".join(source)}" has {len(source)}, '
            "but patching needs two sentences of one length"
        )
    if checkpoint.structure.model:
        raise SituspaceError("a pretrained network has no states for single words to patch")
    tokens = checkpoint.encode([" ".join(base), " ".join(source)])[0]
    with plain_torch(), torch.no_grad(), users_code(checkpoint.structure.module):
        network = checkpoint.network()
        _require(isinstance(getattr(network, "hooks", None), nn.ModuleDict))
        start, _ = run_patched(network, tokens[:1], {})
        end, states = run_patched(network, tokens[1:], {})
        sites = list(dict.fromkeys(site for site, _ in states))
        places = [(site, position) for site in sites for position in range(len(base))]
        _require(places and states.keys() == {*places})
        patched = [run_patched(network, tokens[:1], {p: states[p]})[0] for p in places]
    shifts = (torch.stack(patched) - start)[:, :units].double()
    difference = (end - start)[:units].double()
    if difference.abs().max() > _NO_DIFFERENCE:
        recovered = shifts @ difference / difference.square().sum()
        if difference.abs().max() < _SMALL_DIFFERENCE:
            log.warning(
                "Note: the two outputs differ by under %g in every unit, so shares of that "
                "difference can be huge, and say little. Choose sentences with different meanings.",
                _SMALL_DIFFERENCE,
            )
    else:
        log.warning("Note: the two sentences give the same output, so there is nothing to recover.")
        recovered = shifts.new_zeros(len(places))
    table = pd.DataFrame(
        [(site, at + 1, base[at], source[at]) for site, at in places],
        columns=["site", "position", "base_word", "source_word"],
    )
    return table.assign(
        recovered=recovered.numpy(),
        shift=shifts.norm(dim=1).numpy(),
        difference=float(difference.norm()),
    )


def _require(has_hooks: object) -> None:
    if not has_hooks:
        raise SituspaceError(
            "this model's module has no states to patch: pass each word's state once through an "
            "`nn.Identity` in an `nn.ModuleDict` called `hooks`"
        )

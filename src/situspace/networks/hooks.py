"""This module runs a network on one sentence, and reads or replaces the states at its hooks."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from itertools import count
from typing import Any

import torch
from torch import Tensor, nn

from situspace.errors import SituspaceError

Place = tuple[str, int]  # a site, and how many states have passed through it before


def run_patched(
    network: nn.Module, tokens: Tensor, patches: Mapping[Place, Tensor]
) -> tuple[Tensor, dict[Place, Tensor]]:
    """Read one sentence with some states replaced. Return the output, and every state.

    A hook gets either one word's state in each call, or those of all words at once.
    """
    seen: dict[Place, Tensor] = {}

    def replace(site: str, turns: Iterator[int], state: object) -> Tensor:
        if not isinstance(state, Tensor):
            raise SituspaceError(f"the hook '{site}' gets a {type(state).__name__}, not one tensor")
        if state.ndim == 3:
            return torch.stack([replace(site, turns, word) for word in state.unbind(1)], 1)
        place = site, next(turns)
        # The network may go on to change either tensor in place.
        seen[place] = patches.get(place, state).clone()
        return seen[place].clone()

    def hook(site: str, turns: Iterator[int], *call: Any) -> Tensor:
        return replace(site, turns, call[-1])

    with ExitStack() as hooks:
        for site, point in network.get_submodule("hooks").named_children():
            hooks.enter_context(point.register_forward_hook(partial(hook, site, count())))
        return network(tokens.clone(), torch.tensor([tokens.shape[1]]))[0].clone(), seen

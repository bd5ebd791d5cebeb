"""This module reads the named states of any network, whether it is built in or a user's."""

from collections.abc import Mapping

from torch import Tensor, nn

from situspace.experiment.interpreter import TOP_STATE
from situspace.networks.network import Network, States


def states_of(network: nn.Module, tokens: Tensor, lengths: Tensor) -> States:
    """Return each named state as sentences × words × width, and the top one under TOP_STATE too.

    A user's module may have a method `states`, which returns one state or a dictionary of them. The
    last is the top one, unless another is called TOP_STATE.
    """
    if isinstance(network, Network):
        named = network.named_states(tokens, lengths)
        return named | {TOP_STATE: named[network.top_state]}
    states = method(tokens, lengths) if callable(method := getattr(network, "states", None)) else {}
    named = dict(states) if isinstance(states, Mapping) else {TOP_STATE: states}
    if named:
        named.setdefault(TOP_STATE, list(named.values())[-1])
    return named

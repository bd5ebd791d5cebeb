"""These checks run a user's module as a study will, so that its errors show before any job."""

import torch
from torch import Tensor, nn

from situspace.errors import SituspaceError
from situspace.networks.build import build_network
from situspace.networks.custom import users_code
from situspace.networks.network import states_of
from situspace.networks.spec import Structure

_TOLERANCE = 1e-4


def check_module(
    structure: Structure,
    vocabulary: list[str],
    outputs: int,
    tokens: Tensor,
    lengths: Tensor,
    single_last_batch: bool,
) -> None:
    """Raise an error unless the module trains, reloads and evaluates consistently.

    `tokens` holds real sentences, from the shortest to the longest. `single_last_batch` says that
    the last batch of an epoch will hold only one sentence.
    """

    def build(seed: int) -> nn.Module:
        torch.manual_seed(seed)
        return build_network(structure, vocabulary, outputs)

    def require(holds: object, cause: str) -> None:
        if not holds:
            raise SituspaceError(f"{structure.module}: {cause}")

    def agree(a: Tensor, b: Tensor) -> bool:
        return torch.allclose(a, b, rtol=0, atol=_TOLERANCE)

    shortest = tokens[:1, : lengths[0]], lengths[:1]
    with users_code(structure.module):
        network = build(0)
        result, shape = network(tokens, lengths), (len(tokens), outputs)
        given = tuple(result.shape) if isinstance(result, Tensor) else type(result).__name__
        wanted = f"sentences × outputs, here {shape}"
        require(given == shape, f"forward(tokens, lengths) should return {wanted}, not {given}")
        require(result.clamp(0, 1).equal(result), "outputs must lie in [0, 1]: end in a sigmoid")
        require(isinstance(network, nn.Module), "it should be a torch.nn.Module")
        # Without a real step, layers that start at zero could hide errors from the later checks.
        result.square().mean().backward()
        torch.optim.Adam(network.parameters(), 0.01).step()
        if single_last_batch:
            _check_single_sentence_batch(structure, network, shortest)
        with torch.no_grad():
            expected = network.eval()(tokens, lengths)
            require(
                agree(network(tokens, lengths), expected),
                "it answers differently each time in evaluation: make dropout and noise depend on "
                "`self.training`",
            )
            loaded = build(1)
            loaded.load_state_dict(network.state_dict())
            require(
                agree(loaded.eval()(tokens, lengths), expected),
                "saved and loaded, it answers differently: keep each tensor that is no parameter "
                "with `register_buffer`, and layers in an `nn.ModuleList`",
            )
            require(
                agree(loaded(*shortest), expected[:1]),
                "a sentence gets another answer alone than in a padded batch: leave out the "
                "positions from `lengths` on, and keep sentences apart in evaluation",
            )


def state_names(
    structure: Structure, vocabulary: list[str], outputs: int, tokens: Tensor, lengths: Tensor
) -> list[str]:
    """Return the names of the module's states, and refuse any that cannot be measured."""
    with users_code(structure.module), torch.no_grad():
        states = states_of(build_network(structure, vocabulary, outputs).eval(), tokens, lengths)
    for name, state in states.items():
        if not (isinstance(state, Tensor) and state.ndim == 3 and state.shape[:2] == tokens.shape):
            raise SituspaceError(
                f"{structure.module}: the state {name!r} should be a tensor of the shape "
                "sentences × words × width"
            )
    return list(states)


def _check_single_sentence_batch(
    structure: Structure, network: nn.Module, batch: tuple[Tensor, Tensor]
) -> None:
    try:
        with users_code(structure.module):
            network(*batch)
    except SituspaceError as error:
        raise SituspaceError(
            f"{error}. An epoch's last batch has one sentence: choose another `batch_size`, or a "
            "layer that allows this, such as LayerNorm for BatchNorm"
        ) from None

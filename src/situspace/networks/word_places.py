"""This finds the word that each hooked state of a user's module belongs to, by experiment.

A module may read backwards, or hook something that is no word's state, and its map would then put
true numbers at the wrong words. So each word is changed in turn, to see which states move.
"""

from collections import Counter

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor, nn

from situspace.errors import SituspaceError
from situspace.networks.hooks import Place, run_patched

_SUBSTITUTES = 8  # for each word
_GAIN = 0.3  # of each matrix, during the experiment
_NONE = 1e-30  # stands for no influence, whose logarithm would be infinite
# Where states depend on words on both sides, these factors compare the influence of their own words
# with that of the words in reverse, and with that of the words in the best order.
_OVER_REVERSE, _UNDER_BEST = 1.5, 2
_HOW = (
    "pass each word's state once through an `nn.Identity` in an `nn.ModuleDict` called `hooks`, "
    "word by word or as sentences × words × width, and go on with what it returns"
)


def word_places(network: nn.Module, sentences: Tensor, words: int) -> list[Place]:
    """Return the place of each word's state, site by site, or refuse a module that has none.

    `sentences` holds the tokens of sentences of one length, and `words` is the vocabulary's size.
    The experiment changes the network's weights.
    """
    _require(isinstance(getattr(network, "hooks", None), nn.ModuleDict), "it has no hooks")
    for tokens in sentences.split(1):
        _require_working_hooks(network, tokens)
    _weaken(network)
    first, *others = (_places(network, tokens, words) for tokens in sentences.split(1))
    _require(all(other == first for other in others), "its hooks' calls depend on the words")
    return first


def _require(holds: object, cause: str) -> None:
    if not holds:
        raise SituspaceError(f"this model's module cannot be patched, because {cause}: {_HOW}")


def _weaken(network: nn.Module) -> None:
    """Scale the matrices down, so that a state depends most on the word nearest in the wiring.

    In a trained transformer, it may well depend more on a word that it attends to.
    """
    tables = {id(part.weight) for part in network.modules() if isinstance(part, nn.Embedding)}
    for weights in network.parameters():
        if weights.ndim > 1 and (size := weights.square().mean().sqrt()):
            weights.mul_((1 if id(weights) in tables else _GAIN / weights[0].numel() ** 0.5) / size)


def _run(network: nn.Module, tokens: Tensor) -> tuple[Tensor, dict[Place, Tensor]]:
    output, states = run_patched(network, tokens, {})
    for site, count in Counter(site for site, _ in states).items():
        _require(
            count == tokens.shape[1],
            f"the hook '{site}' gets {count} state(s) for {tokens.shape[1]} word(s)",
        )
    return output, states


def _require_working_hooks(network: nn.Module, tokens: Tensor) -> None:
    length = tokens.shape[1]
    output, states = _run(network, tokens)
    _require(states, "it calls none of its hooks")
    if length > 1:  # a count may equal the length by chance
        _run(network, tokens[:, 1:])
    plain = network(tokens.clone(), torch.tensor([length]))[0]
    _require(
        torch.allclose(output, plain, rtol=0, atol=1e-6),
        "it answers differently when its hooks return copies",
    )
    for site in dict.fromkeys(site for site, _ in states):
        own = {place: state for place, state in states.items() if place[0] == site}
        ramps = {p: torch.arange(1, s.numel() + 1).view(s.shape) for p, s in own.items()}
        spoilt = {place: ramps[place].remainder(3).to(s) - s for place, s in own.items()}
        _require(
            not torch.equal(run_patched(network, tokens, spoilt)[0], output),
            f"its output does not depend on what the hook '{site}' returns",
        )


def _places(network: nn.Module, tokens: Tensor, words: int) -> list[Place]:
    places = []
    for site, influence in _influence(network, tokens, words).items():
        turns = _turns(influence)
        _require(turns, f"it is unclear which word each state at the hook '{site}' belongs to")
        places += [(site, turn) for turn in turns]
    return places


def _influence(network: nn.Module, tokens: Tensor, words: int) -> dict[str, np.ndarray]:
    """Return, for each site, how far each state moves when a word changes, as turns × words."""
    length, states = tokens.shape[1], _run(network, tokens)[1]
    influence = {site: np.zeros((length, length)) for site, _ in states}
    for at in range(length):
        for step in range(1, words, max(words // _SUBSTITUTES, 1)):
            changed = tokens.clone()
            changed[0, at] = (changed[0, at] + step) % words
            moved = _run(network, changed)[1]
            _require(moved.keys() == states.keys(), "its hooks' calls depend on the words")
            for (site, turn), state in moved.items():
                influence[site][turn, at] += float((state - states[site, turn]).double().norm())
    return influence


def _turns(influence: np.ndarray) -> list[int]:
    """Return the turn at which each word's state passes, or nothing if that is in doubt."""
    logs = np.log(np.maximum(influence, _NONE))
    best = linear_sum_assignment(logs, maximize=True)[1]  # each turn's word
    ordered = influence[:, best]
    # If each state has only one word that those before it, or after it, lack, that word is its own.
    if ordered.diagonal().all() and not (np.triu(ordered, 1).any() and np.tril(ordered, -1).any()):
        return np.argsort(best).tolist()
    forward, reverse, most = (m.diagonal().mean() for m in (logs, logs[::-1], logs[:, best]))
    is_clear = forward > max(reverse + np.log(_OVER_REVERSE), most - np.log(_UNDER_BEST))
    return list(range(len(best))) if is_clear and influence.diagonal().all() else []

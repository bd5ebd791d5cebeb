"""Every state of every layer has a name, by which a hook can read or replace it."""

import pytest
import torch

from situspace.networks.build import build_network
from situspace.networks.spec import Structure
from situspace.training.checkpoint import Checkpoint

FAMILIES = ["srn", "elman", "gru", "mgu", "lstm", "attention", "dual", "bag_of_words"]
TOKENS, LENGTHS = torch.tensor([[0, 1, 2], [2, 1, 0]]), torch.tensor([3, 3])


def structure(family):
    return Structure(family=family, width=8, heads=2, layers=1 if family == "bag_of_words" else 2)


def build(family):
    torch.manual_seed(0)
    return build_network(structure(family), "pqr", 5).eval()


@pytest.mark.parametrize("family", FAMILIES)
def test_the_lowest_layers_states_from_another_sentence_give_that_sentences_output(family):
    network = build(family)
    source, expected = network.named_states(TOKENS[1:], LENGTHS[1:]), network(TOKENS, LENGTHS)
    states = source["layer0_hidden"]
    replacements = iter(states.unbind(1) if hasattr(network, "cells") else [states])
    network.hooks["layer0_hidden"].register_forward_hook(lambda *_: next(replacements))
    assert not expected[0].allclose(expected[1], atol=1e-7, rtol=0) or family == "bag_of_words"
    torch.testing.assert_close(network(TOKENS[:1], LENGTHS[:1]), expected[1:], atol=1e-7, rtol=0)


def test_the_lstms_steps_are_those_of_torchs_cell():
    network, theirs = build("lstm"), torch.nn.LSTMCell(8, 8)
    gates = network.cells[0].gates
    theirs.weight_ih.data, theirs.weight_hh.data = gates.weight.data.chunk(2, 1)
    theirs.bias_ih.data, theirs.bias_hh.data = gates.bias.data, torch.zeros(32)
    named, state = network.named_states(TOKENS, LENGTHS), None
    assert list(named) == ["layer0_hidden", "layer0_memory", "layer1_hidden", "layer1_memory"]
    for place, x in enumerate(network.embedding(TOKENS).unbind(1)):
        state = theirs(x, state)
        ours = tuple(named[f"layer0_{name}"][:, place] for name in ("hidden", "memory"))
        torch.testing.assert_close(ours, state)


def test_a_checkpoint_gives_each_state_at_the_last_word():
    network = build("lstm")
    checkpoint = Checkpoint(structure("lstm"), [*"pqr"], 5, 1, network.state_dict())
    found, named = checkpoint.hidden_states(["p q", "r"]), network.named_states(TOKENS, LENGTHS)
    assert (found.pop("hidden") == found["layer1_hidden"]).all()
    for name, states in named.items():
        assert found[name] == pytest.approx(states[[0, 1], [1, 0]].detach().numpy(), abs=1e-6)

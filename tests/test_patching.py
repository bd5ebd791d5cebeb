"""Patching is held to networks whose mechanisms are known."""

import numpy as np
import pytest
import torch

from situspace import SituspaceError, open_run
from situspace.api.patching import patch, run_patched
from situspace.cli import main
from situspace.networks.build import build_network
from situspace.networks.spec import Structure
from situspace.training.checkpoint import Checkpoint

FAMILIES = ["srn", "elman", "gru", "mgu", "lstm", "attention", "dual"]
FAMILIES += ["bag_of_words", "retrieval_integration"]
BASE, SOURCE = [*"pqr"], [*"qqp"]


def untrained(family, **keys):
    torch.manual_seed(0)
    keys = {"layers": 1 if "_" in family else 2, "width": 8, "heads": 2} | keys
    structure = Structure(family=family, **keys)
    return Checkpoint(structure, [*"pqr"], 5, 1, build_network(structure, "pqr", 5).state_dict())


def test_shares_of_a_tiny_difference_get_a_note(caplog):
    checkpoint = untrained("gru")
    for weights in checkpoint.weights.values():
        weights *= 0.8
    assert 0 < patch(checkpoint, 5, BASE, SOURCE)["difference"][0] < 0.01
    assert "say little" in caplog.text


@pytest.mark.parametrize("family", FAMILIES)
def test_no_patch_from_itself_changes_a_sentence_and_all_from_another_give_that(family, caplog):
    checkpoint = untrained(family)
    assert (patch(checkpoint, 5, BASE, BASE)[["recovered", "shift"]] == 0).all(axis=None)
    assert "nothing to recover" in caplog.text
    network, tokens = checkpoint.network(), checkpoint.encode(["p q r", "q q p"])[0]
    expected, states = run_patched(network, tokens[1:], {})
    assert torch.equal(run_patched(network, tokens[:1], states)[0], expected)
    assert not torch.equal(run_patched(network, tokens[:1], {})[0], expected)
    table = patch(checkpoint, 5, BASE, SOURCE).set_index(["site", "position"])
    assert len(table) == 3 * len(network.hooks)
    assert table["recovered"][network.top_state, 3] == pytest.approx(1)


def test_a_recurrent_patch_is_the_sentence_that_begins_like_the_source():
    checkpoint = untrained("gru", layers=1)
    base, mixed, source = checkpoint.interpret(["p q r", "q q r", "q q p"])
    share = (mixed - base) @ (source - base) / np.square(source - base).sum()
    found = patch(checkpoint, 5, BASE, SOURCE)["recovered"]
    assert found.tolist() == pytest.approx([share, share, 1], abs=1e-4)


def test_the_map_finds_an_lstm_that_keeps_its_first_word_in_memory():
    """Only "p" writes to the memory, which is never forgotten, and the hidden state only reads."""
    checkpoint = untrained("lstm", layers=1, width=1)
    weights = checkpoint.weights
    weights["embedding.weight"][:] = torch.tensor([[1.0], [0], [0], [0]])
    weights["cells.0.gates.weight"][:] = torch.tensor([[0.0, 0], [0, 0], [9, 0], [0, 0]])
    weights["cells.0.gates.bias"][:] = torch.tensor([30.0, 30, 0, 30])
    table = patch(checkpoint, 5, [*"qrr"], [*"prr"])
    shares = table.pivot_table("recovered", "site", "position")
    np.testing.assert_allclose(shares, [[0, 0, 1], [1, 1, 0]], atol=1e-5)


def test_the_map_finds_attention_that_copies_one_word_in_its_second_layer():
    checkpoint = untrained("attention", positions="rotary", heads=1, width=4)
    weights = checkpoint.weights
    for name in (name for name in weights if name.startswith("layers") and "norm" not in name):
        weights[name].zero_()
    for name in ("value", "merge"):  # uniform attention, in the second layer alone
        weights[f"layers.1.attention.{name}.weight"][:] = torch.eye(4)
    shares = patch(checkpoint, 5, [*"rpr"], [*"rqr"]).pivot_table("recovered", "site", "position")
    np.testing.assert_allclose(shares, [[0, 1, 0], [0, 0, 1]], atol=1e-5)


def test_a_run_offers_its_modules_layers_and_patches(project, monkeypatch, capsys):
    monkeypatch.chdir(project.path)
    run, name = open_run("tiny"), "rope_truth_split1_seed0"
    module, seen = run.module(name), []
    module.hooks["layer0_hidden"].register_forward_hook(lambda *call: seen.append(call[-1]))
    module(*run.encode(name, ["Ann cooks."]))
    for layer in (0, -2, "layer0_hidden"):
        states = run.hidden_states(name, ["ann cooks"], layer)
        np.testing.assert_allclose(states[0, -1], seen[0][0, -1].detach(), atol=1e-6)
    assert not np.allclose(states, run.hidden_states(name, ["ann cooks"]))
    with pytest.raises(SituspaceError, match="no layer 2; its last is 1"):
        run.hidden_states(name, ["ann cooks"], 2)
    beside = "--beside", "gru_truth_split1_seed0"
    assert main(["patch", name, "ann cooks", "bob cooks", *beside, "--plot", "map.png"]) == 0
    assert "layer1_hidden" in capsys.readouterr().out and (project / "map.png").exists()
    assert main(["patch", name, "ann cooks", "bob"]) == 1
    assert "two sentences of one length" in capsys.readouterr().err

"""Patching is held to networks whose mechanisms are known."""

import numpy as np
import pytest
import torch

from helpers import CASES
from situspace import SituspaceError, open_run, open_study
from situspace.api.patching import patch
from situspace.cli import main
from situspace.networks.build import build_network
from situspace.networks.hooks import run_patched
from situspace.networks.spec import Structure
from situspace.networks.word_places import word_places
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
def test_all_the_states_of_another_sentence_give_its_output(family):
    checkpoint = untrained(family)
    with pytest.raises(SituspaceError, match="nothing to recover"):
        patch(checkpoint, 5, BASE, BASE)
    network, tokens = checkpoint.network(), checkpoint.encode(["p q r", "q q p"])[0]
    expected, states = run_patched(network, tokens[1:], {})
    assert torch.equal(run_patched(network, tokens[:1], states)[0], expected)
    assert not torch.equal(run_patched(network, tokens[:1], {})[0], expected)
    table = patch(checkpoint, 5, BASE, SOURCE).set_index(["site", "position"])
    assert len(table) == 3 * len(network.hooks)
    assert table["recovered"][network.top_state, 3] == pytest.approx(1)


def shares(outputs):
    """The share that each middle row has of the way from the first row to the last."""
    moves = outputs[1:] - outputs[0]
    return moves[:-1] @ moves[-1] / (moves[-1] @ moves[-1])


def test_a_recurrent_patch_is_the_sentence_that_begins_like_the_source_on_the_truth_outputs(small):
    study = open_study("tiny.yaml", entities=[True])
    model, units = study.train(study.trials[0]), 20
    texts = ["ann cooks in the kitchen", "bob cooks in the kitchen", "bob reads in the kitchen"]
    texts += ["bob reads in the garden"]
    whole = model.module()(*model.encode(texts)).detach().double().numpy()
    truth, table = whole[:, :units], model.patch(texts[0], texts[-1])
    first, second = shares(truth)
    np.testing.assert_allclose(table["recovered"], [first, *[second] * 3, 1], atol=1e-3)
    distances = np.linalg.norm(truth - truth[0], axis=1)
    np.testing.assert_allclose(table["shift"], distances[[1, 2, 2, 2, 3]], rtol=1e-3)
    np.testing.assert_allclose(table["difference"], distances[3], rtol=1e-3)
    assert np.linalg.norm(whole[3] - whole[0]) > 1.1 * distances[3]  # the entities would show


def test_a_module_that_changes_its_state_in_place(small):
    network = {"module": f"{CASES}/modules/patch-in-place/net.py:Net", "width": 8}
    study = open_study("tiny.yaml", networks={"own": network}, architectures="own")
    table = study.train(study.trials[0]).patch(
        "ann cooks in the kitchen", "cleo cooks in the kitchen"
    )
    np.testing.assert_allclose(table["recovered"], [1, 0, 0, 0, 0], atol=1e-6)


OWN = """\
import torch
from torch import nn

class Net(nn.Module):
    def __init__(self, words, outputs, width):
        super().__init__()
        self.embedding, self.output = nn.Embedding(words, width), nn.Linear(width, outputs)
        self.gru = nn.GRU(width, width, batch_first=True)
        self.both = nn.GRU(width, width // 2, batch_first=True, bidirectional=True)
        self.filters = nn.Conv1d(width, width, 3, padding="same")
        self.hooks = nn.ModuleDict({{"site": nn.Identity()}})

    def forward(self, tokens, lengths):
        x, hook = self.embedding(tokens), self.hooks["site"]
        each = lambda x: torch.stack([hook(v) for v in x.unbind(1)], 1)
        {}
        return self.output(self.gru(x)[1][0]).sigmoid()
"""
OWN_BASE, OWN_SOURCE = [*"pqrp"], [*"qrpr"]


def own(folder, line):
    structure = Structure(module=f"{folder.write('own.py', OWN.format(line))}:Net", width=4)
    torch.manual_seed(0)
    return Checkpoint(structure, [*"pqr"], 5, 1, build_network(structure, "pqr", 5).state_dict())


@pytest.mark.parametrize(
    "line",
    [
        "x = each(x)",
        "x = hook(x); x *= 2",
        "x = each(x.flip(1)).flip(1)",
        "x = hook(x.flip(1))",
        "x = hook(x.roll(1, 1))",
        "x = torch.cat([hook(v) for v in x.split(1, 1)], 1)",
        "kept = x.clone(); y = hook(kept); x = y + 0; kept.zero_()",
        "tokens.zero_(); x = hook(x)",
    ],
)
def test_a_words_patched_embedding_is_that_word_replaced_in_any_order_of_calls(folder, line):
    checkpoint = own(folder, line)
    mixed = [[*OWN_BASE[:at], word, *OWN_BASE[at + 1 :]] for at, word in enumerate(OWN_SOURCE)]
    expected = shares(checkpoint.interpret([*map(" ".join, [OWN_BASE, *mixed, OWN_SOURCE])]))
    found = patch(checkpoint, 5, OWN_BASE, OWN_SOURCE)["recovered"]
    np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize(
    ("line", "turns"),
    [
        ("x = each(self.gru(x)[0])", [0, 1, 2, 3]),
        ("x = each(self.gru(x.flip(1))[0])", [3, 2, 1, 0]),
        ("x = hook(self.both(x)[0])", [0, 1, 2, 3]),
        ("x = hook(self.filters(x.mT).mT)", [0, 1, 2, 3]),
    ],
)
def test_states_that_depend_on_several_words_are_put_at_their_own(folder, line, turns):
    checkpoint = own(folder, line)
    with torch.no_grad():
        places = word_places(checkpoint.network(), checkpoint.encode(["p q r p"])[0], 3)
    assert places == [("site", turn) for turn in turns]


def test_a_transformer_that_attends_more_to_other_words_keeps_its_states_in_place():
    checkpoint = untrained("attention", positions="rotary")
    for name, weights in checkpoint.weights.items():
        weights *= 3 if "attention" in name else 1
    with torch.no_grad():
        places = word_places(checkpoint.network(), checkpoint.encode(["p q r", "q q p"])[0], 3)
    assert [turn for _, turn in places] == [0, 1, 2] * 2


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("pass", "calls none of its hooks"),
        ("hook(x)", "does not depend on what the hook 'site' returns"),
        ("x = hook(hook(x))", "gets 8 state"),
        ("x = hook(x.transpose(0, 1)).transpose(0, 1)", "gets 1 state"),
        ("x = hook(x.mT).mT", r"gets 4 state\(s\) for 3"),  # the width equals the length
        ("x, _ = hook((x, x))", "gets a tuple"),
        ("hook(x).mul_(2)", "when its hooks return copies"),
        ("x = each(x.cumsum(1).roll(1, 1) * torch.arange(x.shape[1])[:, None])", "unclear which"),
        ("x = each(self.gru(self.both(x)[0].flip(1))[0])", "unclear which"),
        ("x = hook(x.mean(1, keepdim=True).expand_as(x))", "unclear which"),
        ("x = hook(x[:, tokens[0].argsort()])", "unclear which|depend on the words"),
    ],
)
def test_hooks_that_give_no_state_for_each_word_are_refused(folder, line, cause):
    with pytest.raises(SituspaceError, match=cause):
        patch(own(folder, line), 5, OWN_BASE, OWN_SOURCE)


def test_the_map_finds_an_lstm_that_keeps_its_first_word_in_memory():
    """Only "p" writes to the memory, which is never forgotten, and the hidden state only reads."""
    checkpoint = untrained("lstm", layers=1, width=1)
    weights = checkpoint.weights
    weights["embedding.weight"][:] = torch.tensor([[1.0], [0], [0], [0]])
    weights["cells.0.gates.weight"][:] = torch.tensor([[0.0, 0], [0, 0], [9, 0], [0, 0]])
    weights["cells.0.gates.bias"][:] = torch.tensor([30.0, 30, 0, 30])
    table = patch(checkpoint, 5, [*"qrr"], [*"prr"])
    found = table.pivot_table("recovered", "site", "position")
    np.testing.assert_allclose(found, [[0, 0, 1], [1, 1, 0]], atol=1e-5)


def test_the_map_finds_attention_that_copies_one_word_in_its_second_layer():
    checkpoint = untrained("attention", positions="rotary", heads=1, width=4)
    weights = checkpoint.weights
    for name in (name for name in weights if name.startswith("layers") and "norm" not in name):
        weights[name].zero_()
    for name in ("value", "merge"):  # uniform attention, in the second layer alone
        weights[f"layers.1.attention.{name}.weight"][:] = torch.eye(4)
    found = patch(checkpoint, 5, [*"rpr"], [*"rqr"]).pivot_table("recovered", "site", "position")
    np.testing.assert_allclose(found, [[0, 1, 0], [0, 0, 1]], atol=1e-5)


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

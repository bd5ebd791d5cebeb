"""The compiled engine against autograd."""

import copy
import ctypes
from dataclasses import replace

import numpy as np
import pytest
import torch

from situspace import SituspaceError
from situspace.experiment.examples import Examples
from situspace.networks.build import build_network, count_parameters, with_width
from situspace.networks.spec import Structure
from situspace.training.checkpoint import plain_torch
from situspace.training.engines.compiled_engine import CompiledEngine, aligned
from situspace.training.engines.compiler import load_kernels
from situspace.training.engines.engine import Optimisation
from situspace.training.engines.torch_engine import TorchEngine, find_device

WORDS = [f"w{number}" for number in range(40)]
PAPER = {
    "srn": {"family": "srn", "width": 178},
    "gru": {"family": "gru", "width": 90},
    "lstm": {"family": "lstm", "width": 80},
    "abspe": {"family": "attention", "width": 48, "layers": 2},
    "rope": {"family": "attention", "width": 48, "layers": 2, "positions": "rotary"},
    "abspe_h80": {"family": "attention", "width": 80, "layers": 2},
    "rope_h80": {"family": "attention", "width": 80, "layers": 2, "positions": "rotary"},
}
OTHERS = {
    "mgu": {"family": "mgu", "width": 108},
    "dual": {"family": "dual", "width": 48, "layers": 2, "positions": "rotary"},
    "bag": {"family": "bag_of_words"},
    "odd_bag": {"family": "bag_of_words", "width": 21},
    "odd_srn": {"family": "srn", "width": 7, "layers": 3},
    "odd_elman": {"family": "elman", "width": 23, "layers": 2},
    "odd_gru": {"family": "gru", "width": 33, "layers": 2},
    "odd_mgu": {"family": "mgu", "width": 17, "layers": 2},
    "odd_lstm": {"family": "lstm", "width": 19, "layers": 2},
    "odd_abspe": {"family": "attention", "width": 21, "heads": 3, "feed_forward": 13},
    "odd_rope": {
        "family": "attention",
        "width": 30,
        "heads": 5,
        "layers": 3,
        "positions": "rotary",
    },
    "odd_dual": {"family": "dual", "width": 20, "heads": 2, "layers": 3},
}
ALL = PAPER | OTHERS


def random_examples(outputs, units, count=150, longest=11, seed=0):
    rng = np.random.default_rng(seed)
    lengths = rng.integers(1, longest + 1, count).astype(np.int32)
    tokens = rng.integers(len(WORDS), size=(count, longest)).astype(np.int32)
    tokens[np.arange(longest) >= lengths[:, None]] = len(WORDS)
    targets = rng.random((count, outputs), np.float32)
    meanings, weights = rng.permutation(count).astype(np.int32), 0.5 + rng.random(count, np.float32)
    return Examples(tokens, lengths, meanings, targets, units, weights, len(WORDS))


def prepare(name, entities=False, dropout=0.0, **optimisation):
    structure = Structure(**ALL[name], dropout=dropout)
    structure.causal = structure.attends and optimisation.get("every_word", False)
    units = 37 if name.startswith("odd") else 150
    examples = random_examples(units * (1 + entities), units)
    torch.manual_seed(1)
    network = build_network(structure, WORDS, examples.targets.shape[1])
    for parameter in network.parameters():  # so that no bias or gain is at a special value
        parameter.data += 0.02 * torch.randn_like(parameter)
    engine = CompiledEngine(network, structure, examples, Optimisation(**optimisation), seed=5)
    return network, examples, engine


VARIANTS = [
    {"cross_entropy": True},
    {"every_word": True},
    {"every_word": True, "cross_entropy": True, "radius": 0.05},
    {"radius": 0.05},
]
CASES = [(name, entities, {}) for name in ALL for entities in (False, True)]
CASES += [(name, True, variant) for name in ALL if name.startswith("odd") for variant in VARIANTS]


def defined_loss(network, examples, rows, cross_entropy=False, every_word=False, radius=0):
    """From each prefix by itself, so that a network which looks ahead would differ."""
    lengths = examples.lengths
    pairs = [(r, n) for r in rows for n in range(1 if every_word else lengths[r], lengths[r] + 1)]
    row, length = np.transpose(pairs)
    z = network(torch.tensor(examples.tokens[row]).long(), torch.tensor(length).long())
    a = torch.tensor(examples.targets[examples.meanings[row]]).double()
    errors = -a * z.log() - (1 - a) * (1 - z).log() if cross_entropy else (z - a).square()
    errors = torch.where((z - a).abs() < radius, 0, errors).mean(1)
    return (errors * torch.tensor(examples.weights[row])).sum() / len(rows)


@pytest.mark.parametrize(("name", "entities", "variant"), CASES, ids=str)
def test_loss_and_gradients_match_autograd(name, entities, variant):
    network, examples, engine = prepare(name, entities, **variant)
    network = network.double()
    one_word = np.flatnonzero(examples.lengths == 1)
    for rows in (np.arange(64), np.arange(64, 87), np.array([100]), one_word):
        expected = defined_loss(network, examples, rows, **variant)
        network.zero_grad()
        expected.backward()
        loss, gradients = engine.gradient(rows)
        assert loss == pytest.approx(expected.item(), rel=2e-6)
        for key, parameter in network.named_parameters():
            exact = parameter.grad.numpy()
            assert np.abs(gradients[key] - exact).max() <= 2e-5 * np.abs(exact).max() + 1e-10, key


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_a_users_module_gets_the_same_loss_from_its_prefixes(variant):
    class Bag(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.words = torch.nn.EmbeddingBag(41, 30, mode="sum", padding_idx=40)

        def forward(self, tokens, lengths):
            padded = tokens.masked_fill(torch.arange(tokens.shape[1]) >= lengths[:, None], 40)
            assert torch.is_grad_enabled() or padded.equal(tokens)
            return (self.words(padded) / 4).sigmoid()

    network, examples, rows = Bag(), random_examples(30, 30), np.arange(40)
    sums = TorchEngine(network, examples, Optimisation(**variant), 0).evaluate(rows)
    expected = defined_loss(network, examples, rows, **variant).item()
    assert sums[:, 0].mean() == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("name", "entities", "variant"),
    [
        pytest.param(*case, marks=() if case[1] and case[0].startswith("odd") else pytest.mark.long)
        for case in CASES
        if "radius" not in case[2]
    ],
    ids=str,
)
def test_weights_match_after_twenty_steps(name, entities, variant):
    settings = {"clip_norm": 0.05, "weight_decay": 0.1, **variant}  # so that both take effect
    network, examples, engine = prepare(name, entities, **settings)
    start = engine.weights()
    reference = TorchEngine(copy.deepcopy(network), examples, Optimisation(**settings), seed=5)
    rows = np.random.default_rng(0).integers(150, size=19 * 64 + 9)
    rates = np.linspace(1e-3, 2e-4, 20)
    np.testing.assert_allclose(engine.train(rows, rates, 0), reference.train(rows, rates, 0), 2e-4)
    np.testing.assert_allclose(engine.evaluate(rows[:99]), reference.evaluate(rows[:99]), 2e-4)
    weights = engine.weights()
    for key, expected in reference.weights().items():
        moved = np.linalg.norm(expected - start[key])
        assert np.linalg.norm(weights[key] - expected) <= 1e-3 * moved, key


@pytest.mark.parametrize("name", [name for name in OTHERS if name.startswith("odd")])
def test_sentences_that_share_their_beginnings_are_evaluated_as_in_torch(name):
    network, examples, _ = prepare(name)
    # With two words, many sentences repeat or begin another one.
    tokens = np.where(examples.tokens < len(WORDS), examples.tokens % 2, examples.tokens)
    examples, rows = replace(examples, tokens=tokens), np.arange(150)
    engine = CompiledEngine(network, Structure(**ALL[name]), examples, Optimisation(), seed=5)
    reference = TorchEngine(network, examples, Optimisation(), seed=5)
    np.testing.assert_allclose(engine.evaluate(rows), reference.evaluate(rows), 2e-5)


@pytest.mark.parametrize("rate", [0.01, 0.3, 0.9])
def test_dropout_rate_scale_and_backward(rate):
    values, gradients = aligned(np.full((2000, 96), 2.0)), aligned(np.full((2000, 96), 3.0))
    load_kernels().apply_dropout(
        values.ctypes, gradients.ctypes, 2000, 96, ctypes.c_float(rate), ctypes.c_uint64(7)
    )
    dropped = values == 0
    error = np.sqrt(rate * (1 - rate))
    assert dropped.mean() == pytest.approx(rate, abs=4 * error / np.sqrt(values.size))
    assert np.abs(dropped.mean(axis=0) - rate).max() < 5 * error / np.sqrt(2000)
    assert abs(np.corrcoef(dropped.ravel()[1:], dropped.ravel()[:-1])[0, 1]) < 0.01
    np.testing.assert_allclose(values, ~dropped * 2 / (1 - rate), rtol=1e-6)
    np.testing.assert_allclose(gradients, ~dropped * 3 / (1 - rate), rtol=1e-6)


@pytest.mark.parametrize("name", [name for name in OTHERS if name.startswith("odd")])
def test_gradient_under_dropout_matches_finite_differences(name):
    _, _, engine = prepare(name, dropout=0.3)
    rows, weights, moments = np.arange(50), engine.weights(), engine.moments()
    _, gradients = engine.gradient(rows)
    for key, gradient in gradients.items():
        norm, losses = np.linalg.norm(gradient), []
        for step in (0.02, -0.02):
            engine.restore(weights | {key: weights[key] + step * gradient / norm}, moments)
            losses.append(engine.gradient(rows)[0])
        assert (losses[0] - losses[1]) / 0.04 == pytest.approx(norm, rel=0.02, abs=5e-7), key


@pytest.mark.parametrize("name", ["srn", "gru", "rope"])
def test_dropout_adds_as_much_noise_as_torchs(name):
    network, examples, engine = prepare(name, dropout=0.4, weight_decay=0.0)
    reference = TorchEngine(network, examples, Optimisation(weight_decay=0.0), seed=5)
    rows = np.tile(np.arange(64), 30)
    clean = engine.evaluate(rows)[:, 2]
    np.testing.assert_allclose(clean, reference.evaluate(rows)[:, 2], rtol=1e-5)
    ours, theirs = (e.train(rows, np.zeros(30), 0)[:, 2] - clean for e in (engine, reference))
    assert ours.std() == pytest.approx(theirs.std(), rel=0.08)


def test_parameter_counts_are_those_of_table_3():
    counts = {
        name: [count_parameters(Structure(**PAPER[name]), WORDS, outputs) for outputs in (150, 300)]
        for name in ("srn", "gru", "lstm", "abspe", "rope")
    }
    assert counts == {
        "srn": [66_010, 92_860],
        "gru": [66_210, 79_860],
        "lstm": [66_950, 79_100],
        "abspe": [65_670, 73_020],
        "rope": [65_670, 73_020],
    }


@pytest.mark.parametrize("name", ["srn", "gru", "abspe", "rope"])
def test_a_budget_gives_the_papers_width(name):
    budgeted = Structure(**PAPER[name] | {"width": None, "parameters": 66_000})
    assert with_width(budgeted, WORDS, 150).width == PAPER[name]["width"]


def test_a_bag_of_words_is_one_hidden_layer_over_word_counts():
    network, examples, _ = prepare("odd_bag")
    weights = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    counts = np.array([np.bincount(row, minlength=41)[:40] for row in examples.tokens])
    hidden = np.maximum(counts @ weights["embedding.weight"][:40] + weights["bias"], 0)
    expected = 1 / (1 + np.exp(-hidden @ weights["output.weight"].T - weights["output.bias"]))
    outputs = network(*(torch.tensor(a).long() for a in (examples.tokens, examples.lengths)))
    np.testing.assert_allclose(outputs.detach(), expected, atol=1e-6)


@pytest.mark.parametrize("every_word", [False, True])
@pytest.mark.parametrize("name", [name for name in OTHERS if name.startswith("odd")])
def test_a_step_of_the_torch_engine_never_reads_from_its_device(name, every_word):
    """Tensors on the device `meta` have no values, so whatever would wait for a GPU fails there."""
    network, examples, _ = prepare(name, dropout=0.1, every_word=every_word)
    engine = TorchEngine(network, examples, Optimisation(every_word=every_word), 0, "meta")
    sums = engine._forward(np.arange(5))
    sums[:, 0].mean().backward()
    assert sums.shape == (5, 3) and all(p.grad.is_meta for p in network.parameters())


def test_training_puts_back_the_generator_and_the_deterministic_flag():
    before = torch.get_rng_state()
    with plain_torch("cuda"):
        torch.manual_seed(3)
        torch.use_deterministic_algorithms(True, warn_only=True)
    assert torch.get_rng_state().equal(before)
    assert not torch.are_deterministic_algorithms_enabled()


def test_a_gpu_that_the_machine_lacks_is_named(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    with pytest.raises(SituspaceError, match="is 'cuda:2', but the last GPU here is cuda:1"):
        find_device("cuda:2")

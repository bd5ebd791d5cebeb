"""The retrieval–integration network is held to a NumPy version, and to the paper's counts."""

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import mesh_2021
from helpers import CASES, ROOT
from situspace import SituspaceError, open_study
from situspace.language.word_vectors import coals, read_word_vectors, with_identifiers
from situspace.networks.build import build_network
from situspace.networks.retrieval_integration import capped
from situspace.networks.spec import Structure
from situspace.training import fit
from situspace.training.state import load_state

RI = {"family": "retrieval_integration", "width": 12, "retrieval_width": 7}
ITEMS = "item,condition,sentence,n400\n1,a,ann *cooks*,7\n1,b,ann *sings*,8\n"
STATES = """
import torch
class Two(torch.nn.Module):
    def __init__(self, words, outputs, width):
        super().__init__()
        self.words, self.out = torch.nn.Embedding(words + 1, width), torch.nn.Linear(width, outputs)
    def states(self, tokens, lengths):
        return {"word": self.words(tokens), "sum": self.words(tokens).cumsum(1)}
    def forward(self, tokens, lengths):
        return self.out(self.states(tokens, lengths)["sum"][range(len(tokens)), lengths - 1]).sigmoid()
"""  # noqa: E501


def config(*settings, **network):
    return ("--config", f"networks={ {'ri': RI | network} }", "architectures=ri", *settings)


@pytest.fixture(scope="module")
def study():
    world = ROOT / "data/worlds/erp2021"
    return open_study(
        ROOT / "data/studies/erp2021.yaml",
        items=world / "items.csv",
        human=None,
        architectures="ri",
        networks={"ri": {"initial_range": 0.5, "peak_rate": 1e-2, "zero_error_radius": 0}},
        sampling={"chains": 2},
        training={"epochs": 30},
    )


@pytest.fixture(scope="module")
def model(study):
    return study.train(study.trials[0])


@pytest.mark.xdist_group("erp")
def test_the_world_and_the_words_have_the_papers_sizes(study, model):
    sentences, vectors = study.sentences(), model.weights["word_vectors"]
    words = sentences.assign(word=sentences["sentence"].str.split()).explode("word")
    counts = words.groupby("word")["frequency"].sum()
    assert (len(sentences), sorted(counts)) == (64, [20] * 8 + [40] * 4 + [80] * 2 + [160] * 2)
    assert vectors.shape == (16, 42) and (vectors[:, 16:].sum(axis=1) == 2).all()
    neighbours = pd.DataFrame(vectors[:, :16] > 0, counts.index, counts.index)
    assert set(counts.index[neighbours.loc["farm"]]) == {"entered", "left", "went_to"}
    assert set(counts.index[neighbours.loc["cows"]]) == {"went_to"}
    assert study.targets().shape == (64, 350) and study.targets().sum(axis=1).min() > 0


@pytest.mark.xdist_group("erp")
def test_the_outputs_and_both_measures_are_those_of_numpy(model):
    measured = model.measures()
    sentences = measured["sentence"].drop_duplicates().tolist()
    tokens, weights = model.encode(sentences)[0].numpy(), model.weights
    *_, last = mesh_2021.forward(weights, tokens)
    assert last["output"][1].min() < 0 and (last["meaning"][1] == 1).any()  # leak and cap both act
    np.testing.assert_allclose(model.interpret(sentences), last["output"][1].clip(0, 1), atol=1e-5)
    for name, expected in mesh_2021.measures(weights, tokens).items():
        np.testing.assert_allclose(measured[name], expected.ravel(), atol=1e-4)


@pytest.mark.parametrize("stage", [1, 2])
def test_without_the_contexts_gradient_the_gradients_are_meshs(stage):
    torch.manual_seed(0)
    structure = Structure(**RI, initial_range=1, context_gradient=False)
    network = build_network(structure, "pqr", 5, word_vectors=torch.rand(3, 4))
    network.enter_stage(stage)
    network.meaning.weight.data /= 100  # the cap of the word meanings has a test of its own
    tokens, targets = torch.tensor([[0, 1, 2], [2, 2, 0]]), torch.rand(2, 5)
    outputs = network.activation(network.logits(network.states(tokens, None)))
    assert outputs.max() == 1 and outputs.min() < 0
    ((outputs - targets[:, None]).square().sum() / 2).backward()
    weights = {name: value.numpy() for name, value in network.state_dict().items()}
    found = mesh_2021.gradients(weights, tokens.numpy(), targets.numpy(), np.ones(2), 0, stage == 1)
    learning = {name: p.grad for name, p in network.named_parameters() if p.grad is not None}
    assert {name.split(".")[0] for name in learning} == set(mesh_2021.STAGES[stage - 1][0])
    for name, gradient in learning.items():
        np.testing.assert_allclose(gradient, found[name], rtol=1e-4, atol=1e-4)


def test_an_error_pulls_a_unit_down_from_above_the_cap_but_pushes_none_up():
    x = torch.tensor([-1, 0.5, 2, 2], requires_grad=True)
    (y := capped(x)).backward(torch.tensor([1.0, -1, 1, -1]))
    assert [*y.tolist(), *x.grad.tolist()] == pytest.approx([-0.3, 0.5, 1, 1, 0.3, -1, 1, 0])


@pytest.mark.long
def test_it_learns_another_world_with_the_base_study():
    study = open_study(
        ROOT / "data/studies/word_by_word.yaml",
        world=CASES / "items/restaurant/stated",
        networks={"ri": {"family": "retrieval_integration"}},
        architectures="ri",
    )
    assert study.train(study.trials[0]).history["train_score"].iloc[-1] > 0.9


@pytest.mark.long
def test_stage_two_leaves_stage_ones_weights_untouched_and_both_resume(small, monkeypatch):
    fresh = small.copy_to(small / "fresh")
    settings = "seeds=1", "training={epochs: 5, save_seconds: 0, validation: last_epoch}"
    fresh.make("scores", *config(*settings))
    files = sorted(fresh.run.glob("state/*.npz"), key=lambda path: len(path.name))
    first, second = (load_state(path, path.stem).best_weights for path in files)
    changed = {name.split(".")[0] for name in first if (first[name] != second[name]).any()}
    assert changed == {"retrieve", "meaning"}
    assert fresh.table("histories")["epoch"].tolist() == list(range(1, 11))

    shorter = "training={epochs: 3, validation: last_epoch}"  # only stage one can go on from this
    small.make("scores", *config("seeds=1", shorter))
    epochs, epoch = small.write("epochs", ""), fit.Trainer._epoch  # Each model trains in a fork.

    def interrupted(trainer, state):
        epochs.write_text(f"{epochs.read_text()}{state.epochs + 1}")
        if len(epochs.read_text()) == 5:
            raise SituspaceError("stop")
        epoch(trainer, state)

    monkeypatch.setattr(fit.Trainer, "_epoch", interrupted)
    small.make("scores", *config(*settings), fails=True)
    small.make("scores", *config(*settings))
    assert epochs.read_text() == "45123345"
    name = "models/ri_truth_split1_seed0/checkpoint.pt"
    assert (small.run / name).read_bytes() == (fresh.run / name).read_bytes()


@given(arrays(bool, st.tuples(st.integers(1, 9), st.integers(1, 4))), st.integers(0, 99))
def test_no_word_vector_is_contained_in_another(bits, seed):
    vectors = [set(np.flatnonzero(v)) for v in with_identifiers(bits, np.random.default_rng(seed))]
    for place, vector in enumerate(vectors):
        assert len(vector) == bits[place].sum() + 2
        assert [other >= vector for other in vectors].count(True) == 1


@pytest.mark.parametrize(("frequency", "linked"), [(1, True), (10, False)])
def test_coals_links_words_that_meet_more_often_than_chance(frequency, linked):
    # With the frequency f, p and r meet once, and chance expects (f + 1)² / (4f + 2) times.
    bits = coals([("p q", frequency), ("r s", frequency), ("p r", 1)], "pqrs")
    assert bits[0].tolist() == [False, True, linked, False]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("word,a\np,1", "has no row for the words 'q'"),
        ("word,a\np,1\nq,2\nq,3", "v.csv:4: 'q' is also in row 3"),
        ("word,a\np,1\nq,x", "v.csv:3: `a` should be a number, not 'x'"),
        ("word,a,b\np,1,\nq,2,3", "v.csv:2: `b` has no value"),
        ("p,1\nq,2", "no column `word`"),
    ],
)
def test_a_faulty_file_of_word_vectors_is_named(folder, text, message):
    with pytest.raises(SituspaceError, match=message):
        read_word_vectors(folder.write("v.csv", text), "pq", [])


@pytest.mark.long
def test_word_vectors_from_a_file_are_used_and_followed(small):
    words = sorted(set(" ".join(open_study("tiny.yaml").sentences()["sentence"]).split()))
    rows = [f"{word.title()};-{place},5;2" for place, word in enumerate(words)]
    small.write("v.csv", "\n".join(["Word;d1;d2", *rows[::-1], "unheard;900;0"]))
    arguments = "scores", *config("seeds=1", word_vectors="v.csv", loss="cross_entropy")
    small.make(*arguments)
    stored = torch.load(small.run / "models/ri_truth_split1_seed0/checkpoint.pt")["weights"]
    expected = np.array([[-place - 0.5, 2] for place in range(len(words))])
    np.testing.assert_allclose(stored["word_vectors"], expected / abs(expected).max(), atol=1e-6)
    assert small.planned(*arguments) == {}
    small.edit("v.csv", "-0,5", "-0,7")
    assert small.planned(*arguments)["train"] == 1


@pytest.mark.long
def test_named_states_get_measures_only_for_their_own_networks(small):
    small.write("two.py", STATES)
    small.write("items.csv", ITEMS)
    networks = {"ri": RI, "two": {"module": "two.py:Two", "width": 4}}
    settings = f"networks={networks}", "architectures=[gru, ri, two]", "items=items.csv"
    small.make("table_contrasts", "table_conditions", "--config", *settings)
    measures = small.table("measures").query("critical")
    named = measures.groupby("architecture")[["n400", "p600", "word_change", "sum_change"]].count()
    assert named.to_numpy().tolist() == [[0, 0, 0, 0], [4, 4, 0, 0], [0, 0, 4, 4]]
    assert set(measures["n400_given"]) == {"7", "8"}
    own = measures.query("architecture == 'two'")
    assert own["sum_change"].equals(own["hidden_change"])
    assert (own["word_change"] != own["sum_change"]).all()
    tested = small.table("statistics/item_contrasts").groupby("architecture")["measure"].agg(list)
    assert [names[2:] for names in tested] == [
        ["hidden_change"],
        ["n400", "p600"],
        ["word_change", "sum_change"],
    ]

"""The readout that reads a situation, against its equations, brute force and a perfect reader."""

import json
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
import pytest
import torch

from helpers import world_of
from situspace import SituspaceError, open_run, open_study
from situspace.experiment.situations import Situations, never_shown
from situspace.experiment.world_scores import world_scores
from situspace.language.load import load_language
from situspace.language.tables import checked_corpus
from situspace.networks.build import build_network, with_width
from situspace.networks.reader import SITUATIONS, SituationReadout
from situspace.networks.spec import Structure
from situspace.space.design import Distribution
from situspace.space.matrices import write_matrix
from situspace.space.vectors import Space
from situspace.training.checkpoint import Checkpoint, load_checkpoint, save_checkpoint
from situspace.training.fit import fit
from situspace.training.lessons import Lessons
from situspace.training.resuming import StateFiles
from situspace.world.files import read_world_files
from situspace.world.formulas import evaluate, from_smtlib
from situspace.world.pool import enumerate_pool

ATOMS = ["rain", "win(a)", "win(b)", "beat(a,b)", "beat(b,a)", "give(a,b,c,a)"]
READER = {"family": "gru", "width": 16, "readout": "situations"}
STUDY = {"world": "template", "entities": [False], "splits": [1], "seeds": 1}
STUDY |= {"networks": {"reader": READER}, "architectures": "reader", "space": {"units": 40}}
STUDY |= {"sampling": {"chains": 2, "steps": 4000, "burn_in": 500}}
STUDY |= {"training": {"epochs": 2, "batch_size": 16}}
FAMILIES = ["srn", "elman", "gru", "mgu", "lstm", "attention", "dual", "bag_of_words"]


def enumerated(world):
    pool = enumerate_pool(world, 10**6)
    return Situations(world, Distribution(pool, np.full(len(pool), 1 / len(pool)), exact=True))


def space_of(world, rows):
    return Space(pd.DataFrame(rows.astype(float), columns=world.atoms))


def truth(world, formulas, rows):
    return np.array([evaluate(from_smtlib(text), world.columns(rows)) for text in formulas])


@cache
def template():
    files = read_world_files("template")
    situations = enumerated(load_language(files)[0].world)
    own = np.random.default_rng(0).permutation(situations.distribution.situations)[:12]
    return checked_corpus(files, {}), space_of(situations.world, own), situations, own


def trial_of(**keys):
    return open_study(**STUDY | {"networks": {"reader": READER | keys}}).trials[0]


def trained(store=None, **keys):
    corpus, space, situations, _ = template()
    return fit(trial_of(**keys), corpus, space, store, situations=situations)


@pytest.mark.parametrize("situations", [7, 20_000])
def test_the_forward_pass_follows_the_equations(situations):
    torch.manual_seed(0)
    readout = SituationReadout(Structure(**READER), 5, ATOMS, situations).double()
    readout.embeddings.data.normal_()
    readout.situations.bernoulli_()
    encodings = torch.randn(4, 5).double()
    found = readout(encodings).detach().numpy()
    w = {name: value.numpy() for name, value in readout.state_dict().items()}
    of = dict(zip(readout.parts, w["embeddings"], strict=True))
    e = np.array(
        [
            of[0, "rain"],
            of[0, "win"] * of[1, "a"],
            of[0, "win"] * of[1, "b"],
            of[0, "beat"] * of[1, "a"] * of[2, "b"],
            of[0, "beat"] * of[1, "b"] * of[2, "a"],
            of[0, "give"] * of[1, "a"] * of[2, "b"] * of[3, "c"] * of[4, "a"],
        ]
    ) / np.sqrt(32)
    for h, logits in zip(encodings.numpy(), found, strict=True):
        names = "query", "threshold", "vote", "prior"
        A, b, v, c = (w[f"{name}.weight"] @ h + w[f"{name}.bias"] for name in names)
        W = np.array([[A[32 * k : 32 * (k + 1)] @ atom for atom in e] for k in range(16)])
        expected = [v @ np.maximum(W @ omega + b, 0) + c[0] - 3 for omega in w["situations"][-7:]]
        np.testing.assert_allclose(logits[-7:], expected, atol=1e-10)


@pytest.mark.parametrize("family", [*FAMILIES, "retrieval_integration"])
def test_every_encoder_feeds_the_readout_and_learns(family):
    corpus, _, _, own = template()
    fitted = trained(family=family, warmup_epochs=0, peak_rate=5e-3)
    assert fitted.history["train_loss"].iloc[1] < fitted.history["train_loss"].iloc[0]
    sentences, reader = corpus["sentence"][:9].tolist(), fitted.checkpoint
    outputs, network = reader.interpret(sentences), reader.network()
    np.testing.assert_allclose(outputs, reader.judge(sentences, own[::-1].copy())[:, ::-1], 1e-5)
    states = torch.tensor(reader.hidden_states(sentences)["hidden"]).float()
    np.testing.assert_allclose(outputs, network.logits(states).sigmoid().detach(), atol=1e-5)


@pytest.mark.parametrize("keys", [{}, {"batch_size": "all", "targets_at": "every_word"}], ids=str)
def test_it_repeats_itself_resumes_and_reopens(keys, tmp_path):
    def store(epochs):
        trial = trial_of(epochs=epochs, **keys)
        return StateFiles(tmp_path, trial, "data", "code", 0, False, lambda *_: None)

    whole = trained(epochs=3, **keys).checkpoint
    trained(store(1), epochs=1, **keys)
    resumed = trained(store(3), epochs=3, **keys).checkpoint
    assert len(list(tmp_path.glob("*.npz"))) == 1
    for name, checkpoint in ("whole", whole), ("resumed", resumed):
        save_checkpoint(tmp_path / name, checkpoint)
    assert (tmp_path / "whole").read_bytes() == (tmp_path / "resumed").read_bytes()
    reopened = load_checkpoint(tmp_path / "whole")
    assert (reopened.interpret(["ann cooks"]) == whole.interpret(["ann cooks"])).all()


def test_training_shows_the_spaces_situations_and_others_but_no_unseen_one(monkeypatch):
    _, _, situations, own = template()
    pool, shown, forward = situations.distribution.situations, set(), SituationReadout.forward

    def watched(readout, encodings):
        shown.update(map(tuple, readout.situations.bool().tolist()))
        return forward(readout, encodings)

    monkeypatch.setattr(SituationReadout, "forward", watched)
    trained(epochs=6, validation="training_share")
    unseen = never_shown(pool, own)
    assert set(map(tuple, own.tolist())) < shown <= set(map(tuple, pool[~unseen].tolist()))
    assert unseen.any() and len(shown) > 0.9 * (~unseen).sum()


def test_a_fifth_of_the_other_situations_are_unseen_whatever_their_order():
    rows = np.array(list(product([False, True], repeat=13)))
    unseen = never_shown(rows, rows[:500])
    assert not unseen[:500].any() and unseen[500:].mean() == pytest.approx(0.2, abs=0.015)
    assert (never_shown(np.asfortranarray(rows[::-3]), rows[:500]) == unseen[::-3]).all()
    assert (never_shown(rows, rows[1:501]) & unseen).mean() < 0.06  # another space, another fifth


def test_a_lesson_has_true_situations_for_each_sentence_and_the_right_targets():
    corpus, space, situations, _ = template()
    consistent = corpus[corpus["consistent"]]
    lessons, rows = Lessons(situations, space, consistent[::2], consistent), np.arange(0, 40, 2)
    rng = np.random.default_rng(0)
    drawn, targets = lessons.draw(rows, rng)
    assert (targets == truth(situations.world, consistent["formula"].iloc[rows], drawn)).all()
    assert len(drawn) == 2 * 20 + 64 and all(targets[n // 2, n] for n in range(40))
    assert (lessons.draw(rows, rng)[0] != drawn).any()


def test_an_ambiguous_sentence_is_taught_each_reading_equally_often():
    world = world_of("{sorts: {thing: [ab]}, predicates: {rain: [], wind: []}}")
    situations, rng = enumerated(world), np.random.default_rng(0)
    readings = '[{"formula": "|rain|"}, {"formula": "(not |rain|)"}]'
    sentences = pd.DataFrame({"formula": ["|rain|"], "readings": [readings]})
    space = space_of(world, situations.distribution.situations)
    drawn, targets = Lessons(situations, space, sentences, sentences).draw(np.zeros(900, int), rng)
    assert (targets == drawn[:, 0]).all(axis=1).mean() == pytest.approx(0.5, abs=0.06)


def test_a_fuzzy_space_is_refused():
    corpus, _, situations, own = template()
    with pytest.raises(SituspaceError, match="this one is fuzzy"):
        fit(trial_of(), corpus, space_of(situations.world, own * 0.9), situations=situations)


def random_world(seed):
    """A world of nine propositions with a few clauses, and conjunctions of two literals."""
    rng, names = np.random.default_rng(seed), [f"fact{n}" for n in range(9)]
    clauses = [rng.choice(9, 3, replace=False) for _ in range(3)]
    hard = ", ".join(f"c{n}: 'fact{a} | -fact{b} | fact{c}'" for n, (a, b, c) in enumerate(clauses))
    predicates = ", ".join(f"{name}: []" for name in names)
    world = world_of(f"{{sorts: {{thing: [ab]}}, predicates: {{{predicates}}}, hard: {{{hard}}}}}")
    every = [
        row
        for row in product([False, True], repeat=9)
        if all(row[a] or not row[b] or row[c] for a, b, c in clauses)
    ]
    pairs = [rng.choice(9, 2, replace=False) for _ in range(12)]
    sentences = pd.DataFrame(
        [(f"yes{a} no{b}", f"(and |fact{a}| (not |fact{b}|))") for a, b in pairs],
        columns=["sentence", "formula"],
    )
    return world, every, pairs, sentences, np.array(every)[rng.choice(len(every), 20)]


def perfect_reader(world, own):
    """Each word adds a unit that counts against the sentence where its literal is false."""
    words = [f"{sign}{n}" for sign in ("yes", "no") for n in range(9)]
    structure = Structure(family="bag_of_words", width=18, readout="situations", atom_width=9)
    weights = build_network(structure, words, len(own), atoms=world.atoms).state_dict()
    for value in weights.values():
        value.zero_()
    weights[SITUATIONS][:] = torch.tensor(own)
    weights["embedding.weight"][:18] = torch.eye(18)
    weights["output.embeddings"][:] = 3 * torch.eye(9)
    query = weights["output.query.weight"].view(16, 9, 18)
    query[0, :, :9], query[1, :, 9:] = -torch.eye(9), torch.eye(9)
    weights["output.threshold.weight"][0, :9] = 1
    weights["output.vote.bias"][:2] = -10
    weights["output.prior.bias"][:] = 8
    return Checkpoint(structure, words, len(own), 1, weights, atoms=world.atoms)


@pytest.mark.parametrize("seed", range(4))
def test_the_worlds_scores_match_brute_force(seed, monkeypatch):
    monkeypatch.setattr("situspace.experiment.world_scores._CELLS", 1000)
    world, every, pairs, sentences, own = random_world(seed)
    reader, given = perfect_reader(world, own), (sentences, enumerated(world), space_of(world, own))
    perfect = world_scores(reader, *given)
    assert perfect.filter(regex="mcc|right").to_numpy() == pytest.approx(1)
    assert perfect["counterexample"].isna().all() and not perfect["world_sampled"].any()

    torch.manual_seed(seed)
    reader.weights["output.query.weight"].add_(0.06 * torch.randn(16 * 9, 18))
    scores, unseen = world_scores(reader, *given), never_shown(np.array(every), own)
    assert 0 < scores["world_all_right"].mean() < 1
    answers = reader.judge(sentences["sentence"], np.array(every)) > 0.5
    for (a, b), said, row in zip(pairs, answers, scores.to_dict("records"), strict=True):
        true = np.array([situation[a] and not situation[b] for situation in every])
        for name, among in ("world", slice(None)), ("unseen", unseen):
            assert row[f"{name}_mcc"] == pytest.approx(np.corrcoef(said[among], true[among])[0, 1])
            assert row[f"{name}_all_right"] == (said == true)[among].all()
        if wrong := [every[n] for n in np.flatnonzero(said != true)]:
            shown = tuple(atom in row["counterexample"].split(" & ") for atom in world.atoms)
            assert shown in wrong and sum(shown) == min(map(sum, wrong))
            assert row["true_in_counterexample"] == true[every.index(shown)]
        else:
            assert pd.isna(row["counterexample"])


def test_a_world_that_lies_wholly_in_its_space_has_no_unseen_scores():
    world, every, _, sentences, _ = random_world(0)
    own = np.array(every)
    given = sentences, enumerated(world), space_of(world, own)
    scores = world_scores(perfect_reader(world, own), *given)
    assert scores.filter(like="unseen").isna().all(axis=None) and scores["world_all_right"].all()


@pytest.mark.parametrize("seed", range(3))
def test_a_sample_gains_a_true_situation_and_a_near_miss_for_each_sentence(seed):
    world, every, pairs, sentences, own = random_world(seed)
    samples = Distribution(np.array([every[-1]] * 3), np.ones(3) / 3, exact=False)
    situations, formulas = Situations(world, samples), sentences["formula"]
    assert not truth(world, formulas, samples.situations).any()
    rows = situations.covering(formulas)
    assert (rows == situations.covering(formulas[::-1])).all()
    assert len(rows) == len({*map(tuple, rows.tolist())} & {*every})
    for pair, true in zip(pairs, truth(world, formulas, rows), strict=True):
        differences = rows[true][:, None] != rows[~true]
        assert ((differences[..., pair].sum(axis=2) == 1) & (differences.sum(axis=2) <= 2)).any()
    scores = world_scores(perfect_reader(world, own), sentences, situations, space_of(world, own))
    assert scores[["world_mcc", "world_sampled"]].to_numpy() == pytest.approx(1)


def test_the_situations_are_part_of_a_readers_identity_even_in_an_imported_space(folder):
    world, own = template()[2].world, template()[3]
    write_matrix(folder / "space.txt", pd.DataFrame(own.astype(float), columns=world.atoms))
    given = STUDY | {"architectures": ["gru", "reader"], "space": {"source": "space.txt"}}
    listed, sampled = (
        [trial.identity for trial in open_study(**given | {"sampling": sampling}).trials]
        for sampling in ({}, {"pool_limit": 10})
    )
    assert listed[0] == sampled[0] and listed[1] != sampled[1]


def test_a_budget_gives_both_readouts_the_same_encoder():
    units, reader = (
        with_width(Structure(family="gru", parameters=9000, readout=readout), "pqr", 150).width
        for readout in ("units", "situations")
    )
    assert units == reader and Structure(family="gru", readout="situations").width == 96


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (
            {"entities": [False, True]},
            r"reader.readout: gives only truth values.*entities: \[false",
        ),
        ({"objectives": ["atoms"]}, "reader.readout: gives only truth values"),
        ({"space": {"kind": "competitive"}}, "reader.readout: reads situations.*fuzzy"),
        ({"training": {"engine": "compiled"}}, "a reader has no compiled step"),
        ({"networks": {"gru": {"atom_width": 8}}}, "`atom_width` is for `readout: situations`"),
    ],
)
def test_what_a_reader_cannot_learn_is_refused_at_once(settings, cause):
    with pytest.raises(SituspaceError, match=cause):
        open_study(**STUDY | settings)


def test_imported_fuzzy_vectors_are_refused_at_once(folder):
    world, own = template()[2].world, template()[3]
    write_matrix(folder / "space.txt", pd.DataFrame(0.9 * own, columns=world.atoms))
    given = STUDY | {"space": {"source": "space.txt"}}
    assert open_study(**given | {"architectures": "gru"}).trials
    with pytest.raises(SituspaceError, match=r"reader.readout: .*space.txt has values other than"):
        open_study(**given)


ENCODER = """\
import torch
from torch import nn

class Net(nn.Module):
    def __init__(self, words, outputs, width):
        super().__init__()
        self.embedding = nn.Embedding(words + 1, outputs, padding_idx=words)
        self.hooks = nn.ModuleDict({"sum": nn.Identity()})

    def states(self, tokens, lengths):
        return self.hooks["sum"](self.embedding(tokens).cumsum(1))

    def forward(self, tokens, lengths):
        return self.states(tokens, lengths)[:, -1]
"""


def test_a_module_that_returns_an_encoding_is_a_reader(folder):
    folder.write("net.py", ENCODER)
    networks = {"reader": {"module": "net.py:Net", "width": 7, "readout": "situations"}}
    study = open_study(**STUDY | {"networks": networks})
    model = study.train(study.trials[0])
    assert model.history["train_loss"].is_monotonic_decreasing
    assert model.scores()["world_mcc"].notna().all()
    assert model.hidden_states(["ann cooks"]).shape == (1, 2, 7)
    assert model.patch("ann cooks", "bob cooks")["recovered"].tolist() == pytest.approx([0, 1])
    folder.edit("net.py", "[:, -1]", "[:, -1, 1:]")
    with pytest.raises(SituspaceError, match=r"here \(6, 7\), not \(6, 6\)"):
        open_study(**STUDY | {"networks": networks})


def test_a_run_scores_reports_archives_and_reopens_a_reader(folder):
    settings = STUDY | {"study": "tiny", "architectures": ["gru", "reader"], "seeds": 2}
    folder.write("tiny.yaml", json.dumps(settings))
    folder.make("table_world", "methods", "archive")
    run, name, scores = open_run("tiny"), "reader_truth_split1_seed1", folder.table("scores")
    model = open_study("tiny.yaml").train(name)
    stored = scores.query("architecture == 'reader' and seed == 1").reset_index(drop=True)
    pd.testing.assert_frame_equal(stored, model.scores(), check_like=True, check_exact=True)
    assert scores.query("architecture == 'gru'")["world_mcc"].isna().all()
    reopened = run.module(name)(*run.encode(name, ["ann cooks"])).detach()
    np.testing.assert_allclose(reopened, model.interpret(["ann cooks"]), atol=1e-6)

    table = pd.read_csv(folder / "reports/tiny/tables/table_world.csv").iloc[0]
    rows = scores.query("phase == 'test' and group == @table.Group.lower()")
    for title, column in ("World: mcc", "world_mcc"), ("Unseen: mcc", "unseen_mcc"):
        assert table[title] == pytest.approx(rows.groupby("seed")[column].mean().mean(), abs=1e-3)
    (methods,) = folder.path.glob("reports/tiny/methods.*")
    assert "a fifth of which was never shown" in " ".join(methods.read_text("utf-8").split())

    from_archive = "scores", "--config", "study=again", "archive=reports/tiny/archive"
    assert "train" not in folder.planned(*from_archive)
    folder.make(*from_archive)
    pd.testing.assert_frame_equal(open_run("again").scores(), scores, check_like=True)

"""Only the right truth values reach the headline score, and no sentence is lost in silence."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from helpers import CASES, ROOT
from situspace import open_study
from situspace.experiment.evaluation import LOST, Evaluation
from situspace.experiment.interpreter import FunctionInterpreter
from situspace.experiment.measures.correlation import matthews_correlation
from situspace.io.files import read_table
from situspace.language.competitors import ALWAYS_FALSE, ALWAYS_TRUE, NO_COMPETITOR
from situspace.space.vectors import Space
from situspace.study.archives import open_archive
from situspace.study.config import load_study
from situspace.study.identities import Identities
from situspace.study.stages import corpus_of, evaluation_of
from situspace.world.formulas import evaluate, from_smtlib
from situspace.world.pool import enumerate_pool

WORLDS = CASES / "worlds"


@given(st.data(), st.integers(2, 40))
def test_mcc_is_numpys_correlation(data, units):
    states = data.draw(arrays(float, units, elements=st.floats(0, 1), fill=st.nothing()))
    truth = data.draw(arrays(bool, units, fill=st.nothing()))
    varies = np.ptp(1 * truth) and np.ptp(1 * (states > 0.5))
    expected = np.corrcoef(states > 0.5, truth)[0, 1] if varies else 0
    assert matthews_correlation(states[None], 1.0 * truth[None]) == pytest.approx([expected])


def test_the_targets_score_exactly_1_however_wide_the_space():
    targets = 1.0 * (np.random.default_rng(0).random((200, 20_000)) < 0.4)
    assert (matthews_correlation(targets, targets) == 1).all()


def one_true_unit(evaluation, space, forms):
    return np.eye(space.units)[evaluation.targets.argmax(axis=1)]


def one_disjunct(evaluation, space, forms):
    def first(form):
        if isinstance(form, str):
            return space.vector(form)
        if form.operator == "or":
            return next(filter(np.any, map(first, form.parts)), np.zeros(space.units))
        return np.prod([first(part) for part in form.parts], axis=0)

    return np.array([first(form) for form in forms])


@pytest.mark.parametrize("draws", [2, pytest.param(20, marks=pytest.mark.long)])
def test_outputs_that_advantage_takes_for_perfect_score_low(draws, monkeypatch):
    monkeypatch.chdir(ROOT)
    settings = {"world": "frank2009", "splits": "drawn", "seed": 2027, "seeds": draws}
    study, archive = load_study([], settings), open_archive("reports/drawn")
    sentences, competitors = evaluation_of(study, corpus_of(study))
    outputs = {
        "targets": lambda evaluation, *_: evaluation.targets,
        "constant": lambda evaluation, *_: np.full_like(evaluation.targets, 0.9),
        "unit": one_true_unit,
        "disjunct": one_disjunct,
    }
    rows = []
    for index, name in enumerate(Identities(study).spaces):
        space = Space(read_table(archive.space_file(name)))
        evaluation = Evaluation(sentences, competitors, space, index + 1)
        forms = sentences.set_index("sentence")["formula"][evaluation.sentences].map(from_smtlib)
        for kind, output in outputs.items():
            scores = evaluation.complete(evaluation.measure(output(evaluation, space, forms)))
            rows.append(scores.query("phase == 'test'").assign(kind=kind))
    scores = pd.concat(rows)
    assert ((scores["mcc"] == 1) == (scores["all_right"] == 1)).all()
    means = scores.groupby("kind")[["mcc", "advantage"]].mean()
    assert means.loc[["targets", "constant"], "mcc"].tolist() == [1, 0]
    assert (means.loc[["unit", "disjunct"], "advantage"] > 1.95).all()
    # One disjunct is the whole meaning of half of the sentences, which keeps its mean near 0.77.
    assert means.loc[["unit", "disjunct"], "mcc"].mean() < 0.7


@pytest.mark.long
def test_every_held_out_sentence_of_pets_is_scored_unless_its_truth_is_fixed(folder):
    folder.write("tiny.yaml", f"world: {WORLDS / 'pets'}\narchitectures: gru\nentities: false")
    folder.make("scores", "--config", "seeds=1", "training={epochs: 1}")
    sentences = folder.table("sentences").dropna(subset="held_out_1").set_index("sentence")
    world = Identities(load_study([folder / "tiny.yaml"])).world
    columns = world.columns(enumerate_pool(world, 10**6))
    shares = sentences["formula"].map(lambda text: np.mean(evaluate(from_smtlib(text), columns)))
    scores = folder.table("scores").query("phase == 'test'")
    assert set(scores["sentence"]) == set(shares.index[(shares > 0) & (shares < 1)])
    assert scores["mcc"].notna().all() and 0 < scores["advantage"].count() < len(scores) / 10
    fixed = shares.map({0: ALWAYS_FALSE, 1: ALWAYS_TRUE}).dropna()
    assert folder.table("left_out").set_index("sentence")["reason"].to_dict() == fixed.to_dict()
    assert len(scores) + len(fixed) == 440


@pytest.mark.long
def test_a_fuzzy_space_says_that_it_leaves_out_most_of_pets(folder):
    folder.write("tiny.yaml", f"world: {WORLDS / 'pets'}\nseeds: 1")
    fuzzy = "space={kind: competitive, samples: 2000, epochs: 3}"
    said = folder.make("data/runs/tiny/left_out.parquet", "--config", fuzzy)
    assert "% of the test sentences get no score in this space" in said
    assert (folder.table("left_out")["reason"] == NO_COMPETITOR).sum() > 300


def test_a_sentence_and_its_negation_share_no_unit():
    targets = open_study(world=WORLDS / "negation").targets()
    assert (targets.loc["ann reads"] + targets.loc["ann never reads"] == 1).all()
    assert targets.isin([0, 1]).all(axis=None)


def test_a_sentence_that_a_fuzzy_space_has_lost_is_not_scored():
    space = Space(pd.DataFrame({"a": [0.9, 0.2], "b": [1e-9, 0], "c": [0.1, 0.7]}))
    sentences = pd.DataFrame({"sentence": ["kept", "lost"], "formula": ["|a|", "|b|"]})
    sentences = sentences.assign(group="g", modifiers="canonical", held_out_1="g")
    competitors = pd.DataFrame({"sentence": ["kept", "lost"], "competitor": "c"})
    evaluation = Evaluation(sentences, competitors, space, 1)
    scores = evaluation.score(FunctionInterpreter("", lambda texts: np.ones((len(texts), 2))))
    assert scores["sentence"].tolist() == ["kept"]
    assert evaluation.left_out().to_numpy().tolist() == [["g", "lost", LOST]]


def test_no_competitor_can_be_true_with_its_sentence():
    study = load_study([], {"world": WORLDS / "vague-competitors"})
    sentences, competitors = evaluation_of(study, corpus_of(study))
    world = Identities(study).world
    columns = world.columns(enumerate_pool(world, 10**6))
    forms = sentences.set_index("sentence")["formula"].map(from_smtlib)
    for sentence, atom in competitors.itertuples(index=False):
        assert not (evaluate(forms[sentence], columns) & columns[atom]).any()
    assert sentences["group"].count() > competitors["sentence"].nunique()


@pytest.mark.parametrize(
    "training", [{"validation": "training_share"}, {"peak_rate": [1e-3, 1e-2]}], ids=str
)
def test_sentences_that_choose_the_epoch_have_a_phase_of_their_own(training):
    networks = {"gru": {"width": 4, "epochs": 1, "validation_share": 0.3} | training}
    study = open_study(world="template", networks=networks, architectures="gru")
    trial = study.trials[0]
    scores = study.train(trial).scores().query("phase != 'test'")
    trained = scores["sentence"].isin(trial.trained_on(study.sentences())["sentence"])
    assert scores["phase"].tolist() == trained.map({True: "train", False: "validation"}).tolist()
    assert trained.any() and not trained.all()

"""Spaces of chosen situations, and the fidelity of any space, against brute force."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from helpers import world_of
from situspace import SituspaceError, open_study, open_world
from situspace.experiment.evaluation import Evaluation
from situspace.space.build import build_space
from situspace.space.fidelity import fidelity_table, table_warnings
from situspace.space.selection import choose_situations
from situspace.space.settings import SpaceSettings
from situspace.space.vectors import Space
from situspace.world.formulas import (
    conjunction,
    disjunction,
    evaluate,
    negation,
    to_smtlib,
    to_text,
)
from situspace.world.pool import exact_distribution

ATOMS = ["aa", "bb", "cc", "dd", "ee"]
LITERALS = [*ATOMS, *map(negation, ATOMS)]
EVERYTHING = np.array(list(product([False, True], repeat=len(ATOMS))))
literals = st.sampled_from(LITERALS)
clauses = st.lists(literals, min_size=1, max_size=3).map(disjunction)
forms = st.lists(
    st.lists(literals, min_size=1, max_size=3).map(conjunction), min_size=1, max_size=2
)
meanings = st.lists(forms.map(disjunction), min_size=1, max_size=6, unique=True)


def truth(formula, situations):
    return evaluate(formula, dict(zip(ATOMS, situations.astype(bool).T, strict=True)))


def constrained_world(constraints):
    valid = EVERYTHING[truth(conjunction(constraints), EVERYTHING)]
    assume(len(valid))
    hard = ", ".join(f"c{n}: '{to_text(own)}'" for n, own in enumerate(constraints))
    predicates = ", ".join(f"{atom}: []" for atom in ATOMS)
    text = f"sorts: {{thing: [it]}}\npredicates: {{{predicates}}}\nhard: {{{hard}}}"
    return world_of(text), valid


@given(
    st.lists(clauses, max_size=4),
    meanings,
    st.integers(0, 2),
    st.integers(1, 40),
    st.integers(0, 9),
)
def test_the_guarantees(constraints, own, level, sampled, seed):
    world, valid = constrained_world(constraints)
    rng = np.random.default_rng(seed)
    samples = rng.choice(valid, sampled)  # so few that Z3 must supply the rest
    witnessed = [[], ATOMS, [*ATOMS, *own]][level]
    try:
        units = choose_situations(world, samples, 2, own, witnessed, rng)
    except SituspaceError as error:
        needed = int(re.search(r"are (\d+): raise", str(error))[1])
        units = choose_situations(world, samples, needed, own, witnessed, rng)
        assert len(units) == needed
    assert truth(conjunction(constraints), units).all()
    pairs = [conjunction([meaning, literal]) for meaning in witnessed for literal in LITERALS]
    for formula in [*LITERALS, *own, *map(negation, own), *pairs]:
        assert truth(formula, units).any() == truth(formula, valid).any()


@given(st.lists(clauses, max_size=4), meanings, st.integers(0, 9))
def test_fidelity(constraints, own, seed):
    world, valid = constrained_world(constraints)
    own = [form for form in own if truth(form, valid).any()]
    assume(own)
    rng = np.random.default_rng(seed)
    units = rng.choice(EVERYTHING, 6)  # not even situations of this world
    sentences = pd.DataFrame({"formula": map(to_smtlib, own * 2), "consistent": True, "group": "g"})
    space = Space(pd.DataFrame(units, columns=ATOMS))
    (row,) = fidelity_table(world, sentences, [space], valid[:2], None).itertuples()
    entailed = np.array(
        [[truth(l, s)[truth(m, s)].all() for m in own for l in LITERALS] for s in (units, valid)]  # noqa: E741
    )
    assert row.lost_sentences == 2 * sum(not truth(form, units).any() for form in own)
    assert row.false_entailments == (entailed[0] & ~entailed[1]).sum()
    assert row.missed_entailments == (entailed[1] & ~entailed[0]).sum()


@pytest.mark.long
@pytest.mark.parametrize(
    ("units", "witnesses", "least"), [(150, "none", 0.98), (512, "sentences", 0.97)]
)
def test_the_papers_world(paper, units, witnesses, least):
    weights, atoms = exact_distribution(paper.world, paper.pool), list(paper.world.atoms)
    samples = pd.DataFrame(
        np.random.default_rng(0).choice(paper.pool, 100_000, p=weights), columns=atoms
    )
    own = SpaceSettings(kind="situations", units=units, witnesses=witnesses, samples=1, epochs=1)
    vectors = build_space(paper.world, samples, paper.sentences, own, 0)[0]
    (row,) = fidelity_table(
        paper.world, paper.sentences, [Space(vectors)], paper.pool, weights
    ).itertuples()
    assert row.lost_sentences == row.missed_entailments == 0
    assert (row.false_entailments == 0) == (witnesses == "sentences")
    assert row.atom_r == pytest.approx(
        np.corrcoef(vectors[atoms].mean(), weights @ paper.pool)[0, 1]
    )
    assert min(row.atom_r, row.pair_r) >= least
    evaluation = Evaluation(paper.sentences, paper.competitors, Space(vectors), 1)
    perfect = evaluation.complete(evaluation.measure(evaluation.targets))
    assert len(perfect) == 776
    np.testing.assert_allclose(perfect[["advantage", "balanced_accuracy"]], [[2, 1]] * 776)


def test_seeds_give_different_spaces(small):
    study = open_study("tiny.yaml", space={"kind": "situations", "units": 30}, spaces=2)
    first, second = ({*map(tuple, study.vectors(n).to_numpy())} for n in range(2))
    assert first != second


def test_truth_values_by_hand():
    sentences = pd.DataFrame(
        {"sentence": ["a", "b"], "formula": ["|aa|", "(not |bb|)"], "group": "g"}
    )
    rivals = pd.DataFrame({"sentence": ["a"], "competitor": ["bb"]})
    space = Space(pd.DataFrame({"aa": [1, 0, 0, 0, 0], "bb": [0, 1, 0, 0, 0]}))
    outputs = np.array([[0.9, 0.55, 0.1, 0.2, 0.45], [0.55, 0.5, 1, 1, 1]])
    measured = Evaluation(sentences, rivals, space, 0).measure(outputs)
    assert measured["balanced_accuracy"].tolist() == [(1 + 3 / 4) / 2, 1]
    assert measured["all_right"].tolist() == [0, 1]
    fuzzy = Space(pd.DataFrame({"aa": [0.9, 0, 0, 0, 0], "bb": [0, 1, 0, 0, 0]}))
    assert "all_right" not in Evaluation(sentences, rivals, fuzzy, 0).measure(outputs)


def test_a_misleading_space_is_named_with_its_cure():
    sentences = pd.DataFrame({"formula": ["(not |aa|)"], "consistent": True})
    fuzzy, binary = (Space(pd.DataFrame({"aa": [value, 0]})) for value in (0.5, 1))
    negated, lost = table_warnings(pd.DataFrame({"lost_sentences": [3]}), [fuzzy], sentences)
    assert "Negation" in negated and "3 consistent sentences" in lost
    assert all("kind: situations" in warning for warning in (negated, lost))
    assert table_warnings(pd.DataFrame({"lost_sentences": [0]}), [binary], sentences) == []
    question = "does(ann,singing)", "-does(ann,singing)"
    assert (
        "kind: situations" in open_world("template", "competitive").entails(*question).warnings[0]
    )
    exact = open_world("template").entails(*question)
    assert (exact.score, exact.warnings) == (-1, [])


def test_pairs_are_matched_where_all_atoms_are_about_as_likely():
    text = "sorts: {thing: [aa, bb, cc, dd, ee]}\npredicates: {pp: [thing], qq: [thing]}"
    world = world_of(text)
    rng = np.random.default_rng(0)
    first = rng.random((20_000, 5)) < 0.45
    samples = np.hstack([first, first ^ (rng.random(first.shape) < 0.1)])
    chosen = choose_situations(world, samples, 100, [], world.atoms, rng).astype(float)
    assert abs(chosen.T @ chosen / 100 - samples.T @ samples.astype(float) / 20_000).max() < 0.02

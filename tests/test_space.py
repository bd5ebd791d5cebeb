"""The competitive layer, the fuzzy connectives and the score."""

import numpy as np
import pandas as pd
import pytest

from situspace.errors import SituspaceError
from situspace.space.competitive import entity_bits, fidelity, train_layer
from situspace.space.matrices import read_matrix
from situspace.space.vectors import Space, comprehension
from situspace.world.formulas import at_least, conjunction, disjunction, evaluate, negation
from situspace.world.pool import exact_distribution


def test_the_layer_follows_the_plain_rule():
    inputs = np.random.default_rng(1).random((60, 9)) < 0.3
    rng, weights, biases = np.random.default_rng(2), np.full((5, 9), 0.5), np.ones(5)
    for step, x in enumerate(np.concatenate([inputs[rng.permutation(60)] for _ in range(6)])):
        progress = min(step / 120, 1)
        alpha, beta = 0.3 - 0.25 * progress, 1e-4 - 9e-5 * progress
        winner = np.argmin(np.abs(weights - x).sum(axis=1) - biases)
        weights[winner] += alpha * (x - weights[winner])
        biases += beta * biases * np.where(np.arange(5) == winner, 1 - biases, 1)
    np.testing.assert_allclose(train_layer(inputs, 5, 6, np.random.default_rng(2)), weights)


def test_vectors_keep_the_samples_probabilities(paper):
    rng, signature = np.random.default_rng(0), paper.world.signature
    samples = rng.choice(paper.pool, 25_000, p=exact_distribution(paper.world, paper.pool))
    inputs = np.hstack([samples, entity_bits(samples, signature.atoms, signature.entities)])
    weights = train_layer(inputs, 150, 30, rng)
    assert weights.shape == (150, 61)
    assert np.corrcoef(weights[:, :44].mean(axis=0), samples.mean(axis=0))[0, 1] >= 0.995
    assert min(fidelity(weights[:, :44], samples).values()) >= 0.99


def test_connectives_are_classical_on_crisp_vectors(paper):
    space = Space(pd.DataFrame(paper.columns))
    a, b, c = "win(heidi)", "lose(sophia)", "location(heidi,street)"
    for form in (disjunction([conjunction([a, b]), negation(c)]), at_least(2, [a, b, c])):
        np.testing.assert_array_equal(space.vector(form), evaluate(form, paper.columns))


def test_the_rule_by_atoms_multiplies_each_mention_and_ignores_negation():
    space = Space(pd.DataFrame({"on(aa)": [0.5], "by(aa,bb)": [0.4], "aa": [0.9], "bb": [0.2]}))
    form = conjunction(["on(aa)", negation("by(aa,bb)")])
    np.testing.assert_allclose(space.entity_vector(form), [0.9 * 0.9 * 0.2])


def test_comprehension_by_hand():
    vector = np.array([1.0, 0, 0, 0])
    states = np.array([[1.0, 0, 0, 0], [0, 1, 0, 0], [1, 1, 1, 1], [1, 1, 0, 0], [1, 3, 3, 1]])
    np.testing.assert_allclose(comprehension(vector, states), [1, -1, 0, 1 / 3, -0.5])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("aa bbb\n0 1\n1 0", ":1: unknown atom 'bbb'; did you mean 'bb'"),
        ("aa\n0\n1", ":1: no column for bb"),
        ("aa bb\n0 1\n1", ":3: 1 values for 2"),
        ("aa bb\n0 1\n\n1 0,5", ":4: among spaces, a comma"),
        ("aa bb\n0 nan\n1 0", ":2: bb is 'nan'"),
    ],
)
def test_a_bad_matrix_is_named_by_line(folder, text, message):
    with pytest.raises(SituspaceError, match=message):
        read_matrix(folder.write("m.txt", text), ("aa", "bb"))

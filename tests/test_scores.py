"""Scores and floors in a space of four units, small enough to work out on paper."""

import numpy as np
import pandas as pd
import pytest

from situspace.analysis.baselines import linear_bag_of_words, score_baselines
from situspace.experiment.evaluation import Evaluation
from situspace.experiment.interpreter import FunctionInterpreter
from situspace.space.vectors import Space

SPACE = Space(
    pd.DataFrame({"a": [1, 0.5, 0.5, 0], "b": [0, 0, 1, 1], "c": [0, 1, 0, 0], "d": [0.5, 0, 0, 0]})
)
SENTENCES = pd.DataFrame(
    {
        "sentence": ["one", "two"],
        "formula": ["|a|", "|d|"],
        "group": "g",
        "modifiers": "canonical",
        "consistent": True,
        "repeats": 1,
        "held_out_1": ["g", None],
    }
)
COMPETITORS = pd.DataFrame({"sentence": ["one", "one", "two"], "competitor": ["b", "c", "b"]})


def test_the_score_of_a_sentence():
    outputs = np.array([[0.75, 0, 0.25, 0, 9], [0.5, 0, 0, 0, 9]])  # the last is an entity output
    scores = Evaluation(SENTENCES, COMPETITORS, SPACE, 1).score(
        FunctionInterpreter("", lambda _: outputs)
    )
    # Beliefs in a, b and c go from 1/2, 1/2 and 1/4 to 7/8, 1/4 and 0.
    # The perfect interpreter's go to 3/4, 1/4 and 1/4.
    expected = {
        "described": 0.75,
        "competing": (-0.5 - 1) / 2,
        "advantage": 1.5,
        "ceiling_described": 0.5,
        "ceiling_competing": (-0.5 + 0) / 2,
        "ceiling": 0.75,
        "shortfall": -0.75,
        "probability": 0.5,
    }
    assert scores.loc[0, list(expected)].to_dict() == pytest.approx(expected)
    assert scores.loc[1, ["described", "competing", "shortfall"]].tolist() == pytest.approx(
        [3 / 7, -1, 0]
    )
    assert scores["phase"].tolist() == ["test", "train"]
    assert scores["unstable"].tolist() == [False, True]


def test_the_bag_of_words_learns_from_training_sentences_alone():
    """Four orders of two words are one bag, so the best output is their targets' weighted mean."""
    corpus = pd.DataFrame(
        {
            "sentence": ["x x y y", "x y x y", "y x y x", "y y x x"],
            "formula": ["|a|", "|b|", "|c|", "|d|"],
            "consistent": [True, True, True, False],
            "repeats": [3, 1, 5, 5],
            "held_out_1": [None, None, "g", None],
        }
    )
    outputs = linear_bag_of_words(corpus, 1, SPACE, ["y x y x"])
    np.testing.assert_allclose(outputs, [[0.75, 0.375, 0.625, 0.25]], atol=1e-3)


def test_the_baselines_score_the_prior_and_both_bags_of_words():
    floors = score_baselines(SENTENCES, COMPETITORS, [SPACE], [(0, 1)]).set_index(
        ["interpreter", "sentence"]
    )
    assert floors.loc["constant_prior", "advantage"].tolist() == [0, 0]
    for name in ("bag_of_words", "bag_of_words_hidden"):
        assert floors.loc[(name, "two"), "advantage"] == pytest.approx(10 / 7, abs=0.1)


def test_the_hidden_layer_learns_what_no_linear_map_can_but_no_word_order():
    """The targets of the first four sentences are an exclusive or of two words."""
    texts = ["s", "s x", "s y", "s x y", "s y x"]
    corpus = pd.DataFrame({"sentence": texts, "formula": ["|p|", "|q|", "|q|", "|p|", "|q|"]})
    corpus = corpus.assign(group="g", modifiers="canonical", consistent=True, repeats=1)
    corpus["held_out_1"] = [None] * 4 + ["g"]
    competitors = pd.DataFrame({"sentence": texts, "competitor": list("qppqp")})
    space = Space(pd.DataFrame({"p": [1.0, 0], "q": [0.0, 1]}))
    scores = score_baselines(corpus, competitors, [space], [(0, 1)]).set_index("interpreter")
    hidden, linear = (scores.loc[n, "advantage"] for n in ("bag_of_words_hidden", "bag_of_words"))
    np.testing.assert_allclose(hidden, [2, 2, 2, 2, -2], atol=0.05)
    assert linear[:4].mean() < 1.1

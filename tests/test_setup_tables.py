"""The tables of the set-up, against counts that follow from the template world's files."""

import pytest

from situspace.language.competitors import select_evaluation
from situspace.language.corpus import build_corpus
from situspace.language.load import load_language
from situspace.world.solver import Solver
from synthetic import Report, assert_rows, study, values


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    own = study()
    language, design = load_language(own.files)
    solver = Solver(language.world)
    corpus = build_corpus(language, design, solver)
    sentences, _ = select_evaluation(corpus, language, design, solver)
    corpus.loc[corpus["sentence"].isin(["ann reads", "ann sings"]), "repeats"] = 4
    sentences.loc[sentences["sentence"] == "bob reads", "group"] = None
    space = {"atom": [0.5] * 10}
    return Report(
        tmp_path_factory.mktemp("run"), own, corpus=corpus, sentences=sentences, space=space
    )


def test_networks(report):
    def counts(width, encoder):  # 22 words and padding; 10 units, or 20 with entities
        return [23 * width + encoder + (width + 1) * outputs for outputs in (10, 20)]

    def attention(w):
        layer = (4 * w * w + w) + (8 * w * w + 5 * w) + 4 * w  # attention, feed-forward, norms
        return [w, 2, 4, w // 4, 4 * w, "rotary", *counts(w, 2 * layer + 2 * w)]

    assert values(report["table_03"]) == [
        ["GRU", 90, 1, *[None] * 4, *counts(90, 3 * 181 * 90)],
        ["LSTM", 80, 1, *[None] * 4, *counts(80, 4 * 161 * 80)],
        ["RoPE", *attention(48)],
        ["RoPE H80", *attention(80)],
    ]


def test_schedules_and_training(report):
    assert_rows(
        report["table_04"],
        ["Architecture", "Peak rate", "Warm-up epochs", "Patience"],
        [
            *([label, "0.007", 1, 2] for label in ("GRU", "LSTM")),
            *([label, "0.005", 2, 4] for label in ("RoPE", "RoPE H80")),
        ],
    )
    assert report["table_04"].notes == ["The rate never falls below 0.0001."]
    assert dict(values(report["table_05"])) == {
        "Batch size": 64,
        "Epochs": 4,
        "Weight decay": 1e-5,
        "Gradient norm": 3,
        "Epoch chosen by": "held out",
        "Seeds": 3,
        "Splits": 2,
        "Main models": 3 * 3 * 2 * 3,
        "Follow-up models": 3 * 2 * 3,
        "All models": 72,
    }


def test_a_setting_that_networks_do_not_share_shows_each_value(tmp_path):
    table = Report(tmp_path, study(architectures=["gru", "gru_last"]))["table_05"]
    assert dict(values(table))["Epoch chosen by"] == "held out, last epoch"


def test_sentences_in_each_split(report):
    # 5 subjects × (8 verb phrases × 13 ways to give a place or none + 6 `is` sentences) = 550.
    # Cooking is impossible in 4 places: 5 × 2 × 4 × 2 = 80. A split holds out 3 × 13.
    assert_rows(
        report["table_06"],
        ["Phase", "Split", "Sentences", "Consistent", "Repeated", "Others", "In an epoch"],
        [
            ["Train", 1, 511, 431, 1, 430, 434],
            ["Train", 2, 511, 431, 2, 429, 437],
            ["Test", 1, 39, 39, 1, 38, None],
            ["Test", 2, 39, 39, 0, 39, None],
        ],
    )
    assert values(report["table_10"]) == [
        ["Synonym", 13, 1, 12, 12, 13],
        ["Pairing", 26, 2, 24, 26, 26],
        ["Total", 39, 3, 36, 38, 39],
    ]


def test_words_and_constructions(report):
    assert values(report["table_07"]) == [
        ["Person", "ann, bob = robert, cleo, someone", 5],
        ["Verb", "reads, sings, cooks, rests", 4],
        ["Gerund", "reading, singing, cooking, resting", 4],
        ["Room", "kitchen, library, garden, porch", 4],
        ["Region", "indoors, outdoors", 2],
        ["Other", "is, in, the", 3],
        ["Total", None, 22],
    ]
    assert values(report["table_08"]) == [
        ["act", "agent: person", "room", 5 * 6],
        ["act", "agent: person, action: activity", "room", 5 * 8 * 13],
    ]
    assert values(report["table_09"]) == [
        ["someone", "ann ∨ bob ∨ cleo"],
        ["indoors", "kitchen ∨ library"],
        ["outdoors", "garden ∨ porch"],
    ]

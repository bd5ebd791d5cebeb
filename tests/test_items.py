"""Items and frequencies as spreadsheets save them, and the measures of each word."""

import numpy as np
import pandas as pd
import pytest
import torch

import golden
from helpers import ROOT, SHARED
from situspace import SituspaceError, open_study
from situspace.analysis.item_warnings import item_warnings
from situspace.experiment.items import WORD_MEASURES, Item, read_items
from situspace.experiment.word_measures import measure_items
from situspace.language.load import load_language
from situspace.language.tables import checked_corpus
from situspace.networks.build import build_network
from situspace.networks.spec import Structure
from situspace.space.vectors import Space
from situspace.training.checkpoint import Checkpoint
from situspace.world.files import read_world_files
from situspace.world.formulas import from_smtlib, to_text

CLEAN = """item,condition,sentence,probes
1,rare,beth ordered *popcorn*,"pay(beth); -eat(beth,dinner)"
1,café,beth entered *the cinema* and,
"""


@pytest.fixture(scope="module")
def language():
    return load_language(read_world_files("dss2019"))[0]


@pytest.fixture
def released():
    if not (SHARED / "dss2019").is_dir():
        pytest.skip(f"the data of Venhuizen, Crocker & Brouwer (2019) is not in {SHARED}")
    return SHARED / "dss2019"


def read(folder, language, text, encoding="utf-8"):
    (folder / "items.csv").write_bytes(text.encode(encoding))
    return read_items(folder / "items.csv", language, [])


def test_the_2019_language_is_the_released_one(released):
    theirs = pd.read_csv(released / "sentences.csv")
    ours = checked_corpus(read_world_files("dss2019"), {})
    ours["formula"] = [to_text(from_smtlib(form)) for form in ours["formula"]]
    assert sorted(ours[list(theirs)].to_numpy().tolist()) == sorted(theirs.to_numpy().tolist())


def test_the_released_network_gives_meshs_six_measures(released, folder, language):
    expected, arrays = (
        pd.read_csv(released / "word_measures.csv"),
        np.load(released / "network.npz"),
    )
    weights = {
        "embedding.weight": np.pad(arrays["input"], ((0, 1), (0, 0))),
        "cells.0.recurrent.weight": arrays["recurrent"].T,
        "cells.0.recurrent.bias": arrays["hidden_bias"],
        "output.weight": arrays["output"].T,
        "output.bias": arrays["output_bias"],
    }
    tensors = {name: torch.tensor(own).float() for name, own in weights.items()}
    network = Checkpoint(
        Structure(family="elman", width=100), arrays["words"].tolist(), 150, 1, tensors
    )
    items = read(folder, language, "\n".join(["sentence", *expected["sentence"].unique()]))
    space = Space(pd.read_csv(released / "vectors.txt", sep=" "))
    ours = measure_items(items, network, space, checked_corpus(read_world_files("dss2019"), {}))
    pd.testing.assert_frame_equal(ours[list(expected)], expected, atol=1e-4, rtol=0)

    (beth,) = read(folder, language, 'sentence,probes\nbeth ordered,"order(beth,dinner)"')
    rows = measure_items([beth], network, space, checked_corpus(read_world_files("dss2019"), {}))
    assert rows["order(beth,dinner)"].iloc[-1] == pytest.approx(0.335, abs=5e-4)
    states = [np.full(100, 0.5)]
    for word in beth.words:
        drive = arrays["input"][arrays["words"] == word][0] + states[-1] @ arrays["recurrent"]
        states.append(1 / (1 + np.exp(-drive - arrays["hidden_bias"])))
    a, b, c = (state / np.linalg.norm(state) for state in states)
    np.testing.assert_allclose(rows["hidden_change"], [1 - a @ b, 1 - b @ c], atol=1e-5)


def test_what_an_items_file_says(folder, language):
    first, second = read(folder, language, CLEAN)
    assert (first.sentence, first.critical, first.condition) == (
        "beth ordered popcorn",
        [3],
        "rare",
    )
    assert first.probes == {
        "pay(beth)": "|pay(beth)|",
        "-eat(beth,dinner)": "(not |eat(beth,dinner)|)",
    }
    assert (second.critical, second.item) == ([3, 4], "1")
    (bare,) = read(folder, language, "sentence\nbeth entered")
    assert (bare.critical, bare.item, bare.condition) == ([2], "1", "all")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN.replace("\n", ",,\r") + ",,,,,\r\r", "cp1252"),
        (
            CLEAN.replace("item,condition", "Item , Condition").replace(
                "beth ordered *popcorn*", " Beth  ordered *popcorn*."
            ),
            "utf-8",
        ),
        ("sep=;\n" + CLEAN.replace(",", ";").replace("beth;dinner", "beth,dinner"), "cp1252"),
        (
            CLEAN.replace(",", "\t").replace("beth\tdinner", "beth,dinner").replace('"', ""),
            "utf-16",
        ),
    ],
)
def test_as_spreadsheets_save_it(folder, language, text, encoding):
    assert read(folder, language, text, encoding) == read(folder, language, CLEAN)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "popcorn",
            "popcron",
            r"items\.csv, row 2: .*unknown word 'popcron'; did you mean 'popcorn'",
        ),
        ("*popcorn*", "*popcorn", "row 2: .*one pair of stars"),
        ("*popcorn*", "pop*corn*", "row 2: .*one pair of stars"),
        ("pay(beth)", "pay(x)", "row 2: .*'x' is not bound"),
        ("pay(beth)", "pays(beth)", "row 2: .*did you mean 'pay'"),
        ('"', "", r"items\.csv:2: a cell has no column"),
        ("condition", "conditon", "did you mean 'condition'"),
        ("sentence", "text", "no column `sentence`"),
        ("1,rare", "1,", "row 2: `condition` is empty"),
    ],
)
def test_a_fault_is_named_with_its_row(folder, language, old, new, message):
    with pytest.raises(SituspaceError, match=message):
        read(folder, language, CLEAN.replace(old, new))


def whole_language(**settings):
    training = {"epochs": 8, "batch_size": "all", "targets_at": "every_word"}
    return open_study("tiny.yaml", splits=0, architectures="elman", training=training, **settings)


def test_a_frequency_weighs_as_its_repeats_would_on_any_scale(small):
    repeat = "repeat: {own: {words: sings, times: 3}}"
    for name, text in (("repeated", repeat), ("weighted", repeat.replace("3", "3.000001"))):
        small.write(f"{name}/world.yaml", "extends: template")
        small.write(f"{name}/tests.yaml", text)
    sentences = whole_language().sentences()["sentence"]
    listed = pd.DataFrame(
        {"sentence": sentences, "frequency": 1e-7 * (1 + 2 * sentences.str.contains("sings"))}
    )
    listed.to_csv("listed.csv", index=False, sep=";", decimal=",")
    plain, *others = (
        whole_language(**settings).train("elman_truth_split0_seed0").history["train_loss"]
        for settings in (
            {},
            {"world": "repeated"},
            {"world": "weighted"},
            {"frequencies": "listed.csv"},
        )
    )
    np.testing.assert_allclose(others[1:], [others[0]] * 2, rtol=1e-4)
    assert not np.allclose(plain, others[0], rtol=1e-3)


@pytest.mark.parametrize(
    ("value", "message"),
    [("0", "above 0"), ("often", "above 0"), ('"1,000"', "thousands or decimals")],
)
def test_a_bad_frequency(small, value, message):
    small.write("listed.csv", f"sentence,frequency\nann sings,{value}")
    with pytest.raises(SituspaceError, match=rf"listed\.csv:2: .*{message}"):
        whole_language(frequencies="listed.csv")


def test_a_held_out_word_was_never_heard_and_attention_cannot_look_ahead(small):
    small.write("items.csv", "sentence\nann sings\nann cooks\nann sings indoors")
    training = {"targets_at": "every_word"}
    model = open_study(
        "tiny.yaml", items="items.csv", architectures="rope", training=training
    ).train("rope_truth_split1_seed0")
    rows = model.measures()
    assert np.isinf(rows.query("position == 2")["syntactic_surprisal"]).tolist() == [
        True,
        False,
        True,
    ]
    assert rows.query("row == 2")[list(WORD_MEASURES)].iloc[1].notna().all()
    tokens = torch.tensor([[1, 2, 3], [1, 2, 4]])
    states = model._checkpoint.network().states(tokens, torch.tensor([3, 3]))
    assert states[0, :2].allclose(states[1, :2]) and not states[0, 2].allclose(states[1, 2])


@pytest.mark.parametrize("world", ["dss2019", "dfs2022"])
def test_a_misspelt_claim_about_items_is_an_error(folder, world):
    source = ROOT / "data/worlds" / world
    folder.write("own.csv", (source / "items.csv").read_text())
    claims = folder.write("own.claims.yaml", (source / "items.claims.yaml").read_text())
    assert len(open_study(world=world, items="own.csv", splits=0).trials) == 70
    folder.edit(claims.name, "condition: cola", "condition: colla")
    with pytest.raises(SituspaceError, match=r"own\.claims\.yaml:\d+: .*did you mean 'cola'"):
        open_study(world=world, items="own.csv", splits=0)


def test_a_title_is_left_out_and_joined_files_are_read_by_their_own_headers(folder, language):
    text = "Study 1, final\n\nitem;condition;sentence\n1;easy;beth left\n"
    text += "\ufeffSentence;item;condition\ndave left;2;hard\n"
    notes = []
    items = read_items(folder.write("items.csv", text), language, notes)
    found = [(item.item, item.condition, item.sentence) for item in items]
    assert found == [("1", "easy", "beth left"), ("2", "hard", "dave left")] and not notes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("condition,sentence\neasy,beth left\nEasy,dave left", "row 3: 'easy' and 'Easy' would"),
        ("item,sentence\n1,beth left\n1.0,dave left", "row 3: '1' and '1.0' would"),
        ("sentence\n*beth* left\ndave left", "row 3: no word is starred"),
        ("item,text\n1,beth left\nitem,sentence\n2,dave left", ":3: .* a table above it"),
    ],
)
def test_a_design_that_was_probably_not_meant_is_refused(folder, language, text, message):
    with pytest.raises(SituspaceError, match=message):
        read(folder, language, text)


def test_a_name_pools_the_probes_of_different_items(folder, language):
    text = "sentence,probes\nbeth left,paid: pay(beth); ∃x: pay(x)\ndave left,paid : pay(dave)\n"
    first, second = read(folder, language, text, "utf-8")
    assert list(first.probes) == ["paid", "∃x: pay(x)"]
    assert (first.probes["paid"], second.probes) == ("|pay(beth)|", {"paid": "|pay(dave)|"})
    with pytest.raises(SituspaceError, match="row 2: two probes are called 'paid'"):
        read(folder, language, text.replace("∃x: pay(x)", "paid: pay(dave)"), "utf-8")


def test_items_that_training_lacks_or_that_rest_on_few_units_are_named():
    surprisals = {"common": [1, 1], "rare": [2, 1.5], "never": [1, np.inf]}
    measures = pd.DataFrame(
        {"architecture": "a", "objective": "o", "split": 0, "seed": 0, "row": row}
        | {"sentence": name, "critical": place == 1}
        | dict.fromkeys(("semantic_surprisal", "syntactic_surprisal", "exact_surprisal"), value)
        for row, (name, values) in enumerate(surprisals.items())
        for place, value in enumerate(values)
    )
    never, rare = item_warnings(measures, 100)
    assert never.startswith("1 of") and '"never"' in never and "infinite" in never
    assert rare.startswith("1 of") and '"rare"' in rare and "space.units" in rare
    assert item_warnings(measures, 200) == item_warnings(measures, None) == [never]
    measures.loc[measures["sentence"] == "common", "exact_surprisal"] += 0.4
    _, distorted = item_warnings(measures, 200)
    assert '"common"' in distorted and "from the world's own" in distorted


class CountingReader:
    """Its output for a prefix of n words is spread evenly over n + 1 units."""

    initial_state = 1

    def __init__(self):
        self.read = []

    def interpret(self, sentences):
        self.read += sentences
        return np.array([np.arange(8) <= len(text.split()) for text in sentences], float)

    def hidden_states(self, sentences):
        return {}


def test_each_distinct_prefix_is_read_once_and_measured_at_its_last_word():
    texts = ["p q r", "p q s", "p"] * 3
    items = [Item(n, "", str(n), "all", text.split(), [1], {}, {}) for n, text in enumerate(texts)]
    corpus = pd.DataFrame({"sentence": texts[:2], "formula": "|a|", "repeats": 1})
    rows = measure_items(
        items, reader := CountingReader(), Space(pd.DataFrame({"a": [1.0] * 8})), corpus
    )
    assert sorted(reader.read) == ["p", "p q", "p q r", "p q s"]
    assert rows["word"].tolist() == " ".join(texts).split()
    np.testing.assert_allclose(rows["online_entropy"], np.log(rows["position"] + 1))
    np.testing.assert_allclose(rows["online_entropy_reduction"][:3], np.log([8 / 2, 2 / 3, 3 / 4]))


def test_the_size_of_the_blocks_changes_no_measure(monkeypatch):
    torch.manual_seed(0)
    structure = Structure(family="gru", width=4)
    network = Checkpoint(structure, [*"pqr"], 6, 1, build_network(structure, "pqr", 6).state_dict())
    items = [
        Item(1, "", "1", "a", [*"rqp"], [3], {"probe": "|b(m)|"}, {}),
        Item(2, "", "1", "b", [*"pq"], [2], {}, {}),
        Item(3, "", "2", "a", [*"rp"], [2], {"probe": "|c(m)|"}, {}),
    ]
    alone = [measure_items([item], network, golden.space(), golden.CORPUS) for item in items]
    monkeypatch.setattr("situspace.experiment.word_measures._BLOCK", 2)
    together = measure_items(items, network, golden.space(), golden.CORPUS)
    pd.testing.assert_frame_equal(together, pd.concat(alone, ignore_index=True), atol=1e-5)
    assert together["probe"].isna().tolist() == [False] * 3 + [True] * 2 + [False] * 2

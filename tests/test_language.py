"""Sentences, forms, splits and competitors, against the method's checksums and the release."""

import re
import shutil

import nltk
import numpy as np
import pandas as pd
import pytest

from helpers import CASES, ROOT, checksum, write_world
from situspace import SituspaceError, open_world
from situspace.analysis.leakage import audit_leakage, audit_novelty
from situspace.language.load import load_language
from situspace.space.vectors import Space
from situspace.world.files import read_world_files
from situspace.world.formulas import evaluate, from_smtlib


def truth(paper, sentence):
    return evaluate(paper.language.interpret(sentence)[1].formula, paper.columns)


def test_sentences(paper):
    table = paper.sentences
    consistent = table[table["consistent"]]
    assert (len(table), len(consistent), (consistent["repeats"] == 4).sum()) == (13_556, 9119, 465)
    assert checksum(table["sentence"]) == (
        "ae80b15cec3ab042855be0e215ceade1a37b2abcc6341581494aa8cb966bce6b"
    )
    assert checksum(consistent["sentence"]) == (
        "ec528f496efdd4c1e69dc229fe843ec93b0bc8bf78d441875f6839be7ed475a4"
    )
    assert set(table["sentence"].str.split().str.len()) == set(range(2, 10))
    examples = ["someone plays well", "girl beats girl at game", "chess is lost outside"]
    assert [truth(paper, sentence).sum() for sentence in examples] == [16_660, 10_368, 1458]


@pytest.mark.parametrize(
    ("split", "counts", "epoch", "expected"),
    [
        (
            1,
            [384, 868, 1518, 70],
            7464,
            "228b7b8594a3c8ce4be170763a6f1f18d7a9a46a60ec2c287b961ac7b75564f7",
        ),
        (
            2,
            [384, 868, 1012, 66],
            7986,
            "e9f03d187d70ccecf6c5eb0ac51ac49cfeb14b30e1f180b084f99e9f0e8f35da",
        ),
    ],
)
def test_splits(paper, split, counts, epoch, expected):
    assert paper.sentences[f"held_out_{split}"].count() == 4113
    consistent = paper.sentences[paper.sentences["consistent"]]
    groups = consistent[f"held_out_{split}"]
    assert groups.value_counts()[list(paper.design.groups)].tolist() == counts
    assert checksum(consistent["sentence"][groups.notna()]) == expected
    assert consistent["repeats"][groups.isna()].sum() == epoch


def test_the_776_evaluated_sentences(paper):
    assert paper.sentences.groupby(["group", "modifiers"]).size().to_dict() == {
        ("word", "canonical"): 8,
        ("word", "manner"): 16,
        ("sentence", "canonical"): 20,
        ("sentence", "location"): 140,
        ("sentence", "manner"): 20,
        ("sentence", "location+manner"): 140,
        ("complex_event", "canonical"): 80,
        ("complex_event", "manner"): 160,
        ("basic_event", "canonical"): 32,
        ("basic_event", "location"): 160,
    }


def released_form(text):
    atoms = re.sub(
        r"\((?!and |or )(\w+) ([\w ]+)\)", lambda m: f"|{m[1]}({m[2].replace(' ', ',')})|", text
    )
    return from_smtlib(atoms)


@pytest.mark.parametrize("split", [1, 2])
def test_forms_and_competitors_are_the_releases(paper, shared, split):
    files = (shared / f"release/data/{phase}_set{split}.csv" for phase in ("train", "test"))
    released = pd.concat(map(pd.read_csv, files)).dropna(subset="competing_events")
    rivals = paper.competitors.groupby("sentence")["competitor"].agg(set)
    assert sorted(released["sentence"]) == sorted(rivals.index)
    for row in released.itertuples():
        theirs = evaluate(released_form(row.described_events), paper.columns)
        assert (truth(paper, row.sentence) == theirs).all(), row.sentence
        assert rivals[row.sentence] == set(map(released_form, row.competing_events.split("|")))


def test_nltks_parser_accepts_what_is_generated():
    language, _ = load_language(read_world_files("market"))
    text = (ROOT / "data/worlds/market/grammar.fcfg").read_text()
    parser = nltk.FeatureChartParser(nltk.grammar.FeatureGrammar.fromstring(text))
    for sentence in np.random.default_rng(0).choice(list(language.readings), 25):
        label = next(parser.parse(sentence.split())).label()
        for role, value in language.readings[sentence][0].event.roles:
            assert label[role.upper()] == value


def test_lambda_terms_compose(paper):
    language, _ = load_language(read_world_files("frank2009_logic"))
    c, persons = paper.columns, ("charlie", "heidi", "sophia")
    expected = {
        "heidi does not win": ~c["win(heidi)"],
        "nobody loses": ~np.any([c[f"lose({p})"] for p in persons], axis=0),
        "everyone is inside": np.all(
            [c[f"location({p},bathroom)"] | c[f"location({p},bedroom)"] for p in persons], axis=0
        ),
        "charlie and heidi play chess": c["play_game(charlie,chess)"] & c["play_game(heidi,chess)"],
        "sophia wins or heidi plays with doll": c["win(sophia)"] | c["play_toy(heidi,doll)"],
    }
    for sentence, column in expected.items():
        assert (evaluate(language.interpret(sentence)[1].formula, c) == column).all(), sentence
    assert all(language.readings[s] == own for s, own in paper.language.readings.items())


def test_recursion_needs_a_bound_and_ambiguity_is_reported(folder):
    rules = (
        "% start S\nS[SEM=?a] -> C[SEM=?a]\nC[SEM=<-?a>] -> 'not' C[SEM=?a]\n"
        "C[SEM=<?a & ?b>] -> C[SEM=?a] 'and' C[SEM=?b]\nC[SEM=<does(ann,singing)>] -> 'song'\n"
    )
    world = write_world(folder, grammar=("% start S\n", rules))
    with pytest.raises(SituspaceError, match=r"grammar.fcfg:\d+: the grammar is recursive"):
        open_world(world).check()
    folder.edit("own/world.yaml", "sorts:", "max_words: 4\nsorts:")
    opened = open_world(world)
    assert {s for s in opened.sentences if "song" in s} == {
        *("song", "not song", "not not song", "not not not song"),
        *("song and song", "not song and song", "song and not song"),
    }
    assert list(opened.check().ambiguous) == ["not song and song"]


@pytest.mark.long
def test_leakage_against_z3_and_the_pool(paper):
    audit = audit_leakage(paper.sentences, paper.world, [1]).set_index("sentence")
    seen = paper.sentences.query("consistent and held_out_1.isna()")["formula"].value_counts()
    forms = [from_smtlib(text) for text in seen.index]
    truths = np.packbits([evaluate(form, paper.columns) for form in forms], axis=1)
    sample = audit.groupby("group").sample(12, random_state=0)
    for sentence, row in sample.iterrows():
        own = np.packbits(truth(paper, sentence))
        stronger, same = ~(truths & ~own).any(axis=1), (truths == own).all(axis=1)
        assert row["entailing"] == seen[stronger].sum()
        assert row["status"] == (
            "equivalent" if same.any() else "entailed" if stronger.any() else "novel"
        )
    for sentence, row in sample[::8].iterrows():
        form = paper.language.interpret(sentence)[1].formula
        assert (
            row["entailing"] == seen[[paper.solver.entails(other, form) for other in forms]].sum()
        )
    assert 400 < audit.loc["heidi plays with ball", "entailing"] < 600


def test_a_meaning_is_novel_only_if_its_vector_is_too():
    corpus = pd.DataFrame({"sentence": [*"abc"], "formula": ["|a|", "|b|", "|c|"]})
    corpus = corpus.assign(consistent=True, held_out_1=[None, "g", "g"])
    leakage = pd.DataFrame({"sentence": [*"bc"], "split": 1, "group": "g", "status": "novel"})
    spaces = [Space(pd.DataFrame({"a": [1, 0], "b": b, "c": [0, 1]})) for b in ([1, 0], [0, 1])]
    found = audit_novelty(leakage, corpus, spaces, [(0, 1), (1, 1)])
    assert found["status"].tolist() == ["same_vector", "novel", "novel", "novel"]
    assert found.groupby("space")["target"].nunique().tolist() == [2, 1]


@pytest.mark.parametrize(
    ("meaning", "message"),
    [
        ("EVENT=npa", "unknown event type 'npa'; did you mean 'nap'"),
        ("SEM=<slep(ann)>", "unknown predicate 'slep'; did you mean 'sleep'"),
        ("SEM=<sleep(anne)>", "unknown entity 'anne'; did you mean 'ann'"),
    ],
)
def test_an_unknown_name_is_blamed_on_the_rule_that_brings_it_in(folder, meaning, message):
    feature = meaning.partition("=")[0]
    rules = f"% start S\nS[{feature}=?m] -> 'she' V[{feature}=?m]\nV[{meaning}] -> 'sleeps'\n"
    shutil.copytree(CASES / "worlds/accented-name", folder / "own")
    folder.write("own/grammar.fcfg", rules)
    folder.write("own/tests.yaml", "groups: {}")
    with pytest.raises(SituspaceError, match=f'grammar.fcfg:3: in "she sleeps": {message}'):
        open_world(folder / "own").check()

"""The world `structure` is held to a parser and a model checker that were written from English."""

from itertools import chain, product

import nltk
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from helpers import ROOT
from situspace import open_study
from situspace.world.formulas import evaluate, from_smtlib
from test_results import ENCODERS, RESULTS, archived, contrast, documented

pytestmark = [pytest.mark.long, pytest.mark.xdist_group("structure")]
NOUNS = {"girl": ["ann", "bea"], "boy": ["carl", "dan"]}
PAIRS = [*product(*NOUNS.values()), *product(*reversed(NOUNS.values()))]
CHOICES = [f"{verb}({child})" for verb in ("sing", "smile") for child in chain(*NOUNS.values())]
CHOICES += [f"watch({x},{y})" for x, y in PAIRS]
TRUE = {atom: np.arange(2**16) >> place & 1 == 1 for place, atom in enumerate(CHOICES)}
TRUE |= {f"ignore({x},{y})": ~TRUE[f"watch({x},{y})"] for x, y in PAIRS}
# It has none of the world's restrictions, so it finds every attachment of "and" and "not".
ENGLISH = nltk.BottomUpLeftCornerChartParser(
    nltk.CFG.fromstring("""
    S -> NP VP
    NP -> 'ann' | 'bea' | 'carl' | 'dan' | Det N | Det N Relative
    Relative -> 'that' VP | 'that' NP Verb | 'that' NP 'does' 'not' Verb
    VP -> 'sings' | 'sing' | 'smiles' | 'smile' | Verb NP | 'does' 'not' VP | VP 'and' VP
    Verb -> 'watches' | 'watch' | 'ignores' | 'ignore'
    Det -> 'every' | 'some' | 'no'
    N -> 'girl' | 'boy'
    """)
)


def fact(verb, *children):
    return TRUE[f"{verb.removesuffix('s').replace('watche', 'watch')}({','.join(children)})"]


def said_of(phrase, predicate):
    """The situations in which the predicate holds of the noun phrase."""
    if len(phrase) == 1:
        return predicate(phrase[0])
    determiner, noun, *relative = phrase
    meant = np.array([holds(relative[0], x) if relative else [True] for x in NOUNS[noun[0]]])
    so = np.array([predicate(x) for x in NOUNS[noun[0]]])
    some = (meant & so).any(0)
    return {"some": some, "no": ~some, "every": (~meant | so).all(0)}[determiner[0]]


def holds(phrase, child):
    match list(phrase):
        case [verb]:
            return fact(verb, child)
        case ["that", predicate]:
            return holds(predicate, child)
        case ["that", subject, *negated, verb]:
            return said_of(subject, lambda other: fact(verb[0], other, child) ^ bool(negated))
        case ["does", "not", predicate]:
            return ~holds(predicate, child)
        case [first, "and", second]:
            return holds(first, child) & holds(second, child)
        case [verb, patient]:
            return said_of(patient, lambda other: fact(verb[0], child, other))


def depth(tree):
    inner = [depth(part) for part in tree if isinstance(part, nltk.Tree)]
    return max(inner, default=0) + (tree.label() == "Relative")


@pytest.fixture(scope="module")
def sentences():
    table = open_study(world="structure").sentences()
    truths = {f: np.packbits(evaluate(from_smtlib(f), TRUE)) for f in table["formula"].unique()}
    return table.assign(
        meaning=[truths[formula].tobytes() for formula in table["formula"]],
        rate=[np.bitwise_count(truths[formula]).sum() / 2**16 for formula in table["formula"]],
        new=lambda rows: ~rows["meaning"].isin(rows["meaning"][rows["held_out_1"].isna()]),
    )


def test_a_sentence_has_one_tree_whose_truth_conditions_and_depth_are_ours(sentences):
    for row in sentences[::7].itertuples():
        (tree,) = ENGLISH.parse(row.sentence.split())
        truth = said_of(tree[0], lambda child, tree=tree: holds(tree[1], child))
        assert np.packbits(truth).tobytes() == row.meaning, row.sentence
        assert (depth(tree) > 1) == (row.held_out_1 == "depth"), row.sentence


def test_each_test_has_200_sentences_and_50_meanings_that_training_lacks(sentences):
    assert [*sentences.filter(like="held_out")] == ["held_out_1"]
    for name in ("depth", "combination", "role", "control"):
        scored = sentences[(sentences["group"] == name) & (sentences["held_out_1"] == name)]
        assert len(scored) >= 200 and scored["meaning"][scored["new"]].nunique() >= 50
        assert scored["rate"].between(0.1, 0.9).mean() > 0.9
    assert sentences["rate"].between(0.01, 0.99).all()


def test_a_held_out_structure_is_scored_in_its_own_test_alone_and_never_trained_on(sentences):
    text, trained = sentences["sentence"], sentences["held_out_1"].isna()
    has = pd.DataFrame(
        {
            "depth": text.str.contains(
                r"that (?:\w+ and )?(?:watches|ignores) \w+ (?:girl|boy) that"
            ),
            "combination": text.str.contains("every") & text.str.contains("not"),
            "role": text.str.contains(r"(?:watch|ignore)e?s? ann"),
        }
    )
    assert not has[trained].any(axis=None)
    for name, rows in has.groupby(sentences["group"]):
        assert (rows == (rows.columns == name)).all(axis=None)
    # Nothing else is new: no word, no length, and no number of relative clauses or quantifiers.
    assert set(text.str.split().explode()) == set(text[trained].str.split().explode())
    for words in (r"\w+", "that", "girl|boy"):
        assert text.str.count(words).max() == text[trained].str.count(words).max()


def test_in_each_test_most_bags_of_words_have_several_meanings(sentences):
    bags = sentences["sentence"].map(lambda sentence: " ".join(sorted(sentence.split())))
    several = sentences.groupby(bags)["meaning"].transform("nunique") > 1
    assert several.groupby(sentences["group"]).mean().min() > 0.5


STRUCTURES = {"depth": 2, "combination": 3, "role": 4}  # with their columns of contrasts


@pytest.fixture(scope="module")
def structure(sentences):
    """The held-out scores, and whether training lacks each meaning by a table of all situations."""
    table = sentences[sentences["group"] == sentences["held_out_1"]]
    scores = archived("structure").merge(table[["sentence", "group", "new"]])
    return scores.astype({"world_mcc": float})


def world_means(scores):
    return scores.groupby(["group", "architecture", "seed"])["world_mcc"].mean()


def test_the_claims_about_new_structures(structure):
    means, three = world_means(structure), ["srn", "gru", "rope"]
    assert means.notna().sum() == 4 * 4 * 10
    assert sum(path.stat().st_size for path in ROOT.glob("reports/structure/archive/*")) < 6e6
    for name, label in ENCODERS.items():
        cells = (f"{means[group][name].mean():.2f}" for group in ["control", *STRUCTURES])
        assert f"| {label} reader | {' | '.join(cells)} |" in RESULTS
    for name in three:
        low, high = stats.ttest_1samp(means["control"][name], 0).confidence_interval()
        assert f"{(low + high) / 2:.3f} [{low:.3f}, {high:.3f}]" in RESULTS
    assert contrast(means["control"], "architecture", three, ["bag"], 3) in RESULTS
    new = world_means(structure[structure["new"] & structure["architecture"].isin(three)])
    pools = {"the SRN": means[:, "srn"], "the GRU": means[:, "gru"], "RoPE": means[:, "rope"]}
    for group, column in STRUCTURES.items():
        for label, pool in (pools | {"all three on new meanings": new}).items():
            loss = contrast(pool, "group", ["control"], [group], 3)
            assert documented(f"Control − test, for {label}", column) == loss
        for name in three:
            lead = contrast(means[group], "architecture", [name], ["bag"], 3)
            assert documented(f"{ENCODERS[name]} − bag of words", column) == lead


def test_the_observations_about_new_structures(structure):
    text, keys = " ".join(RESULTS.split()), ["architecture", "group"]
    new = structure[structure["new"]].groupby("group")["sentence"].nunique()
    said = "{control} sentences of the control, {depth} of Depth, {combination} of Combination"
    assert f"{said} and all {{role}} of Role".format_map(new) in text
    longest = structure[structure["sentence"].str.split().str.len() == 11]
    mcc = longest.groupby(keys)["world_mcc"].mean().map("{:.2f}".format)
    assert "GRU scores {control} on the control and {depth} on Depth".format_map(mcc["gru"]) in text
    assert "RoPE scores {control} and {depth}".format_map(mcc["rope"]) in text
    right = structure.groupby(keys)["world_all_right"].mean().unstack()
    said = "GRU gets {gru:.0%} of the control's sentences right in every situation, and RoPE gets "
    assert (said + "{rope:.0%}").format_map(right["control"]) in text
    assert right[["depth", "role"]].max(axis=None) < 0.01

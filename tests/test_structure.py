"""The world `structure` is held to a parser and a model checker that were written from English."""

from itertools import chain, product

import nltk
import numpy as np
import pandas as pd
import pytest

from situspace import open_study
from situspace.world.formulas import evaluate, from_smtlib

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
    )


def test_a_sentence_has_one_tree_whose_truth_conditions_and_depth_are_ours(sentences):
    for row in sentences[::7].itertuples():
        (tree,) = ENGLISH.parse(row.sentence.split())
        truth = said_of(tree[0], lambda child, tree=tree: holds(tree[1], child))
        assert np.packbits(truth).tobytes() == row.meaning, row.sentence
        assert (depth(tree) > 1) == (row.held_out_1 == "depth"), row.sentence


def test_each_test_has_200_sentences_and_50_meanings_that_training_lacks(sentences):
    assert [*sentences.filter(like="held_out")] == ["held_out_1"]
    trained = set(sentences["meaning"][sentences["held_out_1"].isna()])
    for name in ("depth", "combination", "role", "control"):
        scored = sentences[(sentences["group"] == name) & (sentences["held_out_1"] == name)]
        assert len(scored) >= 200 and len(set(scored["meaning"]) - trained) >= 50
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

"""A grammar gives the sentences that NLTK's chart parser accepts, with the same features."""

import re
from itertools import product

import nltk
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from nltk.sem.logic import Expression, Variable

from situspace import SituspaceError
from situspace.language.generation import generate, nesting_depths
from situspace.language.grammar import read_feature_grammar
from situspace.language.grammar_lint import grammar_notes

NAMES, WORDS, LONGEST = "SAB", "ab", 3
PLAIN = ["sg", "pl", "?x", "?x", "?y", "?y"]
RARE = ["1", "True", "None", "'sg'", "[H=?x]", "[H=sg]", "[I=?y]", "[H=?x, I=?x]", "[]", "(sg, pl)"]
CLOSED = ["<ann>", r"<\x.run(x)>", r"<\y.run(y)>", r"<\P.all x.P(x)>", r"<\x y.see(x,y)>"]
OPEN = ["?s", "?t", "<?s & ?t>", "<-?s>", r"<\x.?s(x)>", "<?s(ann)>", "<?t(?s)>"]


def read(text):
    return read_feature_grammar([("g.fcfg", text)])


@st.composite
def categories(draw, name, values, terms):
    features = [f"{f}={draw(st.sampled_from(values))}" for f in "FG" if draw(st.integers(0, 2))]
    if len(values) > len(PLAIN) and not draw(st.integers(0, 7)):
        features = draw(st.sampled_from([["F=(1)[]", "G->(1)"], ["+F"], ["F=(1)[H=pl]", "G->(1)"]]))
    if terms and draw(st.integers(0, 4)):
        features = [*features, f"SEM={draw(st.sampled_from(terms))}"]
    slash = draw(st.sampled_from([""] * 12 + ["/A", "/?z", "/B[F=?x]"]))
    return f"{name}[{', '.join(features)}]{slash}"


@st.composite
def grammars(draw):
    values = draw(st.sampled_from([PLAIN, PLAIN + RARE]))
    semantic, lines = draw(st.booleans()), []
    for level, name in enumerate(NAMES):
        for number in range(draw(st.integers(2, 4))):
            # Only a rule with a word of its own may recurse, or the parser might never stop.
            symbols = draw(st.lists(st.sampled_from(NAMES[1:] * 2 + "S" + WORDS), max_size=3))
            symbols = symbols if level or number else ["A", "B"]
            if set(symbols).isdisjoint(WORDS):
                symbols = [s for s in symbols if s in NAMES[level + 1 :]]
            if level and number < 2:
                symbols = [draw(st.sampled_from(WORDS))]
            terms = iter(["?s", "?t", "?s"])
            right = [
                repr(s) if s in WORDS else draw(categories(s, values, semantic and [next(terms)]))
                for s in symbols
            ]
            own = CLOSED if set(symbols) <= set(WORDS) else OPEN
            lines.append(f"{draw(categories(name, values, semantic and own))} -> {' '.join(right)}")
    # As the start, a rule with an unreduced λ-term would match no finished meaning.
    starts = ["% start S"] * 4 + ["% start S[F=sg]"] + [""] * (not semantic)
    return "\n".join([draw(st.sampled_from(starts)), *lines])


def spelling(label):
    """Alike for labels that differ only in their variables' names, or in features left open."""
    structure = nltk.FeatDict(label.copy())
    for name, value in list(structure.items()):
        alone = isinstance(value, Variable) and len(re.findall(rf"\{value}\b", repr(label))) == 1
        if value is False if name == nltk.featstruct.SLASH else alone:
            del structure[name]
        elif isinstance(value, Expression):
            structure[name] = value.simplify()
        elif isinstance(value, bool):  # 1 and True unify, and either may be kept
            structure[name] = int(value)
    variables = {}
    pattern = r"\?\w+|\b[xyz]\d*\b"
    return re.sub(
        pattern, lambda m: f"?{variables.setdefault(m[0], len(variables))}", repr(structure)
    )


@given(grammars())
@example("S -> A[F=sg] B[F=?x, G=?x]\nA[F=?x] -> B[F=?x] | 'a'\nB[F=?x] -> A[F=?x] | 'b'")
@example(
    "% start S\nS[G=?y] -> A[F=sg, G=?y] B[F=?y]\nA[F=?x, G=?x] -> 'a'\nB[F=pl] -> 'a'\nB -> 'b'"
)
@example("% start S\nS[F=?x] -> A[F=?x] B[F=?x]\nA[F=[H=sg]] -> 'a'\nB[F=[I=pl]] -> 'b'")
@example("% start S\nS[F=(?x+?y)] -> A[F=?x] A[F=?y]\nA[F=(sg)] -> 'a'\nA[F=(pl, pl)] -> 'b'")
@example("% start S\nS[F={?x+?y}] -> A[F=?x] A[F=?y]\nA[F={sg}] -> 'a'\nA[F={pl, sg}] -> 'b'")
@example("% start S\nS[F=?x] -> A[F=[sg, ?x]]\nA[F=[sg, pl]] -> 'a'\nA[F=[pl, pl]] -> 'b'")
def test_sentences_and_meanings_are_those_of_nltks_parser(text):
    # Without that line, NLTK would take the first rule's features for the start too.
    theirs = nltk.grammar.FeatureGrammar.fromstring(
        text if "% start" in text else f"% start S\n{text}"
    )
    parser, words = nltk.FeatureChartParser(theirs), [w for w in WORDS if f"'{w}'" in text]
    expected = {}
    for length in range(1, LONGEST + 1):
        for sentence in product(words, repeat=length):
            if labels := {spelling(tree.label()) for tree in parser.parse(list(sentence))}:
                expected[" ".join(sentence)] = labels
    ours = {
        sentence: {spelling(label.structure) for label, _ in readings}
        for sentence, readings in generate(read(text), LONGEST).items()
    }
    assert ours == expected


def depth_in(tree, name):
    inner = [depth_in(part, name) for part in tree if isinstance(part, nltk.Tree)]
    return max(inner, default=0) + (tree.label()[nltk.featstruct.TYPE] == name)


@given(grammars(), st.sampled_from(NAMES))
@example("% start S\nS -> A | A A\nA -> 'a' | 'b' A | A 'b' A", "A")  # ambiguous, and side by side
def test_a_depth_is_the_greatest_in_nltks_trees(text, name):
    text = text if "% start" in text else f"% start S\n{text}"
    parser = nltk.FeatureChartParser(nltk.grammar.FeatureGrammar.fromstring(text))
    assert nesting_depths(read(text), LONGEST, name) == {
        sentence: max(depth_in(tree, name) for tree in parser.parse(sentence.split()))
        for sentence in generate(read(text), LONGEST)
    }


def test_a_depth_that_has_no_limit_is_refused_with_its_line():
    grammar = read("S -> A | 'b' S\nA -> 'a' | A")
    assert nesting_depths(grammar, 2, "S") == {"a": 1, "b a": 2}
    with pytest.raises(SituspaceError, match=r"g\.fcfg:2: this rule nests A ever deeper"):
        nesting_depths(grammar, 2, "A")


@pytest.mark.parametrize("word", ["jiří", "don’t", "l'eau", '"', "#", "a|b", "→", "[", "猫", "कि"])
def test_a_word_is_kept_as_written(word):
    quoted = f'"{word}"' if "'" in word else f"'{word}'"
    assert list(generate(read(f"S -> {quoted} ‘x’  # it's a comment"), None)) == [f"{word} x"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("S -> 'new york'", "a word must be one token"),
        ("?x -> 'a'", "can name a category only after a slash"),
        ("% include other.fcfg", "the only directive"),
        ("S[F='\\x'] -> 'a'", "valid escape sequence"),
        ("S[SEM=<run(ann) ⊕ rain>] -> 'a'", "unknown sign ⊕"),
        ("S[F=[G=?x]] -> S[F=?x]", "builds new meanings without new words"),
        (r"S[SEM=<(\P.P(P))(\P.P(P))>] -> 'b'", "never finishes reducing"),
    ],
)
def test_what_is_not_supported_is_refused_with_its_line(line, message):
    with pytest.raises(SituspaceError, match=f"(?s)g.fcfg:2: .*{message}"):
        generate(read(f"S -> 'a'\n{line}"), 2)


def test_a_first_rule_that_narrows_the_start_for_nltk_is_noted():
    rules = "S[EVENT=nap] -> 'a'\nS[EVENT=song] -> 'b'"
    assert list(generate(read(rules), None)) == ["a", "b"]
    assert "g.fcfg:1: without `% start S`" in grammar_notes(read(rules))[0]
    assert grammar_notes(read(f"% start S\n{rules}")) == []


TEXT = r"""% start S
S[SEM=<?v(?n)>, +FIN] -> Name[SEM=?n, AGR=[NUM=sg, PER=3]] VP[SEM=?v]/?gap
VP[SEM=<\x.(-run(x) & exists y.see(x,y))>]/Name -> 'rests' | "doesn't" 'run'
Name[A=(1)[], B->(1), C={b, a}, D=(a, None)] -> 'jiří' |
"""


def test_the_text_that_stored_models_depend_on():
    term = "(lambda x (and (not (apply run x)) (exists y (apply (apply see x) y))))"
    verb = f'[*slash=[*type="Name"],*type="VP",SEM=<{term}>]'
    name = '[*type="Name",A=[],B=@1,C=set("a","b"),D=tuple("a",null)]'
    assert read(TEXT).text.split("\n") == [
        '% start [*type="S"]',
        '[*type="S",FIN=true,SEM=<(apply ?v ?n)>] -> [*type="Name",AGR=[NUM="sg",PER=3],SEM=?n] '
        '[*slash=[*type=?gap],*type="VP",SEM=?v]',
        f'{verb} -> "rests"',
        f'{verb} -> "doesn\'t" "run"',
        f'{name} -> "jiří"',
        f"{name} ->",
    ]


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("% start S\n", "# A grammar.\n\n %start  S  # here\n", True),
        ("NUM=sg, PER=3", "PER = 3,NUM='sg'", True),
        ("'rests' |", '"rests" \\\n  |', True),
        (r"\x.(-run(x) & exists y.see(x,y))", "λx.((¬run(x)) ∧ ∃y see(x, y))", True),
        ("% start S", "% start VP", False),
        ("% start S", "% start S[+FIN]", False),
        ("PER=3", "PER='3'", False),
        ("B->(1)", "B=[]", False),
        ("see(x,y)", "see(y,x)", False),
    ],
)
def test_the_text_changes_with_the_rules_alone(old, new, same):
    assert (read(TEXT.replace(old, new)).text == read(TEXT).text) == same

"""A formula means what NLTK's model checker says, in either notation, or its writer is asked."""

import re
from itertools import product

import nltk
import numpy as np
import pytest
import z3
from hypothesis import example, given
from hypothesis import strategies as st

from helpers import world_of, write_world
from situspace import SituspaceError, open_world
from situspace.world.block_mcmc import block_chain
from situspace.world.formulas import conjunction, evaluate, split_atom
from situspace.world.notation import parse_formula
from situspace.world.pool import enumerate_pool
from situspace.world.solver import Solver

WORLD = """\
sorts: {person: [ann, bob], pet: [rex]}
sets: {creature: [person, pet]}
predicates: {eat: creature, see: [creature, creature], sing: person, rain: []}
facts: {owns: [[ann, rex]]}
"""
FIXED = {
    "person": {"ann", "bob"},
    "pet": {"rex"},
    "creature": {"ann", "bob", "rex"},
    "owns": {("ann", "rex")},
}
SIGNS = {
    "<->": "↔",
    "->": "→",
    "!=": "≠",
    "-": "¬",
    "&": "∧",
    "|": "∨",
    "all ": "∀",
    "exists ": "∃",
}
ATOMS = world_of(WORLD).atoms
SITUATIONS = np.random.default_rng(0).random((40, len(ATOMS))) < np.linspace(0, 1, 40)[:, None]


def constrained(formula):
    return world_of(f"{WORLD}hard:\n  rule: '{formula}'")


def as_nltk_reads(formula):
    """Return the formula with the brackets that its refusal offers for NLTK's reading, if any."""
    try:
        parse_formula(formula)
    except SituspaceError as error:
        _, other, nltks = re.findall("`(.*?)`", str(error))
        assert parse_formula(other) != parse_formula(nltks) == parse_formula(formula, as_nltk=True)
        return nltks
    return formula


def model(situation):
    relations = {"eat": set(), "see": set(), "sing": set()}
    for atom in np.array(ATOMS[:-1])[situation[:-1]]:
        predicate, arguments = split_atom(str(atom))
        relations[predicate].add(arguments)
    names = {name: name for name in FIXED["creature"]} | {"rain": bool(situation[-1])}
    return nltk.Model(FIXED["creature"], nltk.Valuation((names | FIXED | relations).items()))


MODELS = [model(situation) for situation in SITUATIONS]


@st.composite
def formulas(draw, narrow, bound=(), depth=3):
    """With `narrow`, some places take only persons, and each quantifier names its range."""
    kind = draw(
        st.sampled_from(["atom", "not", "chain", "chain", "all", "exists"][: 1 + 5 * depth])
    )
    if kind == "atom":
        a, b = (draw(st.sampled_from([*bound * 3, "ann", "bob"])) for _ in range(2))
        atoms = [f"eat({a})", f"see({a},{b})", f"owns({a},{b})", f"({a} = {b})", f"({a} != rex)"]
        return draw(st.sampled_from([*[f"sing({a})"] * 4 * narrow, *atoms, f"pet({a})", "rain"]))
    if kind == "not":
        return f"-{draw(formulas(narrow, bound, depth - 1))}"
    if kind == "chain":  # without inner brackets, so that precedence and grouping count
        text = draw(formulas(narrow, bound, depth - 1))
        for sign in draw(
            st.lists(st.sampled_from(["&", "|", "->", "<->"]), min_size=1, max_size=3)
        ):
            text += f" {sign} {draw(formulas(narrow, bound, depth - 1))}"
        return f"({text})"
    variable = draw(st.sampled_from("xy"))
    scope = draw(formulas(narrow, (*bound, variable), depth - 1))
    if narrow:
        guard = draw(st.sampled_from(["creature", "person"]))
        scope = f"{guard}({variable}) {'->' if kind == 'all' else '&'} {scope}"
    return f"{kind} {variable}.({scope})"


def agrees(world, text):
    ours = evaluate(conjunction(world.clauses), world.columns(SITUATIONS))
    expression = nltk.sem.Expression.fromstring(text)
    return ours.tolist() == [m.satisfy(expression, nltk.Assignment(m.domain)) for m in MODELS]


@given(formulas(narrow=False))
@example(" <-> ".join([*ATOMS[:9], "pet(rex)", "pet(ann)", "rain"]))
@example(" <-> ".join([*ATOMS[:12], *ATOMS[:8]]))
@example(" | ".join(f"{a} & {b}" for a, b in product(ATOMS[:5], ATOMS[5:10])))
@example("all x.exists y.see(x,y) & rain -> -exists x.eat(x) <-> rain")
def test_grounding_agrees_with_nltks_model_checker(text):
    assert agrees(constrained(as_nltk_reads(text)), text)
    textbook = text
    for own, sign in SIGNS.items():
        textbook = textbook.replace(own, sign)
    assert parse_formula(textbook, as_nltk=True) == parse_formula(text, as_nltk=True)


@given(formulas(narrow=True))
@example("all x.(creature(x) -> sing(x))")
@example("exists x.(creature(x) & -sing(x))")
def test_sorts_never_change_a_meaning_in_silence(text):
    world = constrained(as_nltk_reads(text))
    assert agrees(world, text) or any("leaves out rex" in note for note in world.notes)


@pytest.mark.parametrize(
    ("textbook", "own"),
    [
        ("∀x (eat(x) → ∃y see(x, y))", "all x.(eat(x) -> exists y.see(x,y))"),
        ("(∀x)(∃y)(see(x,y) ⇒ rain)", "all x.exists y.(see(x,y) -> rain)"),
        ("∀x,y: ¬see(x,y)", "all x y.-see(x,y)"),
        ("exactly(1, λx.eat(x))", r"exactly(1, \x.eat(x))"),
    ],
)
def test_a_textbooks_quantifiers(textbook, own):
    assert parse_formula(textbook) == nltk.sem.Expression.fromstring(own)


@pytest.mark.parametrize(
    ("formula", "note"),
    [
        ("eat(x) -> sing(x)", "'x' leaves out rex, which sing(person) does not take"),
        ("all x.(rain)", "'x' is not used"),
        ("pet(rex) | rain", "has no effect"),
        ("sing(x) -> eat(x)", None),
        ("exists x.(eat(x) & sing(x)) -> rain", None),
        ("(exists x.eat(x)) -> rain", None),
        ("rain -> (eat(ann) -> eat(bob))", None),
        ("rain -> exists x.eat(x) & -exists x.sing(x) | rain", None),
        ("all x.exists y.(see(x,y)) -> rain", None),
    ],
)
def test_a_doubtful_formula_is_noted(formula, note):
    notes = constrained(formula).notes
    assert [n.startswith("world.yaml:6: hard.rule: ") and note in n for n in notes] == (
        [True] if note else []
    )


@pytest.mark.parametrize(
    ("formula", "other", "nltks"),
    [
        ("aa -> bb -> cc -> dd", "aa -> (bb -> (cc -> dd))", "((aa -> bb) -> cc) -> dd"),
        ("aa ↔ bb ↔ cc", "(aa <-> bb) & (bb <-> cc)", "(aa <-> bb) <-> cc"),
        ("aa -> bb <-> cc", "aa -> (bb <-> cc)", "(aa -> bb) <-> cc"),
        ("aa iff bb implies cc", "(aa iff bb) implies cc", "aa iff (bb implies cc)"),
        ("∃x eat(x) → aa", "exists x.(eat(x) -> aa)", "(exists x.eat(x)) -> aa"),
        ("all x -eat(x) & aa -> bb", "all x (-eat(x) & aa -> bb)", "(all x -eat(x)) & aa -> bb"),
    ],
)
def test_a_formula_with_two_readings_is_refused_with_both(formula, other, nltks):
    with pytest.raises(SituspaceError) as error:
        parse_formula(formula)
    assert re.findall("`(.*?)`", str(error.value)) == [formula, other, nltks]
    assert as_nltk_reads(formula) == nltks


def test_two_readings_are_refused_wherever_a_formula_stands(folder):
    chain = "does(ann,reading) -> does(bob,reading) -> does(cleo,reading)"
    for number, (file, old, new) in enumerate(
        [
            ("world", "soft:", f"soft:\n  {chain}: 2"),
            ("world", "soft:", f"probabilities: P({chain}) = 0.5\nsoft:"),
            ("grammar", "% start S", f"% start S\nS[SEM=<{chain}>] -> 'so'"),
            ("tests", "change_atom:", f"atoms: {chain}\n    change_atom:"),
        ]
    ):
        with pytest.raises(SituspaceError, match=rf"{file}.\w+:\d+: .*read in two ways"):
            open_world(write_world(folder, f"own{number}", **{file: (old, new)}))
    with pytest.raises(SituspaceError, match="read in two ways"):
        open_world("template").world_probability(chain)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("∀x eat(x) → sing(x)", "outside its quantifier"),
        ("∃!x eat(x)", "write exactly"),
        ("∀x∈person sing(x)", "unknown sign ∈"),
        ("rain && rain", "write & for &&"),
        ("at_most(1)", "takes a number and a λ-term"),
        ("eat(eat(ann))", "unknown entity"),
        ("eat(ann) = rain", "unknown entity"),
    ],
)
def test_a_formula_that_cannot_be_read_is_refused(formula, message):
    with pytest.raises(SituspaceError, match=f"world.yaml:6: hard.rule: .*{message}"):
        constrained(formula)


def test_a_long_chain_of_equivalences_is_a_parity_everywhere():
    lamps = [f"lamp{n}" for n in range(8)]
    world = world_of(
        f"sorts: {{lamp: [{', '.join(lamps)}]}}\npredicates: {{on: lamp}}\n"
        f"hard:\n  even: {as_nltk_reads(' <-> '.join(f'on({lamp})' for lamp in lamps))}"
    )
    even = {row for row in product([False, True], repeat=8) if sum(row) % 2 == 0}
    assert set(map(tuple, enumerate_pool(world, 1000))) == even
    draws = block_chain(world, [np.random.default_rng(0)], range(3000))[0]
    assert set(map(tuple, draws)) == even
    assert Solver(world).entails(conjunction(world.atoms[1:]), world.atoms[0])
    solver = z3.Solver()
    solver.from_string(world.to_smtlib())
    assert solver.check(*map(z3.Bool, world.atoms)) == z3.sat
    assert solver.check(z3.Not(z3.Bool(world.atoms[0])), *map(z3.Bool, world.atoms[1:])) == z3.unsat


@pytest.mark.parametrize("name", ["distinct", "xor", "ite", "let", "select", "pi", "Bool", "as"])
def test_z3_reads_an_atom_of_any_name(name):
    world = world_of(f"sorts: {{lamp: [aa]}}\npredicates: {{{name}: []}}\nhard: {{off: -{name}}}")
    (clause,) = z3.parse_smt2_string(world.to_smtlib())
    assert z3.is_not(clause)
    assert clause.arg(0).decl().kind() == z3.Z3_OP_UNINTERPRETED

"""A newcomer's slips are named where they were made."""

import pytest

from helpers import write_world
from situspace import SituspaceError, open_study, open_world
from situspace.language.grammar import read_feature_grammar
from situspace.language.grammar_lint import grammar_notes


def test_an_atom_that_is_also_a_word(folder):
    world = write_world(folder, world=("predicates:", "predicates:\n  sings: []"))
    assert open_world(world).entails("sings", "-sings").compatible is False


def test_a_misspelt_feature():
    rules = "S -> Name[G=?g] Pro[G=?g]\nName[G=f] -> 'ann'\nPro[G=f] -> 'she'\nPro[GEN=m] -> 'he'"
    (note,) = grammar_notes(read_feature_grammar([("g", rules)]))
    assert note.startswith("g:4: no rule asks Pro for 'GEN'")


def test_groups_that_overlap(folder):
    world = write_world(folder, tests=("{agent: cleo, action: resting}", "{words: reads}"))
    (note,) = open_world(world).check().notes
    assert "split 2" in note and "scored for synonym are held out by pairing" in note


def test_an_unknown_predicate_is_blamed_on_the_rule_that_has_it(folder):
    world = write_world(folder, base="dss2019", grammar=("x.pay(x)", "x.pays(x)"))
    with pytest.raises(SituspaceError, match=r"^\S+grammar\.fcfg:13: .*predicate 'pays'"):
        open_world(world).check()


@pytest.mark.parametrize(
    ("formula", "hint"),
    [("∀x[does(x,reading)]", r"\( \) for \["), ("∃!x does(x,reading)", "exactly")],
)
def test_signs_of_other_textbooks(formula, hint):
    with pytest.raises(SituspaceError, match=hint):
        open_world("template").entails(formula, formula)


def test_a_key_outside_its_section():
    with pytest.raises(SituspaceError, match="belongs under `space` or `training`"):
        open_study(epochs=10)

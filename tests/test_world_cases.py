"""Small worlds as people write them, each with its right result."""

import shutil

import numpy as np
import pandas as pd
import pytest
import z3

from helpers import ROOT
from situspace import SituspaceError, open_world
from situspace.cli import main
from situspace.experiment.objectives import OBJECTIVES
from situspace.language.load import load_language
from situspace.language.tables import checked_corpus
from situspace.language.unification import Symbol
from situspace.space.vectors import Space
from situspace.study.config import load_study
from situspace.study.definition import StudyDefinition
from situspace.world.files import read_world_files
from situspace.world.formulas import atoms_in, evaluate
from situspace.world.model import build_world

CASES = ROOT / "tests/cases/worlds"


def language_of(world):
    return load_language(read_world_files(world))[0]


@pytest.mark.parametrize(
    ("case", "sentences"),
    [
        ("shared-variable", ["ann often sleeps", "bob often sleeps"]),
        ("gap-as-sentence", ["ann sleeps", "bob sleeps", "rex ann feeds", "rex bob feeds"]),
        ("free-feature", ["ann sleeps", "bob sleeps"]),
        ("accented-name", ["ann sleeps", "jiří sleeps"]),
    ],
)
def test_sentences(case, sentences):
    assert open_world(CASES / case).sentences == sentences


@pytest.mark.parametrize(
    ("case", "sentence", "form"),
    [
        ("gap-as-sentence", "rex bob feeds", "feed(bob,rex)"),
        ("accented-name", "Jiří sleeps.", "sleep(jiří)"),
        ("full-stop", "ann sleeps .", "sleep(ann)"),
        ("full-stop", "Ann sleeps.", "sleep(ann)"),
    ],
)
def test_meanings(case, sentence, form):
    assert open_world(CASES / case).meaning(sentence).form == form


@pytest.mark.parametrize(
    ("case", "place", "cause"),
    [
        ("free-feature", "grammar.fcfg:2", "no rule gives Name the feature 'NUM'"),
        ("arrow-chain", "world.yaml:4", "as `(sleep(ann) -> sleep(bob)) -> sing(bob)`"),
        ("central-european", "grammar.fcfg:4", "Windows-1252, which gives 'jiøí' here: save it as"),
    ],
)
def test_notes_reach_check_and_the_jobs(case, place, cause, capsys):
    study = load_study(overrides={"world": str(CASES / case), "splits": 1})
    (note,) = load_language(StudyDefinition.from_snapshot(study.snapshot()).files)[0].notes
    assert f"{place}: " in note
    assert cause in note
    assert main(["check", str(CASES / case)]) == 0
    assert f"Warning: {note}" in capsys.readouterr().out


@pytest.mark.parametrize("world", ["frank2009", "frank2009_logic", "market", "template"])
def test_a_shipped_world_has_no_notes(world):
    assert language_of(world).notes == []


@pytest.mark.parametrize(
    ("case", "situations"), [("arrow-chain", 256 * 5 // 8), ("long-disjunction", 4000)]
)
def test_situations(case, situations):
    assert open_world(CASES / case).check().situations == situations


def test_a_quantifier_never_loses_the_pets_in_silence(folder):
    with pytest.raises(SituspaceError, match=r'fcfg:2: in "every creature .*leaves out rex, tom'):
        open_world(CASES / "quantifier-narrowed").check()
    shutil.copytree(CASES / "quantifier-narrowed", folder / "own")
    folder.edit("own/world.yaml", "predicates: {", "predicates: {eat: creature, ")
    folder.edit("own/grammar.fcfg", "creature(x)", "eat(x)")
    (note,) = language_of("own").notes
    assert "leaves out rex, tom" in note


def test_a_bang_is_refused_unless_it_is_quoted(folder):
    with pytest.raises(SituspaceError, match=r"world.yaml:3: YAML takes `!` for a tag"):
        open_world(CASES / "bang-negation")
    text = (CASES / "bang-negation/world.yaml").read_text()
    folder.write("own/world.yaml", text.replace(": !", ": '!").replace(")", ")'"))
    assert open_world("own").check().situations == 3312


def test_z3_reads_a_predicate_named_distinct():
    world, solver = build_world(read_world_files(CASES / "smt-builtin-name")), z3.Solver()
    solver.from_string(world.to_smtlib())
    assert solver.check() == z3.sat


def test_a_chain_of_equivalences_does_not_double_with_each_atom():
    world = build_world(read_world_files(CASES / "iff-chain"))
    assert len(list(atoms_in(world.clauses[0]))) < 32 * 24
    rows = np.random.default_rng(0).random((50, len(world.atoms))) < 0.5
    holds = evaluate(world.clauses[0], world.columns(rows))
    np.testing.assert_array_equal(holds, rows[:, -24:].sum(axis=1) % 2 == 0)


def test_optional_words_are_not_unified_for_each_wording(monkeypatch):
    calls, match = [], Symbol.match
    monkeypatch.setattr(Symbol, "match", lambda *given: calls.append(1) or match(*given))
    assert len(language_of(CASES / "optional-slots").readings) == 4 * 2**16
    assert len(calls) < 2**13


def test_a_grammar_needs_no_start_line():
    assert len(open_world(CASES / "no-start-line").sentences) == 4


def test_meaning_shows_both_readings(capsys):
    world = "--world", str(CASES / "two-readings")
    assert main(["meaning", "tom saw ann with binoculars", *world]) == 0
    form, other = capsys.readouterr().out.splitlines()[:2]
    assert "boy_scope(tom)" in form and other.startswith("Other form") and "girl_scope" in other


def test_the_message_about_a_name_like_t1_offers_one_that_works(folder):
    folder.write("own/grammar.fcfg", "S[SEM=<now(t_1)>] -> 'now'")
    folder.write("own/world.yaml", "sorts: {time: [t1, t_2]}\npredicates: {now: time}")
    with pytest.raises(SituspaceError, match=r"one letter with or without digits.*'t_1'"):
        open_world("own")
    folder.edit("own/world.yaml", "t1", "t_1")
    assert open_world("own").atoms == ["now(t_1)", "now(t_2)"]


def test_two_roles_with_one_filler_are_two_factors_of_the_entity_target(folder):
    folder.write("own/grammar.fcfg", "S[EVENT=see, AGENT=ann, THEME=ann] -> 'she' 'sees' 'herself'")
    folder.write(
        "own/world.yaml",
        "sorts: {person: [ann]}\npredicates: {see: [person, person]}\nroles: [agent, theme]\n"
        "events:\n  see:\n    asserts:\n      - see(agent,theme)",
    )
    space = Space(pd.DataFrame({"see(ann,ann)": [0.3], "ann": [0.5]}))
    targets, _ = OBJECTIVES["roles"].targets(checked_corpus(read_world_files("own"), {}), space)
    np.testing.assert_allclose(targets, [[0.3, 0.5 * 0.5]])

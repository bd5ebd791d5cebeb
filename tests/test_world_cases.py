"""Small worlds as people write them, each with its right result."""

import re
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import z3

from helpers import ROOT
from situspace import SituspaceError, open_study, open_world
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


def test_a_long_disjunction():
    assert open_world(CASES / "long-disjunction").check().situations == 4000


def test_a_chain_of_arrows_is_refused_with_both_bracketings(folder):
    with pytest.raises(SituspaceError, match=r"arrows/world.yaml:3: hard.c: ") as error:
        open_world(CASES / "arrows")
    written, *offered = re.findall("`(.*?)`", str(error.value))
    counts = []
    for number, formula in enumerate(offered):
        shutil.copytree(CASES / "arrows", folder / f"own{number}")
        folder.edit(f"own{number}/world.yaml", written, formula)
        counts.append(open_world(f"own{number}").check().situations)
    assert counts == [7, 5]


def test_a_soft_bar_is_refused_with_both_lines(folder):
    with pytest.raises(SituspaceError, match=r"soft-bar/world.yaml:3: soft") as error:
        open_world(CASES / "soft-bar")
    section, line, factor = re.findall("`(.*?)`", str(error.value))
    shutil.copytree(CASES / "soft-bar", folder / "own")
    folder.edit("own/world.yaml", "wet | rain: 0.8", factor)
    assert open_world("own").world_probability("wet") == pytest.approx(1.6 / 3.4)
    folder.edit("own/world.yaml", f"soft: {{{factor}}}", f"{section}:\n  {line}")
    assert open_world("own").world_probability("wet", "rain") == pytest.approx(0.8)


def test_a_sentence_of_probability_0_is_impossible():
    sentence, world = "ida entered the cafe and ordered beer", open_world(CASES / "zero")
    corpus = checked_corpus(read_world_files(CASES / "zero"), {}).set_index("sentence")
    assert not corpus["consistent"][sentence] and (~corpus["consistent"]).sum() == 4
    assert world.probability(sentence) == world.world_probability(sentence) == 0
    assert world.entails("enter(ida,cafe) & pay(ida)", "ida ordered tea").entails


def test_rounded_thirds_are_refused_with_their_sum_and_the_fraction(folder):
    with pytest.raises(SituspaceError, match=r"sum to 0.999, and not to 1.*write 1/3 for 0.333"):
        open_world(CASES / "rounded-thirds").check()
    for number, third in enumerate(["1/3", "0.333333333"]):
        shutil.copytree(CASES / "rounded-thirds", folder / f"own{number}")
        folder.edit(f"own{number}/world.yaml", "0.333", third)
        assert open_world(f"own{number}").world_probability("order(tea)") == pytest.approx(1 / 3)


def test_a_sentence_has_its_first_consistent_reading():
    corpus = checked_corpus(read_world_files(CASES / "impossible-reading"), {})
    assert corpus["consistent"].all()
    assert corpus["formula"].tolist() == ["|rain|", "(and |rain| |wet|)", "|wet|"]


def test_a_sentence_and_its_negation_share_no_unit():
    world = open_world(CASES / "negation")
    reads, never = world.vector("ann reads"), world.vector("ann never reads")
    assert reads.any() and never.any() and (reads + never == 1).all() and not reads @ never


def test_a_list_of_frequencies_says_what_the_other_sentences_get(folder):
    shutil.copytree(CASES / "zero", folder / "own")

    def frequencies(*rows):
        folder.write("f.csv", "\n".join(["sentence,frequency", "ida paid,0.009", *rows]))
        corpus = open_study(world="own", frequencies="f.csv").sentences()
        return corpus.loc[corpus["consistent"], "frequency"].value_counts().to_dict()

    with pytest.raises(SituspaceError, match=r"f.csv: gives no frequency for 12 .* sentence \*"):
        frequencies("max paid,0.001")
    assert frequencies("max paid,0.001", "*,0.002") == {0.002: 12, 0.009: 1, 0.001: 1}
    folder.write("own/tests.yaml", "repeat: {rest: {without: ida, times: 0.003}}")
    assert frequencies("*,1") == {0.003: 7, 1: 6, 0.009: 1}
    folder.edit("own/tests.yaml", "without: ida, ", "")
    assert frequencies() == {0.003: 13, 0.009: 1}


def test_a_quantifier_never_loses_the_pets_in_silence(folder):
    with pytest.raises(SituspaceError, match=r'fcfg:2: in "every creature .*leaves out rex, tom'):
        open_world(CASES / "quantifier-narrowed").check()
    shutil.copytree(CASES / "quantifier-narrowed", folder / "own")
    folder.edit("own/world.yaml", "predicates: {", "predicates: {eat: creature, ")
    folder.edit("own/grammar.fcfg", "creature(x)", "eat(x)")
    (note,) = language_of("own").notes
    assert "leaves out rex, tom" in note
    with pytest.raises(SituspaceError, match="leaves out rex, tom"):
        open_world("own").world_probability("all x.(creature(x) -> sleep(x))")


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
    world = build_world(replace(read_world_files(CASES / "iff-chain"), edition=1))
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

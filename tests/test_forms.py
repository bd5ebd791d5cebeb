"""A parser's logical forms are scored by what they mean, and no form can stop the scorer."""

import shutil
import tarfile
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import CASES, ROOT
from situspace import SituspaceError, open_run, open_study
from situspace.experiment.forms import FAULTS, Forms
from situspace.language.load import load_language
from situspace.world.files import read_world_files
from situspace.world.formulas import to_smtlib
from situspace.world.model import build_world
from test_outside import BINARY, STUDY, fails, says

pytestmark = pytest.mark.xdist_group("forms")
SHIPPED = sorted(path.name for path in (ROOT / "data/worlds").iterdir())
SINGS = "does(ann,singing)"


@pytest.fixture(scope="module")
def study():
    return open_study(STUDY, space=BINARY)


@pytest.fixture(scope="module")
def template():
    return build_world(read_world_files("template"))


def verdict(world, form, correct=f"|{SINGS}|"):
    sentences = pd.DataFrame({"sentence": ["s"], "formula": [correct]})
    equivalent, fault = Forms({"s": form}, sentences, world).verdicts.loc["s"]
    return fault if isinstance(fault, str) else bool(equivalent)


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[pytest.mark.long] * name.startswith("frank")) for name in SHIPPED],
)
def test_the_exported_forms_mean_what_the_sentences_do(name):
    language = load_language(read_world_files(name))[0]
    meanings = {found[0]: sentence for sentence, found in language.readings.items()}
    chosen = list(meanings.items())[:: len(meanings) // 150 + 1]
    rows = pd.DataFrame(
        [(s, to_smtlib(r.formula)) for r, s in chosen], columns=["sentence", "formula"]
    )
    texts = {sentence: language.quantified_form(sentence) for _, sentence in chosen}
    assert Forms(texts, rows, language.world).verdicts["equivalent"].all()


def test_quantifiers_are_exported_as_such(folder):
    folder.write(
        "own/world.yaml",
        "sorts: {person: [ann, bob, cy], game: [go, tag], toy: [top, kite]}\n"
        "sets: {thing: [game, top], some_two: [ann, bob]}\n"
        "predicates: {plays: [person, game], holds: [person, toy], sees: [person, person]}\n"
        "roles: [who, whom, what]\nevents: {act: {distinct: [who, whom], asserts: "
        "['sees(who,whom)', 'plays(who,what)', 'holds(who,what)']}}",
    )
    folder.write(
        "own/grammar.fcfg",
        "S[EVENT=act, WHO=person, WHOM=some_two] -> 'sees'\n"
        "S[EVENT=act, WHO=person, WHOM=cy] -> 'cy'\nS[EVENT=act, WHO=ann, WHAT=thing] -> 'uses'\n"
        "S[SEM=<(all z.plays(z,go)) -> at_least(2, \\p.exists z.sees(p,z))>] -> 'if'\n"
        "S[SEM=<plays(ann,go)>] -> 'either'\nS[SEM=<-(ann = bob) & holds(ann,top)>] -> 'either'\n",
    )
    language = load_language(read_world_files("own"), each_reading=True)[0]
    forms = {sentence: language.quantified_form(sentence) for sentence in language.readings}
    assert forms == {
        "sees": "exists x.exists y.(person(x) & some_two(y) & (x != y) & sees(x,y))",
        "cy": "exists x.(some_two(x) & sees(x,cy))",
        "uses": "exists x.(game(x) & plays(ann,x)) | holds(ann,top)",
        "if": "(all x.(plays(x,go)) -> at_least(2,\\x.(exists y.(sees(x,y)))))",
        "either": "plays(ann,go) | (-(ann = bob) & holds(ann,top))",
    }
    for sentence, form in forms.items():
        correct = to_smtlib(language.readings[sentence][0].formula)
        assert verdict(language.world, form, correct) is True


@pytest.mark.parametrize("space", [BINARY, pytest.param({}, marks=pytest.mark.long)])
def test_respelt_forms_get_the_scores_of_the_targets(space):
    study = open_study(STUDY, space=space)
    test = study.benchmark()[1]
    expected = study.score(test.assign(output=test["target"]))
    smtlib = test["sentence"].map(study.sentences().set_index("sentence")["formula"])
    twisted = [f"¬¬({form}) ∧ (({form}) ∨ is_in(bob,porch))" for form in test["form"]]
    for forms in (test["form"], smtlib, twisted):
        scores = study.score(test.assign(form=forms))
        pd.testing.assert_frame_equal(scores[expected.columns], expected, atol=1e-6)
        assert (scores[["equivalent", "world_all_right"]] == 1).all(axis=None)


def test_a_dropped_disjunct_counts_unless_the_world_rules_it_out(template):
    either = (
        "(or (and |does(ann,{0})| |is_in(ann,kitchen)|) (and |does(ann,{0})| |is_in(ann,library)|))"
    )
    for activity, same in (("singing", False), ("cooking", True)):
        form = f"does(ann,{activity}) & is_in(ann,kitchen)"
        assert verdict(template, form, either.format(activity)) is same
    assert verdict(template, f"{SINGS} | does(bob,singing)") is False


@pytest.mark.parametrize("fence", ["`{}`", "```{}```", "```\n{}\n```\n", "```smt-lib\r\n{}\r\n```"])
def test_a_code_fence_is_no_part_of_a_form(fence, template):
    for form, same in ((SINGS, True), (f"|{SINGS}|", True), (f"-{SINGS}", False)):
        assert verdict(template, fence.format(form)) is same


def test_the_worlds_scores_are_those_of_brute_force(study):
    activities, rooms = ["reading", "singing", "cooking", "resting", None], range(4)
    states = [(a, room) for a, room in product(activities, rooms) if a != "cooking" or room == 0]
    world = [
        (ann[0] == "singing", "singing" in (ann[0], bob[0]))
        for ann, bob, cleo in product(states, repeat=3)
        if not any(
            ("singing", r) in (ann, bob, cleo) and ("reading", r) in (ann, bob, cleo) for r in rooms
        )
    ]
    scores = study.score(study.benchmark()[1].assign(form=f"{SINGS} | does(bob,singing)"))
    row = scores.set_index("sentence").loc["ann sings"]
    assert row["world_mcc"] == pytest.approx(np.corrcoef(np.transpose(world))[0, 1])
    assert "does(bob,singing)" in row["counterexample"] and row["equivalent"] == 0


def nested(template, depth):
    text = SINGS
    for level in range(depth):
        text = template.format(text, n=level)
    return text


HOSTILE = {
    "malformed": [
        *(
            "",
            "does(ann",
            "does(ann)",
            "does(x,singing)",
            "does(kitchen,ann)",
            "\\x.does(x,singing)",
        ),
        *(
            "__import__('os').system('true')",
            "(not)",
            "(\\x.x(x))(\\x.x(x))",
            "&",
            "aa -> bb -> cc",
        ),
        f"((_ at-least 999999999) |{SINGS}|)",
        f"at_least({'9' * 5000}, \\x.does(x,singing))",
    ],
    "unknown symbol": ["does(dan,singing)", "sings(ann)", "|sings(ann)|", "sings"],
    "past the limits": [
        " & ".join([SINGS] * 100_000),
        "-" * 5000 + SINGS,
        "(" * 5000 + SINGS + ")" * 5000,
        nested("(not {})", 2000).replace(SINGS, f"|{SINGS}|"),
        nested("all x{n}.({})", 5),
        nested("all x{n}.({})", 25),
        nested("({} <-> is_in(bob,porch))", 40),
        "all x y z.(" + nested("({} <-> is_in(bob,porch))", 2) + ")",
    ],
}


@pytest.mark.parametrize("fault", HOSTILE)
def test_a_faulty_form_is_named_and_counts_as_wrong(fault, study):
    test = study.benchmark()[1]
    scores = study.score(test.assign(form=(HOSTILE[fault] + [HOSTILE[fault][-1]] * 39)[:39]))
    assert scores["fault"].tolist() == [fault] * 39
    wrong = ["mcc", "all_right", "advantage", "world_mcc", "world_all_right", "equivalent"]
    assert not scores[wrong].any(axis=None)


TOKENS = [
    *"()&|-.,=\\x1∀",
    "->",
    "<->",
    "all ",
    "exists ",
    "iota ",
    "at_most",
    "does",
    "ann",
    SINGS,
]


@settings(max_examples=10)
@given(
    st.lists(st.lists(st.sampled_from(TOKENS), max_size=9).map("".join), min_size=20, max_size=20)
)
def test_any_text_gets_a_verdict(template, texts):
    rows = pd.DataFrame({"sentence": list(map(str, range(20))), "formula": f"|{SINGS}|"})
    forms = Forms(dict(zip(rows["sentence"], texts, strict=True)), rows, template)
    assert set(forms.verdicts["fault"].dropna()) <= set(FAULTS)
    assert forms.judge(rows["sentence"], np.zeros((2, 24), bool)).shape == (20, 2)


def test_a_form_that_z3_cannot_decide_is_not_equivalent(folder):
    """Twelve pigeons do not fit into eleven holes, but the proof is too long."""
    sorts = {"pigeon": [f"p_{n}" for n in range(12)], "hole": [f"h_{n}" for n in range(11)]}
    folder.write(
        "own/world.yaml", f"sorts: {sorts}\npredicates: {{sits: [pigeon, hole], rain: []}}"
    )
    folder.write("own/grammar.fcfg", "S[SEM=<rain>] -> 'rain'")
    world = build_world(read_world_files("own"))
    apart = " & ".join(f"-(sits({a},h) & sits({b},h))" for a, b in combinations(sorts["pigeon"], 2))
    texts = {
        "hard": f"rain | (all p.(exists h.sits(p,h)) & all h.({apart}))",
        "easy": "--rain | (rain & sits(p_0,h_0))",
    }
    rows = pd.DataFrame({"sentence": list(texts), "formula": "|rain|"})
    verdicts = Forms(texts, rows, world).verdicts
    assert verdicts["equivalent"].tolist() == [0, 1] and verdicts["fault"]["hard"] == FAULTS[2]


def test_the_exports_own_forms_never_stand_for_a_models_answers(study):
    test = study.benchmark()[1]
    zeros = [[0] * 40] * len(test)
    assert not study.score(test.assign(output=zeros))["mcc"].any()
    for column in ("prediction", "target"):
        with pytest.raises(SituspaceError, match=f"the export's own. If the model's .* `{column}`"):
            study.score(test.assign(**{column: zeros}))


def test_two_parsers_that_agree_both_count(folder, capsys):
    says(capsys, "export", "--benchmark", f"--study={STUDY}", "--to=out")
    test = pd.read_json("out/split1_space0/test.jsonl", lines=True)
    for seed, forms in enumerate([test["form"], test["form"], "("]):
        test.assign(form=forms, seed=seed).to_csv(f"{seed}.csv")
    assert "66.7% 33.3%" in says(capsys, "score", "out", "0.csv", "1.csv", "2.csv")
    assert "give each its `seed`" in fails(capsys, "score", "out", "0.csv", "./0.csv")


def test_a_file_of_forms_is_scored_with_only_the_export_at_hand(folder, capsys):
    shutil.copytree(ROOT / "data/worlds/template", "own")
    folder.write("own.yaml", "world: own\nsplits: [1]\nseeds: 1\nspace: {units: 40}\n")
    says(capsys, "export", "--benchmark", "--study=own.yaml", "--to=out")
    shutil.rmtree("own")
    test = pd.read_json("out/split1_space0/test.jsonl", lines=True)
    test.loc[test["group"] == "synonym", "form"] = ["(", None, "sings(ann)", *[SINGS] * 10]
    test.to_csv("a.csv")
    printed = says(capsys, "score", "out", "a.csv")
    assert "0.0% 23.1% held out Pairing 1.00 100% 2.00 1.00 100.0% 0.0%" in printed
    assert "malformed 5.1%, unknown symbol 2.6%, past the limits 0.0%" in printed
    test[::-1].to_parquet("b.parquet")
    test.assign(output=test["target"]).to_csv("c.csv")
    assert "would count as two runs" in fails(capsys, "score", "out", "a.csv", "a.csv")
    assert "score each kind by itself" in fails(capsys, "score", "out", "b.parquet", "c.csv")
    with tarfile.open(CASES / "export_version_3.tar.gz") as files:
        files.extractall(".", filter="data")
    old = pd.read_json("old/split1_space0/test.jsonl", lines=True)
    old.to_csv("old.csv")
    old.assign(task=fails(capsys, "score", "old", "old.csv").split("`")[-2]).to_csv("old.csv")
    assert "too old to score forms" in fails(capsys, "score", "old", "old.csv")


@pytest.mark.long
def test_forms_enter_a_study_and_its_archive(scored):
    rows = pd.concat(open_study("tiny.yaml").benchmark())[["sentence", "task", "form"]]
    scored.write("mine/split1_space0.csv", rows.to_csv())
    scored.write("mine/split1_space0_seed1.csv", rows.assign(form="(").to_csv())
    both = "--config", "networks={mine: {outputs: mine}}", "architectures=[gru, mine]"
    scored.make("archive", "table_summary", *both)
    scored.make("scores", *both, "archive=reports/tiny/archive", "study=again")
    for name in ("tiny", "again"):
        mine = open_run(name).scores().query("architecture == 'mine'").groupby("seed")
        assert mine["equivalent"].mean().tolist() == [1, 0]
        assert mine["fault"].count().tolist() == [0, 78]

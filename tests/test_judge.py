"""Prompted models, parsers and readers answer the same items, which come in crossed sets."""

import json
import os
import re
import shutil
import subprocess
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from nltk.sem import Assignment, Model, Valuation
from scipy import stats

from helpers import ROOT
from situspace import SituspaceError, open_run, open_study
from situspace.analysis.summaries import clustered_share
from situspace.cli import main
from situspace.experiment.answers import answers_of
from situspace.experiment.crossed_items import Crossing
from situspace.language.descriptions import Describer
from situspace.language.load import load_language
from situspace.study.config import load_study
from situspace.study.identities import Identities
from situspace.world.files import read_world_files, world_digest
from situspace.world.formulas import to_smtlib
from situspace.world.solver import Solver
from test_forms import SHIPPED
from test_outside import fails, files_in, says

pytestmark = pytest.mark.xdist_group("judge")
STUDY = "world: template\nsplits: [1]\nseeds: 1\nspace: {units: 40}\n"
JUDGE = "export", "--benchmark", "--task=judge"


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    folder = tmp_path_factory.mktemp("judge")
    (folder / "study.yaml").write_text(STUDY)
    sizes = "--sets=20", "--training-sets=30"
    assert main([*JUDGE, f"--study={folder}/study.yaml", f"--to={folder}/out", *sizes]) == 0
    return folder / "out"


def items_of(export, name="test"):
    return pd.read_json(f"{export}/split1_space0/{name}.jsonl", lines=True)


def test_items_are_crossed_similar_and_held_out(export):
    train, test = items_of(export, "train"), items_of(export)
    assert (len(train), len(test)) == (120, 80) and pd.concat([train, test])["id"].is_unique
    assert test["group"].value_counts().to_dict() == {"pairing": 40, "synonym": 40}
    held_out = r"robert.* reads|ann (?:sings|is singing)"
    assert test["sentence"].str.contains(held_out).all()
    assert not train["sentence"].str.contains(held_out).any()
    for _, items in [*train.groupby("set"), *test.groupby("set")]:
        labels = items.pivot(index="sentence", columns="situation", values="label").to_numpy()
        assert labels.tolist() in ([[0, 1], [1, 0]], [[1, 0], [0, 1]])
    apart = test.groupby("set")["facts"].agg(
        lambda own: len(set().union(*own) - set.intersection(*map(set, own)))
    )
    assert apart.median() <= 4
    assert test.groupby("set")["label"].agg(tuple).nunique() > 3  # The order tells nothing.


def test_the_prompt_says_all_that_the_answer_needs(export):
    item = items_of(export).iloc[0]
    for part in (
        "what it does not list is false",
        '"someone" means ann or bob or cleo.',
        '"robert" means bob.',
        '"indoors" means kitchen or library.',
        f"\n\nSituation: {item['situation']}\nSentence: {item['sentence']}\n",
    ):
        assert part in item["prompt"]
    said = re.findall(r"(\w+) is (in the )?(\w+)\.", item["situation"])
    assert [f"{'is_in' if at else 'does'}({p},{x})" for p, at, x in said] == item["facts"]


def test_agreement_is_not_taken_for_meaning(folder):
    folder.write(
        "own/world.yaml",
        "sorts: {person: [ann, bob, cy]}\nsets: {male: [bob, cy]}\npredicates: {hums: [person]}\n"
        "describe: {further instructions: Humming is no singing.}",
    )
    folder.write(
        "own/grammar.fcfg",
        "S[SEM=<?q(?v)>] -> Q[SEM=?q] V[SEM=?v]\nS[SEM=<?v(?n)>] -> NP[SEM=?n] V[SEM=?v]\n"
        "NP[SEM=?n] -> N[SEM=?n]\nN[SEX=male, SEM=<bob>] -> 'robert'\n"
        "Q[SEX=male, SEM=<\\P.P(bob)>] -> 'bob'\nV[SUBJ=person, SEM=<\\x.hums(x)>] -> 'hums'",
    )
    first, *lines = Describer(load_language(read_world_files("own"))[0]).instructions.split("\n")
    assert first.endswith("is false. Humming is no singing.")
    assert [line for line in lines if "means" in line] == ['"robert" means bob.']


@pytest.mark.parametrize("seed", range(3))
def test_labels_are_those_of_nltks_model_checker(seed, folder, capsys):
    rng = np.random.default_rng(seed)

    def formula(depth, terms):
        a, b = rng.choice(terms, 2)
        if not depth:
            return rng.choice([f"hums({a})", f"sees({a},{b})", f"(tall({a}) | hums({b}))"])
        if rng.random() < 0.5:
            x = f"x{depth}"
            scope = f"(sees({x},{a}) {rng.choice(['&', '->'])} {formula(depth - 1, [*terms, x])})"
            return f"({rng.choice(['all', 'exists', '-exists'])} {x}.{scope})"
        sign = rng.choice(["&", "|", "<->"])
        return f"({formula(depth - 1, terms)} {sign} -{formula(depth - 1, terms)})"

    names = ["ann", "bob", "cy"]
    forms = {f"{'new' if n % 2 else 'old'} w{n}": formula(2, names) for n in range(16)}
    rule = f"hums({rng.choice(names)}) -> -sees(x,x)"
    folder.write(
        "own/world.yaml",
        f"sorts: {{person: {names}}}\nsets: {{tall: [{rng.choice(names)}]}}\n"
        f"predicates: {{hums: [person], sees: [person, person]}}\nhard: {{rule: '{rule}'}}",
    )
    rules = (f"S[SEM=<{form}>] -> '{s[:3]}' '{s[4:]}'\n" for s, form in forms.items())
    folder.write("own/grammar.fcfg", "".join(rules))
    folder.write("own/tests.yaml", "groups: {new: {hold_out: {1: {words: [new]}}}}")
    folder.write("own.yaml", STUDY.replace("template", "own"))
    says(capsys, *JUDGE, "--study=own.yaml", "--to=out", "--sets=10", "--training-sets=10")
    tall = yaml.safe_load(Path("own/world.yaml").read_text())["sets"]["tall"]
    items = pd.concat([items_of("out"), items_of("out", "train")])
    assert len(items) == 80 and f'"tall" covers {tall[0]}.' in items["prompt"].iloc[0]
    for item in items.itertuples():  # Without `describe`, a situation is in the atoms' notation.
        found = re.findall(r"(\w+)\((.*?)\)", item.situation)
        holds = {p: {tuple(a.split(",")) for q, a in found if q == p} for p in ("hums", "sees")}
        # NLTK wants each relation to have a member.
        holds = {"hums": holds["hums"] | {("",)}, "sees": holds["sees"] | {("", "")}}
        values = Valuation([*zip(names, names, strict=True), *holds.items(), ("tall", {*tall})])
        model = Model({*names, ""}, values)
        model.domain = set(names)
        assert model.evaluate(f"all x.({rule})", Assignment(model.domain)) is True
        assert model.evaluate(forms[item.sentence], Assignment(model.domain)) is bool(item.label)


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[pytest.mark.long] * n.startswith("frank")) for n in SHIPPED]
)
def test_neither_the_descriptions_nor_the_sentences_tell_the_labels(name):
    language, rng = load_language(read_world_files(name))[0], np.random.default_rng(0)
    describer, solver = Describer(language), Solver(language.world)
    situations = np.array([solver.random_situation(rng) for _ in range(25)])
    meanings = [(text, to_smtlib(found[0].formula)) for text, found in language.readings.items()]
    sentences = pd.DataFrame(meanings[:: len(meanings) // 300 + 1], columns=["sentence", "formula"])
    sets = list(islice(Crossing(language.world, situations).sets(sentences, 0), 40))
    items = pd.DataFrame([item for own in sets for item in own])
    items["situation"] = items["facts"].map(describer.situation)
    assert len(sets) > 10 and not items["situation"].str.contains("(", regex=False).any()
    for side in ("sentence", "situation"):
        counts = pd.crosstab((words := items[side].str.split().explode()).index, words.to_numpy())
        weights = np.linalg.lstsq(counts[:40], items["label"][:40] - 0.5)[0]
        assert np.abs(weights).max() < 1e-9
        said = counts.to_numpy() @ rng.normal(size=len(weights)).round(2) > 0.005  # nor any others
        assert (said == items["label"]).mean() == 0.5


def test_describe_changes_no_identity_and_is_checked_before_an_export(folder, capsys):
    shutil.copytree(ROOT / "data/worlds/template", "own")
    folder.write("own.yaml", STUDY.replace("template", "own"))

    def identities():
        study = load_study([Path("own.yaml")], {})
        own = Identities(study)
        return world_digest(study.files), own.sentences, [t.identity for t in own.trials.values()]

    before, text = identities(), Path("own/world.yaml").read_text().partition("describe:")[0]
    for describe, cause in (
        ("{dose: x}", "unknown name 'dose'; did you mean 'does'?"),
        ("{does: '{1} is {3}'}", "describe.does: should have {1} and {2} in braces"),
        ("{does: '{1} is {2.__class__}'}", "should have {1} and {2} in braces"),
        ("{does: '{1} is {2}', bob: ann}", "does(ann,reading) and does(bob,reading) get the same"),
    ):
        folder.write("own/world.yaml", f"{text}describe: {describe}")
        with pytest.raises(SituspaceError, match=re.escape(cause)):
            Describer(load_language(read_world_files("own"))[0])
    assert identities() == before
    assert "own/world.yaml:" in fails(capsys, *JUDGE, "--study=own.yaml", "--to=out")
    assert not Path("out").exists()


def test_an_export_of_one_kind_never_replaces_the_other(export, capsys):
    before, again = files_in(export), (f"--study={export.parent}/study.yaml", f"--to={export}")
    assert "in the export's way" in fails(capsys, "export", "--benchmark", *again)
    assert "--task judge" in fails(capsys, "export", "--benchmark", "--sets=3", *again)
    assert files_in(export) == before


CHAT = {
    1: [
        *("**Yes**", "__yes__", "Yes it is", "Yes, no girl sings.", "True, because ann sings."),
        *("The answer is **yes**.", "The sentence is true in the situation.", "Answer: True"),
        *("<think>No. Or?</think>\n\nYes", "yes\n\nSituation: ann sings.\nAnswer: no"),
    ],
    0: ["Final answer: no", "No it is not true", "No - ann rests", "no\nAnn rests.", "**False**"],
    -1: [
        *("No doubt, yes", "No one rests, so it holds.", "no girl sings: true", "No-one knows"),
        *("Yes/No", "Yes or no?", "True or false?", "Yes.\n\nWait, she rests. Final answer: no"),
        *("<think>Yes, she", "No, wait.</think>It depends.", "yesterday", "The sentence is not"),
    ],
}


def test_a_chat_answer_is_read_rightly_or_not_at_all():
    expected = {text: answer for answer, texts in CHAT.items() for text in texts}
    table = pd.DataFrame({"id": [*expected], "answer": [*expected]})
    assert answers_of(table, [*expected], "")[1]["answer"].fillna(-1).to_dict() == expected


def test_answers_as_models_word_them(export, folder, capsys):
    test = items_of(export)
    no, yes = (
        ["No.", "**no**", "false", 0, "Answer: NO"],
        ["Yes, it is", " yes", True, 1.0, "1.00E+00"],
    )
    test["answer"] = [(no, yes)[label][n % 5] for n, label in enumerate(test["label"])]
    test[["id", "answer"]][::-1].to_csv("right.csv")
    test.loc[[0, 1, 4], "answer"] = ["not sure", None, "nothing"]
    test.to_json("most.jsonl", orient="records", lines=True)
    test.assign(answer="no").to_parquet("no.parquet")
    printed = says(capsys, "score", export, "right.csv", "most.jsonl", "no.parquet", "--to=all.csv")
    lower = 0.025 ** (1 / 20)
    assert f"right.csv answers all 20 100.0% {lower:.0%} to 100% 100.0% {lower:.0%} to" in printed
    assert re.search(r"most.jsonl answers all 20 96.2% \S+ to \S+ 90.0% 68% to 99% 3.8%", printed)
    assert re.search(r"no.parquet answers all 20 50.0% \S+ to \S+ 0.0% ", printed)
    assert (
        printed.count("only the answer") == 1 and "(answers) gives only the answer “no”" in printed
    )
    assert pd.read_csv("all.csv").groupby("model")["right"].sum().tolist() == [77, 40, 80]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t[1:], "has no row for 1 of the 80 items"),
        (lambda t: pd.concat([t, t[:1]]), "bad.csv:82: the id 'split1_space0-"),
        (lambda t: t.assign(id=t["id"] + "0"), "is not among these test items"),
        (lambda t: t.assign(answer=0.73), "bad.csv:2: the answer 0.73 is a number other than"),
        (lambda t: t.rename(columns={"answer": "said"}), "needs the columns `id` and `answer`"),
    ],
)
def test_a_fault_in_the_answers_gets_one_message(change, message, export, folder, capsys):
    change(items_of(export).assign(answer="yes")[["id", "sentence", "answer"]]).to_csv("bad.csv")
    assert message in fails(capsys, "score", export, "bad.csv")


def test_intervals_respect_the_sets():
    rng = np.random.default_rng(0)
    whole = np.repeat([1.0, 0.0], [30, 10])
    exact = stats.binomtest(30, 40).proportion_ci()
    assert clustered_share(whole, 4) == pytest.approx((0.75, exact.low, exact.high))
    for chances in (
        [0.2, 0, 0, 0, 0.8],
        [0.02, 0, 0, 0.05, 0.93],
        stats.binom.pmf(range(5), 4, 0.5),
    ):
        limits = [clustered_share(rng.choice(5, 100, p=chances) / 4, 4)[1:] for _ in range(400)]
        truth = np.dot(chances, range(5)) / 4
        assert np.mean([lower <= truth <= upper for lower, upper in limits]) > 0.93
    assert np.ptp(limits, axis=1).mean() < 0.12  # Independent items give no needless width.


def test_a_parser_answers_by_its_forms(export, folder, capsys):
    test = open_study(export.parent / "study.yaml").benchmark()[1]
    test.assign(form=test["form"].where(test["group"] == "pairing", "No answer")).to_csv(
        "parser.csv"
    )
    printed = says(capsys, "score", export, "parser.csv")
    assert "parser Pairing 10 100.0%" in printed and "parser Synonym 10 0.0%" in printed
    assert "parser all 20 50.0% 27% to 73% 50.0% 27% to 73% 50.0%" in printed
    test.assign(output=test["target"]).to_csv("vectors.csv")
    test.assign(form="(")[:1].to_csv("short.csv")
    test.assign(task=f"split1_space0-{'0' * 16}").to_csv("other.csv")
    for name, cause in {"vectors": "has vectors", "short": "no form", "other": "another"}.items():
        assert cause in fails(capsys, "score", export, f"{name}.csv")


def test_a_fact_that_no_item_varies_is_named(export, folder, capsys):
    """A parser that leaves out the very fact that was held out still gets every item right."""
    test = open_study(export.parent / "study.yaml").benchmark()[1]
    blind = test["form"].str.replace(r"does\(.*?\)", "(ann = ann)", regex=True)
    test.assign(form=blind).to_csv("blind.csv")
    printed = says(capsys, "score", export, "blind.csv")
    assert "parser Pairing 10 100.0%" in printed
    assert "Every situation of Pairing in split1_space0 has does(ann,singing), so" in printed


def test_sets_vary_more_than_the_modifiers():
    world = load_language(read_world_files("template"))[0].world
    meanings = {
        f"{person} {verb} {room}": f"(and |does({person},{verb})| |is_in({person},{room})|)"
        for person, verb in (("ann", "singing"), ("bob", "reading"))
        for room in ("kitchen", "library", "garden", "porch")
    }
    solver, rng = Solver(world), np.random.default_rng(0)
    crossing = Crossing(world, np.array([solver.random_situation(rng) for _ in range(60)]))
    sets = islice(
        crossing.sets(pd.DataFrame(meanings.items(), columns=["sentence", "formula"]), 0), 30
    )
    persons = [len({item["sentence"][:3] for item in items}) for items in sets]
    assert min(persons.count(1), persons.count(2)) >= 5


@pytest.mark.long
def test_a_reader_answers_as_it_does_in_its_space(folder, capsys):
    reader = "networks: {gru: {readout: situations, peak_rate: 7e-3}}\narchitectures: [gru]\n"
    training = "entities: [false]\ntraining: {epochs: 40, batch_size: 16}\n"
    folder.config = str(folder.write("own.yaml", STUDY + reader + training))
    folder.make("scores")
    says(capsys, *JUDGE, "--study=own", "--to=out")
    says(capsys, "score", "out", "--readers=own", "--to=all.csv")
    answers = pd.read_csv("all.csv").set_index("id")
    assert answers.query("group == 'synonym'")["right"].mean() > 0.8
    checkpoint = open_run("own")._checkpoint("gru_truth_split1_seed0")
    atoms = load_language(read_world_files("template"))[0].world.atoms
    for item in items_of("out")[::7].itertuples():
        situation = np.array([[atom in item.facts for atom in atoms]])
        said = checkpoint.judge([item.sentence], situation).item() > 0.5
        assert answers.loc[item.id, "answer"] == said
    folder.write("other.yaml", f"{STUDY}seed: 5\n")
    says(capsys, *JUDGE, "--study=other.yaml", "--to=other")
    assert "export that study" in fails(capsys, "score", "other", "--readers=own")


def test_the_harnesss_samples_are_read(export, folder, capsys):
    """The samples have the fields that lm-eval 0.4.13 logs, with its numbers as text."""
    docs = items_of(export).to_dict("records")
    likely = ["-0.5", "False"], ["-11.25", "False"]
    responses = {
        "likelihood": [likely[::-1] if doc["label"] else likely for doc in docs],
        "generated": [["Yes"] if doc["label"] else ["[invalid]"] for doc in docs],
    }
    for kind, own in responses.items():
        lines = (
            json.dumps({"doc": d, "filtered_resps": r}) for d, r in zip(docs, own, strict=True)
        )
        folder.write(f"logs/a__b/samples_split1_space0_{kind}_1.jsonl", "\n".join(lines))
    folder.write("logs/a__b/results_1.json", "{\n}")
    for given in ("logs", "logs/a__b"):
        printed = says(capsys, "score", export, given)
        assert (
            "a__b likelihood all 20 100.0%" in printed and "a__b generated all 20 50.0%" in printed
        )


@pytest.mark.long
def test_the_real_harness_agrees(folder, capsys):
    if not (program := shutil.which(os.environ.get("SITUSPACE_LM_EVAL", "lm_eval"))):
        pytest.skip("lm_eval is not on the PATH, and SITUSPACE_LM_EVAL does not name it")
    export, examples = folder / "an export", 1
    folder.write("own.yaml", STUDY)
    says(capsys, *JUDGE, "--study=own.yaml", f"--to={export}", "--sets=3")
    tasks = "split1_space0_likelihood,split1_space0_generated"
    model = "--model=hf", "--model_args=pretrained=distilbert/distilgpt2", "--device=cpu"
    options = f"--include_path={export}", f"--tasks={tasks}", f"--num_fewshot={examples}"
    logged = "--batch_size=8", "--log_samples", "--output_path=logs"
    subprocess.run([program, *model, *options, *logged], check=True)
    says(capsys, "score", export, "logs", "--to=all.csv")
    ours = pd.read_csv("all.csv").set_index(["kind", "id"])["right"]
    results = json.loads(next(Path("logs").glob("*/results_*.json")).read_text())["results"]
    for kind, metric in {"likelihood": "acc,none", "generated": "exact_match,answer"}.items():
        assert ours[kind].mean() == pytest.approx(results[f"split1_space0_{kind}"][metric])
        for line in next(Path("logs").glob(f"*/samples_*{kind}*")).read_text().splitlines():
            doc, sample = (sample := json.loads(line))["doc"], sample
            assert ours[kind, doc["id"]] == sample[metric.partition(",")[0]]
            shown = sample["arguments"]["gen_args_0"]["arg_0"]
            instructions, _, question = doc["prompt"].rpartition("\n\n")
            assert shown.startswith(f"{instructions}\n\n") and shown.endswith(question)
            assert shown.count("Sentence:") == 1 + examples and shown.count("Decide") == 1

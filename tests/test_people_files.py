"""People's files are read as their software saved them, and each row is matched or counted."""

import json

import numpy as np
import pandas as pd
import pytest

from helpers import CASES
from situspace import SituspaceError
from situspace.experiment.human_data import read_human_data
from situspace.experiment.human_settings import HumanSettings
from situspace.experiment.items import Item

KIOSK = CASES / "items/kiosk"
ITEMS = [
    Item(0, "", item, condition, ["ann", *["really"] * int(item), "cooks"], [int(item) + 2], {}, {})
    for item in "12"
    for condition in ("usual", "odd")
]
TRIALS = "Subject,item,condition,rt\na,1,usual,300.5\na,2,odd,410\nb,1,odd,2\n"
CLEAN = [["a", "1", "usual", 300.5], ["a", "2", "odd", 410], ["b", "1", "odd", 2]]
PCIBEX = """\
# Results on a day
#
# Columns below this comment are as follows:
# 1. Subject.
# 2. Item.
# 3. Parameter.
# 4. Comments.
a,0,_Trial_,NULL
# 4. item.
# 5. condition.
# 6. rt.
# 7. Newline?.
a,7,3,1,usual,300.5,"so%2C he said
a,8,4,2,odd,410,false
# 6. Comments.
a,8,_Trial_,2,odd,5
# 6. rt.
b,9,3,1,odd,2
"""
IBEX = """\
# The lines below this comment are in groups of 2.
# Line 1:
#     Col. 1: Subject.
#     Col. 2: Item.
#     Col. 3: Condition.
#     Col. 4: RT.
# Line 2:
#     Col. 1: Subject.
#     Col. 2: Item.
#     Col. 3: Condition.
#     Col. 4: Time taken to answer.
a,1,usual,300.5
a,1,usual,900
a,2,odd,410
a,2,odd,800
b,1,odd,2
"""
JSPSYCH = [dict(zip(["subject", "item", "condition", "rt"], row, strict=True)) for row in CLEAN]
SAVED = {
    "a spreadsheet": "SUBJECT;Item;Condition;RT\r\na;01;Usual;300,5\r\na;2,0;ODD;410\r\nb;1;odd;2",
    "joined": TRIALS.replace("b,1,odd,2", "\ufeffRT,age,item,subject,condition\n2,30,1,b,odd"),
    "unused columns": "x,x,Subject,item,condition,rt,experimenter,experiment\n"
    + "".join(f"{'x' * 200_000},,{row},me,one\n" for row in TRIALS.split()[1:]),
    "PCIbex": PCIBEX,
    "Ibex": IBEX,
    "Ibex, saved again": IBEX.replace(",", ";").replace(".\n", ".;;;\n"),
    "Ibex, after a sep= line": "sep=;\r\n" + IBEX.replace(",", ";").replace("300.5", "300,5"),
    "PCIbex, after a sep= line": "\ufeffsep=,\n" + PCIBEX,
    "jsPsych's JSON": json.dumps([{"rt": None, "view": {"a": [1]}}, *JSPSYCH], indent=1),
    "JATOS": f"{json.dumps(JSPSYCH[:2])}\n{json.dumps(JSPSYCH[2:])}\n",
    "jsPsych's CSV": '"rt","stimulus","subject","item","condition"\r\n'
    + '"null","<p class=""x"">\n+</p>","a","",""\r\n'
    + "".join(f'"{rt}","","{who}","{item}","{c}"\r\n' for who, item, c, rt in CLEAN),
    "PsychoPy": "item,condition,rt,subject,\n,,,a,\n1,usual,[300.5],a,\n2,odd,410,a,\n"
    + "2,usual,None,b,\n1,odd,2,b,\n",
    "EyeLink": 'subject\titem\tcondition\tIA_LABEL\trt\na\t1\tusual\t"so\t300.5\n'
    + 'a\t2\todd\tthere"\t410\nb\t2\tusual\t.\t.\nb\t1\todd\t"x"\t2\n',
}


def read(folder, text, items=ITEMS, notes=None, **settings):
    usual = {"file": str(folder.write("t.csv", text)), "subject": "Subject", "responses": "rt"}
    return read_human_data(HumanSettings(**usual | settings), items, [] if notes is None else notes)


def trials_of(data):
    columns = data.groups["subject"], data.keys[["item", "condition"]], data.responses
    return pd.concat(columns, axis=1).to_numpy().tolist()


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_its_software_saves_it(folder, form):
    notes = []
    assert trials_of(read(folder, SAVED[form], notes=notes)) == CLEAN and not notes


@pytest.mark.parametrize("name", ["joined", "ibex", "experimenter", "dot"])
def test_the_kiosks_files_give_the_trials_of_the_clean_one(folder, name):
    items = [Item(0, "", i, c, ["a"], [1], {}, {}) for i in "1234" for c in ("usual", "unusual")]
    text = (KIOSK / f"{name}.csv").read_text()
    data = read(folder, text, items, subject="person", covariates="trial")
    clean = pd.read_csv(KIOSK / "times.csv", dtype={"item": str}).drop([5] * (name == "dot"))
    assert trials_of(data) == clean.iloc[:, :4].to_numpy().tolist()
    assert data.covariates["trial"].tolist() == clean["trial"].tolist()


@pytest.mark.parametrize("name", ["raw", "raw/*.csv"])
def test_a_file_for_each_person(folder, name):
    folder.write("raw/a.csv", "item,condition,rt\n1,usual,300.5\n2,odd,410")
    folder.write("raw/b.csv", "RT;condition;Item\n2;odd;1")
    folder.write("raw/a.psydat", "\0")
    data = read(folder, "", file=name, subject="file")
    assert trials_of(data) == [[f"raw/{who}.csv", *rest] for who, *rest in CLEAN]
    folder.write("raw/c.csv", "rt,condition,item,position\n2,odd,1,1")
    with pytest.raises(SituspaceError, match=r"c\.csv: only one of .* has `position`"):
        read(folder, "", file=name, subject="file")


def test_each_rule_is_counted(folder):
    rows = ["c,1,A,-999.0", "c,2,A,9000", "c,1,B,0", "c,2,B,NA", "test,1,A,1", "c,1,filler,400"]
    text = TRIALS.replace("usual", "A").replace("odd", "B") + "\n".join(rows)
    where = {"Subject": {"other_than": "test"}, "rt": {"above": 0, "below": 2500}}
    notes, names = [], {"A": "usual", "B": "odd"}
    data = read(folder, text, notes=notes, where=where, missing=-999, conditions=names)
    assert trials_of(data) == CLEAN and "condition 'filler'" in notes[0]
    assert data.counts.to_numpy().tolist() == [
        ["Read", 0, 9],
        ["where: Subject is not test", 1, 8],
        ["Has a response", 1, 7],
        ["missing: -999", 1, 6],
        ["where: rt above 0", 1, 5],
        ["where: rt below 2500", 1, 4],
        ["Matches an item", 1, 3],
    ]


def test_a_mark_is_no_category(folder):
    text = "Subject,item,condition,rt,n,cue\na,1,odd,3,.,none\nb,1,odd,3,2,.\nc,1,odd,3,-,tone"
    found = read(folder, text, covariates=["n", "cue"]).covariates
    np.testing.assert_array_equal(found["n"], [np.nan, 2, np.nan])
    assert found["cue"].fillna("missing").tolist() == ["none", "missing", "tone"]


@pytest.mark.parametrize("error", ["#DIV/0!", "#NAME?", "#ЗНАЧ!"])
def test_a_spreadsheets_error_is_a_missing_value(folder, error):
    found = read(folder, TRIALS.replace("410", error)).responses["rt"]
    np.testing.assert_array_equal(found, [300.5, np.nan, 2])


def test_a_voltage_may_be_negative_and_a_sentence_may_be_read_again(folder):
    text = "Subject,item,condition,block,Cz\na,1,odd,1,-3.5\na,1,odd,2,0"
    assert read(folder, text, responses="Cz", repetition="block").responses["Cz"].sum() == -3.5


def test_regions_are_found_from_positions(folder):
    rows = [f"a,{item},odd,{place},{place}" for item in "12" for place in range(1, 7)]
    text = "\n".join(["Subject,item,condition,position,rt", *rows])
    data = read(folder, text, regions={"before": -1, "verb": 0, "beyond": 2})
    assert data.responses["rt"].tolist() == [2, 3, 5, 3, 4, 6]
    assert data.parts["region"].tolist() == ["before", "verb", "beyond"] * 2


@pytest.mark.parametrize(
    ("columns", "rows", "stimuli"),
    [
        ("item,condition,position", ["1,usual,1", "1,odd,1", "2,odd,1", "1,usual,2"], [0, 0, 1, 2]),
        ("item,condition", ["1,usual", "1,odd", "2,usual", "2,odd"], [0, 1, 0, 2]),
        ("condition,position", ["usual,1", "odd,1", "odd,2"], [0, 1, 2]),
    ],
)
def test_a_beginning_that_items_share_is_one_stimulus(folder, columns, rows, stimuli):
    sentences = ["ann cooks rice", "ann reads rice", "ann cooks beans", "bob reads beans"]
    items = [
        Item(0, "", item.item, item.condition, sentence.split(), [2], {}, {})
        for item, sentence in zip(ITEMS, sentences, strict=True)
    ]
    text = "\n".join([f"Subject,rt,{columns}", *(f"a,1,{row}" for row in rows)])
    assert pd.factorize(read(folder, text, items).groups["stimulus"])[0].tolist() == stimuli


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        (TRIALS.replace("410", "4l0"), {}, "t.csv:3: `rt` should be a number, not '4l0'"),
        (TRIALS.replace("410", "-999"), {}, "t.csv:3: `rt` is -999"),
        (TRIALS.replace("410", "0"), {"where": {"rt": {"below": 900}}}, "t.csv:3: `rt` is 0"),
        (TRIALS.replace("410", "-1").replace("rt", "Zeit"), {"responses": "Zeit"}, "is -1"),
        (TRIALS.replace("b,", ","), {}, "t.csv:4: `Subject` is empty"),
        (TRIALS.replace("condition", "kind"), {}, "t.csv:2: .* needs a column `condition`"),
        (TRIALS.replace("usual", "u").replace("odd", "o"), {}, "no row matches an item"),
        (TRIALS.replace("odd", "rare"), {}, "t.csv:3: .* none has 'odd'"),
        (TRIALS + "b,2,usual.,1", {}, "t.csv:5: .* may be meant as 'usual'"),
        (TRIALS.replace(",1,", ",no1,").replace(",2,", ",no2,"), {}, "no item 'no1'"),
        (TRIALS + "b,9,odd,1", {}, "t.csv:5: .* set `own_items: true`"),
        (TRIALS, {"responses": "n400"}, "no column `n400`"),
        (TRIALS, {"where": {"condition": "odds"}}, "did you mean 'odd'"),
        (TRIALS, {"where": {"rt": {"above": 1000}}}, "no row is left"),
        (TRIALS + "c,1,odd,5", {"subject": None}, "t.csv:5: .* if the rows are trials"),
        (TRIALS + "B,2,odd,3", {}, "t.csv:5: 'b' and 'B' would be two values"),
        (TRIALS + "b,1,odd,3", {}, "t.csv:5: an earlier row is about the same word"),
        (TRIALS + "Subject,item,condition,time\nc,1,odd,3", {}, "t.csv:5: no column `rt`"),
        (TRIALS + "Subject;item;condition;rt\nc;1;odd;3", {}, "t.csv:5: .* another separator"),
        (IBEX + "b,1,odd,2,3", {}, "t.csv:17: has 5 cells"),
        ("Subject,item,condition,position,rt\na,1,odd,0,3", {}, "t.csv:2: positions count from 1"),
        ("Subject,item,condition,position,Word,rt\na,1,odd,1,really,3", {}, "item has 'ann'"),
        ("Subject,item,condition,Word,rt\na,1,odd,really,3", {}, "item has 'cooks'"),
        ("Subject,item,condition,region,rt\na,1,odd,x,3", {"regions": {"x": 0, "y": 1}}, "'y'"),
        ("Subject,item,condition,region,rt\na,1,odd,x,3", {"regions": {"y": 1}}, "no row is left"),
        ("Subject,rt\na,3", {}, "needs a column `item` or `condition`"),
    ],
)
def test_a_fault_is_named_with_its_row(folder, text, settings, message):
    with pytest.raises(SituspaceError, match=message):
        read(folder, text, **settings)

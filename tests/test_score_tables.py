"""The tables of scores and of training, against plain means of the same rows."""

from dataclasses import replace
from itertools import product
from statistics import fmean, median, stdev

import pandas as pd
import pytest

import synthetic
from helpers import write_world
from situspace.world.files import read_world_files
from synthetic import (
    GROUPS,
    MAIN,
    NETWORKS,
    OBJECTIVES,
    PAPER,
    STATUS,
    Report,
    assert_rows,
    by_model,
    held_out,
    mean,
    model_means,
    standard_error,
    study,
    where,
)

POOLS = {"": PAPER, " (entities by atoms)": ["atoms"]}
MODIFIERS = ["canonical", "place"]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    return Report(folder, **synthetic.tables())


@pytest.mark.parametrize(
    ("name", "average", "column"),
    [
        ("table_01", mean, "advantage"),
        ("table_01_shortfall", mean, "shortfall"),
        ("table_16", by_model, "advantage"),
    ],
)
def test_means_by_group(report, name, average, column):
    expected = [
        [MAIN[a], OBJECTIVES[o]]
        + [average(held_out(architecture=a, objective=o, group=g), column) for g in GROUPS]
        for a, o in product(MAIN, OBJECTIVES)
    ]
    assert_rows(report[name], ["Architecture", "Entities", "Synonym", "Pairing"], expected)
    assert report[name].notes == [
        "Each network and objective has 3 seeds on 2 splits, trained for 4 epochs. Seeds that "
        "share a space are averaged first, so each interval and test rests on the 2 spaces."
    ]


@pytest.mark.parametrize(
    ("name", "column"), [("table_02", "advantage"), ("table_02_shortfall", "shortfall")]
)
def test_means_by_modifier(report, name, column):
    expected = []
    for ending, group in product(POOLS, GROUPS):
        rows = held_out(architecture=list(MAIN), objective=POOLS[ending], group=group)
        means = [by_model(where(rows, modifiers=m), column) for m in [*MODIFIERS, MODIFIERS]]
        expected.append([GROUPS[group] + ending, *means])
    assert_rows(report[name], ["Group", "Canonical", "Place", "All"], expected)


@pytest.mark.parametrize(
    ("name", "networks", "group", "average", "parts"),
    [
        ("table_11", MAIN, "synonym", mean, {m: m for m in MODIFIERS}),
        ("table_12", NETWORKS, "pairing", by_model, {m: m for m in MODIFIERS} | {"all": MODIFIERS}),
    ],
)
def test_means_by_architecture_and_modifier(report, name, networks, group, average, parts):
    expected = []
    for a, o in product(networks, OBJECTIVES):
        rows = held_out(architecture=a, objective=o, group=group)
        means = [average(where(rows, modifiers=m)) for m in parts.values()]
        expected.append([networks[a], OBJECTIVES[o], *means])
    columns = ["Architecture", "Entities", *(f"{GROUPS[group]}: {part}" for part in parts)]
    assert_rows(report[name], columns, expected)


@pytest.mark.parametrize(("name", "phase"), [("table_17", "test"), ("table_18", "train")])
def test_descriptives(report, name, phase):
    expected = []
    for group, a in product(GROUPS, NETWORKS):
        rows = where(synthetic.scores(), phase=phase, group=group, architecture=a)
        sides = [where(rows, objective=o) for o in OBJECTIVES]
        row = [GROUPS[group], NETWORKS[a]]
        for average in (mean, by_model):
            row += [*map(average, sides), average(sides[1]) - average(sides[0])]
        expected.append(row + [standard_error(model_means(side)) for side in sides])
    names = list(OBJECTIVES.values())
    columns = [f"{level} {n}" for level in ("Sentences", "Models") for n in [*names, "Δ"]]
    columns = ["Group", "Architecture", *columns, *(f"SE {n}" for n in names)]
    assert_rows(report[name], columns, expected)


def test_floors_and_ceiling(report):
    expected = []
    for ending, group, name in product(POOLS, GROUPS, ["all", *MODIFIERS]):
        part = {"group": group, "modifiers": MODIFIERS if name == "all" else name}
        rows = held_out(architecture=list(MAIN), objective=POOLS[ending], **part)
        floors = where(synthetic.floors(), phase="test", **part)
        expected.append(
            [
                *(GROUPS[group] + ending, name),
                *(mean(where(floors, interpreter=i)) for i in synthetic.BASELINES),
                *(mean(rows), mean(rows, "ceiling"), mean(rows, "ceiling") - mean(rows)),
                fmean(row["advantage"] > row["ceiling"] for row in rows),
            ]
        )
    columns = ["Group", "Modifiers", "Constant prior", "Bag of words"]
    columns += ["Bag of words, hidden layer", "Networks", "Ceiling"]
    assert_rows(report["table_floors"], [*columns, "Shortfall", "Above ceiling"], expected)


def test_what_each_test_can_show(report):
    expected = []
    for group, label in GROUPS.items():
        floors = where(synthetic.floors(), phase="test", group=group)
        blind = max(by_model(where(floors, interpreter=i)) for i in [*synthetic.BASELINES][1:])
        best = max(
            synthetic.by_space(held_out(group=group, architecture=a, objective=o))
            for a, o in product(NETWORKS, OBJECTIVES)
        )
        ceiling = synthetic.by_space(held_out(group=group), "ceiling")
        expected.append([label, "2 to 4", "2 to 3", "1 to 2", blind, best, ceiling])
    columns = ["Group", "Sentences", "Distinct targets", "Novel targets", "Without word order"]
    assert_rows(report["table_tests"], [*columns, "Best network", "Perfect interpreter"], expected)


@pytest.mark.parametrize("winner", ["bag_of_words", "bag_of_words_hidden", "lstm"])
def test_the_best_bag_of_words_counts_and_none_is_pooled_with_the_networks(tmp_path, winner):
    def scored(rows, key, others):
        return [row | {"advantage": 1.5 if row[key] == winner else others} for row in rows]

    scores = scored(synthetic.scores(), "architecture", 1.0)
    scores = [
        r | {"advantage": -1.0} if r["architecture"] == "lstm" != winner else r for r in scores
    ]
    tables = {"scores": scores, "floors": scored(synthetic.floors(), "interpreter", 0.0)}
    report = Report(tmp_path, synthetic.with_control("lstm"), **synthetic.tables() | tables)
    test = report["table_tests"].rows[0]
    assert (test["Without word order"], test["Best network"]) == (1.5, 1)
    pooling = {"floors": "Networks", "modifiers": "All", "leakage": "Advantage"}
    for name, column in pooling.items():
        table = report[f"table_{name}"]
        assert table.rows[0][column] == 1 and table.notes[-1].endswith("without Bag.")


def test_a_test_that_lists_no_modifiers_calls_no_sentence_canonical(tmp_path, folder):
    world = write_world(folder, tests=("    modifiers: [place]\n", ""))
    own = replace(synthetic.study(), files=read_world_files(str(world)))
    report = Report(tmp_path, own, **synthetic.tables())
    rows = report["table_floors"].rows
    assert {row["Modifiers"] for row in rows if row["Group"] == "Pairing"} == {"all"}
    assert [pd.isna(row["Canonical"]) for row in report["table_02"].rows[:2]] == [False, True]
    assert "Pairing: canonical" not in report["table_12"].columns
    drawn = Report(tmp_path, synthetic.study(splits="drawn")).items.values()
    assert not [item for item in drawn if "by modifier" in item.title and not item.lacking]


@pytest.mark.parametrize(
    ("blind", "note"),
    [
        (1.9, "The Pairing test does not need word order"),
        (1.2, "The Pairing test does not show"),
        (0.9, "Many sentences share"),
    ],
)
def test_the_report_says_when_a_test_does_not_need_word_order(tmp_path, blind, note):
    tables = {
        "scores": [row | {"advantage": 1.0, "ceiling": 2.0} for row in synthetic.scores()],
        "floors": [
            row | {"advantage": blind if row["group"] == "pairing" else 0.0}
            for row in synthetic.floors()
        ],
    }
    report = Report(tmp_path, **synthetic.tables() | tables)
    assert report["table_tests"].notes[0].startswith(note)
    assert report["table_tests"].facts["blind"] == ["Pairing"] * (blind > 1)


def test_leakage(report):
    expected = []
    for ending, group, status in product(POOLS, GROUPS, ["equivalent", "entailed", "novel"]):
        texts = [f"{group} {index}" for index in STATUS if STATUS[index] == status]
        rows = held_out(objective=POOLS[ending], sentence=texts)
        expected.append(
            [
                *(GROUPS[group] + ending, status),
                *(len(texts) + ((group, status) == ("pairing", "novel")), len(texts)),
                *(mean(rows, column) for column in ("advantage", "ceiling", "shortfall")),
                0.25 if status == "novel" else 0,
                mean(where(rows, unstable=False), "shortfall"),
            ]
        )
    columns = ["Group", "Status", "Held out", "Evaluated", "Advantage", "Ceiling", "Shortfall"]
    assert_rows(report["table_leakage"], [*columns, "Unstable", "Shortfall if stable"], expected)


def test_variation_between_spaces(report):
    expected = []
    for ending, group in product(POOLS, GROUPS):
        spaces = [held_out(group=group, objective=POOLS[ending], seed=s) for s in ([0, 2], 1)]
        measures = {
            name: [mean(rows, name.lower()) for rows in spaces]
            for name in ("Ceiling", "Advantage", "Shortfall")
        }
        if not ending:
            measures["Entity effect"] = [
                mean(where(rows, objective="entities")) - mean(where(rows, objective="truth"))
                for rows in spaces
            ]
        expected += [[GROUPS[group] + ending, n, *own, stdev(own)] for n, own in measures.items()]
    assert_rows(report["table_spaces"], ["Group", "Measure", "Space 0", "Space 1", "SD"], expected)


def test_how_training_ended(report):
    expected = []
    for ending, a in product(POOLS, NETWORKS):
        rows = where(synthetic.histories(), architecture=a, objective=POOLS[ending])
        swept = "0.002 (4), 0.005 (2)" if ending else "0.002 (8), 0.005 (4)"
        best = where(rows, best=True)
        expected.append(
            [
                *(NETWORKS[a] + ending, swept if a == "rope" else "0.005", "held out", 2),
                median(row["train_loss"] for row in where(rows, epoch=4)),
                median((row["held_out_synonym"] + row["held_out_pairing"]) / 2 for row in best),
            ]
        )
    columns = ["Architecture", "Peak rate", "Epoch chosen by", "Chosen epoch"]
    columns += ["Final training MSE", "Held-out described score"]
    assert_rows(report["table_training"], columns, expected)


@pytest.mark.parametrize("name", ["02", "floors", "leakage", "spaces", "training"])
def test_a_table_says_what_it_pools_and_a_further_objective_only_adds_rows(report, tmp_path, name):
    tables = {
        key: where(getattr(synthetic, key)(), objective=PAPER) for key in ("scores", "histories")
    }
    paper = Report(tmp_path, study(objectives=[]), **synthetic.tables() | tables)
    two, three = paper[f"table_{name}"], report[f"table_{name}"]
    assert three.cells()[: len(two.rows)] == two.cells()
    pooled = "of the models without entities and with entities, pooled."
    assert two.notes == [f"Each row is {pooled}"]
    assert three.notes == [f"Rows that name no objective are {pooled}"]


def test_observations(report):
    expected = [
        [label, *row] for label in GROUPS.values() for row in [(1, 6, 2, 36), (2, 4, 4, 36)]
    ]
    assert_rows(report["table_13"], ["Group", "Split", "Train", "Test", "Models"], expected)
    assert report["table_13"].notes == ["That makes 1,152 observations."]


def test_counts_of_competitors(report):
    def summary(*counts):
        return [len(counts), fmean(counts), stdev(counts), median(counts), min(counts), max(counts)]

    columns = ["N", "Mean", "SD", "Median", "Min", "Max"]
    groups = {"Synonym": [2] * 8, "Pairing": range(1, 9), "All": [2] * 8 + [*range(1, 9)]}
    expected = [[split, name, *summary(*groups[name])] for split in (1, 2) for name in groups]
    assert_rows(report["table_14"], ["Split", "Group", *columns], expected)
    expected = [
        [1, "Synonym", "Train", *summary(*[2] * 6)],
        [1, "Synonym", "Test", *summary(2, 2)],
        [1, "Pairing", "Train", *summary(3, 4, 5, 6, 7, 8)],
        [1, "Pairing", "Test", *summary(1, 2)],
        [2, "Synonym", "Train", *summary(*[2] * 4)],
        [2, "Synonym", "Test", *summary(*[2] * 4)],
        [2, "Pairing", "Train", *summary(1, 2, 5, 7)],
        [2, "Pairing", "Test", *summary(3, 4, 6, 8)],
    ]
    assert_rows(report["table_15"], ["Split", "Group", "Phase", *columns], expected)

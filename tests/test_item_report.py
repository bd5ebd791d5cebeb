"""The tables and figures of an item experiment, on measures whose summaries are known."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import synthetic
from situspace.analysis.item_contrasts import item_contrasts
from situspace.experiment.items import WORD_MEASURES, Item
from situspace.io.files import read_table, write_json
from situspace.report.page import render_page
from situspace.report.verdicts import judgements
from situspace.study.claims import ITEM_CLAIMS
from situspace.study.paths import space_name
from situspace.workflow.jobs.report import paragraph

SEEDS, PROBE = 6, "does(ann,singing)"
CELLS = list(product(["easy", "hard <b>"], "123"))
ITEMS = [
    Item(row, "", item, condition, ["ann", "sings", "indoors"], [2], {PROBE: f"|{PROBE}|"}, {})
    for row, (condition, item) in enumerate(CELLS, 1)
]
CLAIMS = """
Harder:
  where: {measure: online_surprisal}
  plus: {condition: hard <b>}
  minus: {condition: easy}
  above: 1
Last: {plus: {word: indoors, probe: "does(ann,singing)"}, below: -5}
Long: {needs: {epochs: 99}, plus: {measure: hidden_change}, above: -9}
Language: {plus: {measure: exact_surprisal}, above: -9}
Vectors: {plus: {probe: "does(ann,singing)", given: "does(bob,singing)"}, above: 0}
"""


@pytest.fixture(scope="module")
def measures():
    rng = np.random.default_rng(0)
    slopes, model = (
        rng.normal(1, 0.5, SEEDS),
        {"architecture": "gru", "objective": "truth", "split": 1},
    )
    return pd.DataFrame(
        model
        | {"seed": seed, "space": seed, "row": item.row, "experiment": "", "item": item.item}
        | {"condition": item.condition, "position": place, "word": word, "critical": place == 2}
        | {
            name: rng.normal(0, 0.1)
            + slopes[seed] * (item.condition != "easy")
            + 0.3 * int(item.item)
            + 0.5 * seed
            for name in (*WORD_MEASURES, PROBE)
        }
        for seed, item in product(range(SEEDS), ITEMS)
        for place, word in enumerate(item.words, 1)
    )


@pytest.fixture(scope="module")
def report(measures, tmp_path_factory):
    own = {
        "architectures": ["gru"],
        "entities": [False],
        "objectives": [],
        "splits": [1],
        "seeds": SEEDS,
        "spaces": SEEDS,
    }
    study = replace(synthetic.study({ITEM_CLAIMS: CLAIMS}, **own), items=ITEMS)
    spaces = {
        space_name(index): {PROBE: [1.0, 1, 0, 0], "does(bob,singing)": [1.0, 0, *[index % 2] * 2]}
        for index in range(SEEDS)
    }
    contrasts = {"statistics/item_contrasts": item_contrasts(measures)}
    return synthetic.Report(
        tmp_path_factory.mktemp("items"), study, measures=measures, **spaces, **contrasts
    )


def by_seed(measures, column, condition, position=2):
    rows = measures[(measures["condition"] == condition) & (measures["position"] == position)]
    return rows[column].to_numpy().reshape(SEEDS, -1).mean(axis=1)


def summary(values):
    return [values.mean(), *stats.ttest_1samp(values, 0).confidence_interval()]


def test_a_logarithmic_axis_has_plain_numbers(tmp_path):
    study = synthetic.study(splits=[0, 1, 2])
    figure = synthetic.Report(tmp_path, study, histories=synthetic.histories())["figure_course"]
    labels = [own.get_text() for own in figure.axes[0].get_yticklabels(which="both")]
    assert any(labels) and not any("$" in text for text in labels)


def effects_with(report, folder, measures):
    names = map(space_name, range(SEEDS))
    spaces = {name: read_table(report.study.paths.table(name)) for name in names}
    return synthetic.Report(folder, report.study, measures=measures, **spaces)["table_effects"].rows


def test_an_infinite_measure_gets_no_share_and_no_verdict(report, measures, tmp_path):
    never = measures.assign(online_surprisal=np.where(measures["condition"] == "easy", 1, np.inf))
    row = effects_with(report, tmp_path, never)[0]
    assert (row["Models that show it"], row["Verdict"]) == (None, "not defined for every model")


def test_only_claims_that_need_no_network_are_judged_if_it_has_not_learnt(
    report, measures, tmp_path
):
    rows = effects_with(report, tmp_path, measures.assign(learnt=measures["seed"] > 0))
    assert all("have learnt" in row["Verdict"] and row["Lower"] is None for row in rows[:3])
    assert rows[3:] == report["table_effects"].rows[3:] and rows[3]["Verdict"] == "holds"


def test_condition_means(report, measures):
    for name, title, column, margin in (
        ("table_conditions", "Hidden-state change", "hidden_change", "± (3)"),
        ("table_conditions_language", "Syntactic surprisal", "syntactic_surprisal", "± (1)"),
    ):
        for row in report[name].rows:
            mean, _, upper = summary(by_seed(measures, column, row["Condition"]))
            assert [row[title], row[margin]] == pytest.approx([mean, upper - mean])
    expected = [[c, PROBE, *summary(by_seed(measures, PROBE, c))] for c in ("easy", "hard <b>")]
    synthetic.assert_rows(
        report["table_probes"], ["Condition", "Probe", "Inference", "Lower", "Upper"], expected
    )


def test_a_contrast_is_tested_against_its_variation_between_models(report, measures):
    row = report["table_contrasts"].rows[0]
    differences = np.subtract(
        *(by_seed(measures, "online_surprisal", c) for c in ("easy", "hard <b>"))
    )
    assert (row["Measure"], row["Contrast"]) == ("online surprisal", "easy − hard <b>")
    assert row["Estimate"] == pytest.approx(differences.mean())
    assert [row["Lower"], row["Upper"]] == pytest.approx(summary(differences)[1:], abs=0.03)


def test_with_one_item_a_contrast_is_the_paired_t_test(measures):
    own = measures.query("item == '1'")
    row = item_contrasts(own).iloc[0]
    test = stats.ttest_rel(*(by_seed(own, "online_surprisal", c) for c in ("easy", "hard <b>")))
    assert [row["t"], row["df"], row["p"]] == pytest.approx(
        [test.statistic, 5, test.pvalue], rel=1e-3
    )
    assert "one seed" in item_contrasts(own.query("seed == 0"))["reason"].iloc[0]


def test_effects_and_the_share_of_models(report, measures):
    harder, last, long, _, vectors = report["table_effects"].rows
    values = np.subtract(*(by_seed(measures, "online_surprisal", c) for c in ("hard <b>", "easy")))
    assert [harder[key] for key in ("Ours", "Lower", "Upper")] == pytest.approx(summary(values))
    assert 0 < harder["Models that show it"] == (values > 1).mean() < 1
    assert last["Ours"] == pytest.approx(measures.query("position == 3")[PROBE].mean())
    verdicts = [row["Verdict"] for row in (harder, last, long)]
    assert verdicts == ["undecided at this size", "does not hold", "no verdict"]
    assert [vectors["Ours"], vectors["Models that show it"]] == pytest.approx(
        [(1 - 1 / 3) / 2, 0.5]
    )


def test_the_figures_plot_the_means(report, measures):
    for name, column in (("figure_words", "online_surprisal"), ("figure_probes", PROBE)):
        line = report[name].axes[0].containers[0][0]
        expected = [by_seed(measures, column, "easy", place).mean() for place in (1, 2, 3)]
        assert list(line.get_xdata()) == [-1, 0, 1]
        assert list(line.get_ydata()) == pytest.approx(expected)
    points = [own[0].get_xdata()[0] for own in report["figure_conditions"].axes[0].containers]
    assert points == pytest.approx(
        [by_seed(measures, "online_surprisal", c).mean() for c in ("easy", "hard <b>")]
    )


def test_only_the_network_that_decides_gives_the_verdict_and_the_example(
    report, measures, tmp_path
):
    turned = measures.assign(architecture="lstm", online_surprisal=-measures["online_surprisal"])
    claims = "Up: {plus: {measure: online_surprisal}, above: 0}"
    settings = report.study.settings.model_dump() | {
        "architectures": ["gru", "lstm"],
        "splits": [0],
    }
    for name, verdict, sign in (("gru", "holds", 1), ("lstm", "does not hold", -1)):
        own = synthetic.study({ITEM_CLAIMS: claims}, **settings | {"decided_by": {"network": name}})
        both = pd.concat([measures, turned]).assign(split=0)
        both = synthetic.Report(tmp_path, replace(own, items=ITEMS), measures=both)
        (claim,) = judgements({"effects": {"facts": both["table_effects"].facts}}).values()
        assert (claim.verdict, claim.is_swayed) == (verdict, True)
        first = both["table_example"].rows[0]
        expected = by_seed(measures[measures["item"] == "1"], "online_surprisal", "easy").mean()
        assert first["Sentence"] == "ann [sings] indoors"
        assert first["Online surprisal"] == pytest.approx(sign * expected)
        axes = both["figure_conditions"].axes[0]
        means = [sign * by_seed(measures, "online_surprisal", c).mean() for c, _ in CELLS[::3]]
        assert [part[0].get_xdata()[0] for part in axes.containers] == pytest.approx(means)
        assert [label.get_text() for label in axes.get_yticklabels()] == ["easy", "hard <b>"]


def test_without_claims_the_answer_gives_the_direction_of_a_contrast(report):
    tables = {"table_contrasts": {"facts": report["table_contrasts"].facts}}
    page = render_page(report.study, [], tables, {}, [], {}, False)
    assert "the online surprisal is higher in “hard &lt;b&gt;” than in “easy”" in page


def test_peoples_n400_stands_next_to_the_networks_with_a_note_on_its_sign(
    report, measures, tmp_path
):
    claims = "N: {plus: {measure: n400}, above: 0, people: [EEG]}"
    human = {"human": {"file": "people.csv", "responses": ["rt", "EEG"], "source": "Ann (2020)"}}
    own = synthetic.study({ITEM_CLAIMS: claims}, **report.study.settings.model_dump() | human)
    own = replace(own, items=ITEMS, state_measures=["n400"])
    means = [
        {"experiment": "", "condition": c, "response": r, "mean": 1.0, "rows": 1, "critical": True}
        for c, r in product(["easy", "hard <b>"], ["rt", "EEG"])
    ]
    made = synthetic.Report(tmp_path, own, measures=measures.assign(n400=1.0), human_means=means)
    titles = [axes.get_title("left") for axes in made["figure_human_means"].axes]
    assert titles[:2] == ["Network: N400", "People: EEG"]
    notes = [made[name].notes for name in ("table_effects", "table_human_means")]
    for texts in [*notes, [made.items["figure_human_means"].caption]]:
        assert "points the opposite way" in " ".join(texts)


@pytest.mark.parametrize("balanced", [True, False])
def test_the_methods_name_only_the_packages_that_fitted_and_credit_the_data(
    report, measures, tmp_path, balanced
):
    rows = measures if balanced else measures[measures["row"] != 1]
    human = {"human": {"file": "people.csv", "responses": ["rt"], "source": "Ann (2020)"}}
    own = synthetic.study(**report.study.settings.model_dump() | human)
    tables = {"item_contrasts": item_contrasts(rows), "space": {"a": [1.0]}}
    tables["corpus"] = {"consistent": [True], "frequency": [1]}
    paths = synthetic.Report(tmp_path, own, **tables).study.paths
    versions = tmp_path / "versions.json"
    write_json(versions, dict.fromkeys(["R", "lme4", "lmerTest", "emmeans"], "9"))
    files = [*map(paths.table, tables), versions], [tmp_path / "methods.json", paths.methods]
    paragraph(
        synthetic.job(own, *files, spaces=[paths.space(0)], trials={}, models={}, versions={})
    )
    text = paths.methods.read_text(encoding="utf-8")
    assert "R 9" in text and "data: Ann (2020)." in text
    assert [name in text for name in ("lme4", "lmerTest", "emmeans")] == [not balanced] * 3

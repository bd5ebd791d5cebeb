"""The opening of a report, learning curves, and the comparison of two studies."""

import shutil

import pandas as pd
import pytest
from scipy import stats

import synthetic
from helpers import ROOT
from situspace import compare, open_study
from situspace.analysis.learning import perfect_training_score
from situspace.cli import main
from situspace.experiment.splits import partition
from situspace.report.catalogue import catalogue
from situspace.space.vectors import Space
from synthetic import Report, by_space, held_out

CLAIMS = """
Big enough: {needs: {seeds: 3, splits: 2, epochs: 4}, plus: {architecture: gru}, above: -9}
Too few: {needs: {seeds: 5, epochs: 750}, plus: {architecture: [gru, srn]}, above: -9}
Elsewhere: {only: {space: situations}, plus: {architecture: gru}, above: -9}
Novel: {plus: {status: novel}, above: -9}
"""


def test_the_summary(tmp_path):
    report = Report(tmp_path, **synthetic.tables())
    rows = {row["Network"]: row for row in report["table_summary"].rows}
    own = by_space(held_out(architecture="lstm", objective="entities", group="pairing"))
    assert rows["LSTM with entities"]["Pairing"] == pytest.approx(own)
    assert rows["Perfect interpreter"]["Synonym"] == pytest.approx(
        by_space(held_out(group="synonym"), "ceiling")
    )
    points = [part[0].get_xdata()[0] for part in report["figure_summary"].axes[1].containers]
    assert points == pytest.approx([row["Pairing"] for row in rows.values()][:-1])
    best = max(list(rows.values())[:-1], key=lambda row: row["Pairing"])
    note = report["table_summary"].notes[1]
    assert f"to {best['Pairing']:.2f} ± " in note and f"({best['Network']}). A perfect" in note


def test_the_summary_figure_shows_an_interval_that_reaches_below_zero(tmp_path):
    tables = synthetic.tables()
    tables["scores"] = [row | {"advantage": 0.1 * row["space"]} for row in tables["scores"]]
    axes = Report(tmp_path, **tables)["figure_summary"].axes[0]
    assert axes.get_xlim()[0] < axes.dataLim.x0 < -0.1


def test_a_study_that_is_too_small_gives_no_verdict_and_says_what_it_needs(tmp_path):
    table = Report(tmp_path, synthetic.study({"claims.yaml": CLAIMS}), **synthetic.tables())[
        "table_findings"
    ]
    verdicts = {row["Claim"]: row["Verdict"] for row in table.rows}
    assert verdicts == {"Big enough": "holds", "Too few (GRU only)": "no verdict", "Novel": "holds"}
    assert table.notes[-1].endswith("would need: 5 seeds, 750 epochs and SRN.")
    novel = [
        r
        for r in held_out(objective=synthetic.PAPER)
        if synthetic.STATUS[int(r["sentence"][-1])] == "novel"
    ]
    assert table.rows[-1]["Ours"] == pytest.approx(by_space(novel))


def test_the_mean_score_counts_each_sentence_by_its_frequency(tmp_path):
    scores = pd.DataFrame(
        {
            "architecture": "gru",
            "objective": "truth",
            "split": 0,
            "phase": "train",
            "seed": [0, 0, 1, 1],
            "space": 0,
        }
        | {"sentence": ["a", "b"] * 2, "described": [1, 0, 0.8, 0.4]}
    )
    sentences = {"sentence": ["a", "b"], "repeats": 1, "frequency": [3.0, 1.0]}
    study = synthetic.study({"score.csv": "paper_score\n0.5"}, splits=[0])
    (row,) = Report(tmp_path, study, scores=scores, sentences=sentences)["table_learning"].rows
    assert [row["Score"], row["Paper's"]] == pytest.approx([(0.75 + 0.7) / 2, 0.5])


def test_truth_values_and_learning_curves(tmp_path):
    scores = pd.DataFrame(synthetic.scores()).eval("balanced_accuracy = described")
    scores = scores.eval("all_right = ceiling_described")
    settings = synthetic.study().settings.model_dump()
    networks = settings["networks"] | {
        "lstm": settings["networks"]["gru"] | {"fraction": 0.25, "label": "Less"}
    }
    study = synthetic.study(
        None, "all_right", networks=networks, space=settings["space"] | {"kind": "situations"}
    )
    report = Report(tmp_path, study, scores=scores)
    first, rows = (
        report["table_truth_values"].rows[0],
        held_out(architecture="gru", objective="truth", group="synonym"),
    )
    expected = [by_space(rows, column) for column in ("described", "ceiling_described")]
    assert [first["Situations right"], first["Sentences all right"]] == pytest.approx(expected)
    line = report["figure_learning_curve"].axes[0].containers[0][0]
    less = by_space(
        held_out(architecture="lstm", objective="truth", group="synonym"), "ceiling_described"
    )
    assert list(line.get_xdata()) == [0.25, 1]
    assert list(line.get_ydata()) == pytest.approx([less, expected[1]])


def test_fractions_are_nested_and_their_other_sentences_are_not_called_trained(small):
    study = open_study("tiny.yaml", training={"fraction": 0.5})
    sentences = study.sentences().query("consistent")
    less, half, whole = (set(partition(sentences, 1, 0, 7, f).training) for f in (0.1, 0.5, 1))
    assert less < half < whole and len(half) == round(len(whole) / 2)
    phases = study.train(study.trials[0]).scores().set_index("sentence")["phase"]
    seen = phases.index.isin(study.trials[0].trained_on(sentences)["sentence"])
    assert set(phases[seen]) == {"train"} and set(phases[~seen]) == {"test", "unused"}


def test_a_perfect_training_score_is_that_of_the_targets():
    corpus = pd.DataFrame({"formula": ["|a|", "|b|", "|b|"], "repeats": [3, 1, 9]})
    corpus = corpus.assign(consistent=True, held_out_1=[None, None, "g"])
    space = Space(pd.DataFrame({"a": [1, 0.5, 0.5, 0], "b": [0, 0, 1, 1]}))
    assert perfect_training_score(corpus, space, 1) == pytest.approx((3 * 0.5 + 1) / 4)


@pytest.mark.long
def test_seeds_that_share_a_space_are_compared_as_one(small):
    for name, epochs in (("a", 1), ("b", 2)):
        settings = "seeds=4", "spaces=2", f"training={{epochs: {epochs}}}"
        small.make("scores", "--config", f"study={name}", *settings)
    a, b = (
        pd.read_parquet(f"data/runs/{name}/scores.parquet")
        .query("phase == 'test' and group == 'synonym'")
        .groupby("space")["advantage"]
        .mean()
        for name in "ab"
    )
    welch = stats.ttest_ind(b, a, equal_var=False).confidence_interval()
    assert compare("a", "b").cells.loc[0, ["lower", "upper"]].tolist() == pytest.approx(welch)


def test_only_the_papers_world_gets_the_papers_numbers(folder):
    def shown(name):
        study = open_study(ROOT / f"data/studies/{name}.yaml")._study
        return {i.name for i in catalogue(study).values() if i.shown and not i.lacking}

    own = shown("template")
    assert {"table_summary", "table_anova", "figure_training_gru"} <= own
    assert not any(character.isdigit() for name in own for character in name)
    assert {"table_01", "figure_25"} <= shown("quick") and "table_anova" not in shown("quick")


def test_the_page_opens_with_the_question_the_answer_and_the_warnings(finished):
    page = (finished / "reports/tiny/index.html").read_text()
    parts = [
        "<h1>",
        'id="answer"',
        "<img",
        "An example sentence",
        'id="verdicts"',
        "How far to trust it",
        "flatters the scores",
        'id="appendix"',
    ]
    assert sorted(parts, key=page.index) == parts
    assert "(s)" not in page and "The Synonym test is about a known meaning in new words." in page


@pytest.mark.long
def test_two_studies_side_by_side(finished, folder, capsys):
    shutil.copytree(finished.run, "data/runs/tiny")
    folder.write("tiny.yaml", (finished / "tiny.yaml").read_text())
    folder.make(
        "scores",
        "--config",
        "study=short",
        "training={epochs: 2}",
        "entities=false",
        "architectures=gru",
    )
    (_, cell), other = compare("tiny", "short").cells.iterrows()
    a, b = (
        pd.read_parquet(f"data/runs/{name}/scores.parquet")
        .query("phase == 'test' and group == 'synonym' and architecture == 'gru' and not entities")
        .groupby("seed")["advantage"]
        .mean()
        for name in ("tiny", "short")
    )
    welch = stats.ttest_ind(b, a, equal_var=False).confidence_interval()
    assert (cell["group"], other[1]["group"]) == ("synonym", "pairing")
    assert cell[["difference", "lower", "upper"]].tolist() == pytest.approx(
        [b.mean() - a.mean(), *welch]
    )
    assert main(["compare", "tiny", "short"]) == 0
    assert f"{cell['difference']:+.3f}" in capsys.readouterr().out
    assert (folder / "reports/tiny/comparisons/tiny_short_advantage.png").exists()


def test_a_network_may_be_named_like_a_condition_of_the_catalogue(small):
    whole = {"whole": {"family": "gru", "width": 4}}
    study = open_study("tiny.yaml", networks=whole, architectures="whole")._study
    assert not catalogue(study)["figure_training_whole"].lacking

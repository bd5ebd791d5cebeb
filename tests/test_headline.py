"""The report of a study in a binary space, and what each kind of study is told of its limits."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest

import synthetic
from helpers import ROOT, write_world
from situspace.errors import SituspaceError
from situspace.io.documents import parse_yaml
from situspace.report.abstract import asked, trust
from situspace.report.contents import NUMBERED
from situspace.report.table import Table
from situspace.study.claims import claims_of
from situspace.study.config import load_study
from synthetic import GROUPS, MAIN, PAPER, Report, binary_report, by_model, by_space, mean, where

SCORES = ("mcc", "all_right")


def held_out(**wanted):
    return where(synthetic.binary_scores(), phase="test", **wanted)


def with_competitor(rows):
    return [row for row in rows if not np.isnan(row["advantage"])]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return binary_report(tmp_path_factory.mktemp("run"))


def test_the_summary_has_mcc_with_all_right_beside_it(report):
    table = report["table_summary"]
    columns = [f"{label}{end}" for label in GROUPS.values() for end in ("", ", share all right")]
    assert table.columns == ["Network", *columns]
    own = held_out(architecture="gru", objective="truth")
    expected = [by_space(where(own, group=g), score) for g, score in product(GROUPS, SCORES)]
    first, *_, last = synthetic.values(table)
    assert first[1:] == pytest.approx(expected) and last[1:] == [1] * 4
    panels = report["figure_summary"].axes
    for axes, (score, group) in zip(panels, product(SCORES, GROUPS), strict=True):
        assert axes.get_title() == GROUPS[group]
        assert axes.get_xlabel() == f"held-out {'mcc' if score == 'mcc' else 'share all right'}"
        point = axes.containers[0][0].get_xdata()[0]
        assert point == pytest.approx(by_space(where(own, group=group), score))
    best = max(table.rows[:-1], key=lambda row: row["Pairing"])
    right = best["Pairing, share all right"]
    assert f"({best['Network']}, with {right:.0%} all right). A perfect" in table.notes[1]


def test_advantage_covers_the_sentences_that_have_a_competitor(report):
    first, *_, perfect, share = report["table_advantage"].rows
    rows = with_competitor(held_out(group="pairing"))
    own = where(rows, architecture="gru", objective="truth")
    assert first["Pairing"] == pytest.approx(by_space(own))
    assert perfect["Pairing"] == pytest.approx(by_space(rows, "ceiling"))
    assert [share["Synonym"], share["Pairing"]] == pytest.approx([1, 2 / 6])
    assert report.items["table_19_shortfall"].lacking


def test_a_language_without_competitors_has_no_advantage(tmp_path, report):
    scores = pd.DataFrame(synthetic.binary_scores()).assign(advantage=np.nan, ceiling=np.nan)
    *others, share = Report(tmp_path, report.study, scores=scores)["table_advantage"].cells()
    assert {cell for row in others for cell in row[1:]} == {"–"} and share[1:] == ["0.00"] * 2


@pytest.mark.parametrize("headline", SCORES)
def test_numbered_tables_and_baselines_take_the_headline(tmp_path, headline):
    report = binary_report(tmp_path, headline)
    own = held_out(architecture="gru", objective="truth", group="pairing")
    assert report["table_01"].rows[0]["Pairing"] == pytest.approx(mean(own, headline))
    assert report["table_16"].rows[0]["Pairing"] == pytest.approx(by_model(own, headline))
    bar = report["figure_01"].axes[0].containers[0][1]
    assert bar.get_height() == pytest.approx(by_model(own, headline))
    floors = where(synthetic.floors(), phase="test", group="synonym")
    blind = where(floors, interpreter="bag_of_words_hidden")
    networks = held_out(architecture=list(MAIN), objective=PAPER, group="synonym")
    first = report["table_floors"].rows[0]
    assert [first["Bag of words, hidden layer"], first["Networks"], first["Ceiling"]] == (
        pytest.approx([mean(blind, headline), mean(networks, headline), 1])
    )
    test = report["table_tests"].rows[0]
    bags = blind, where(floors, interpreter="bag_of_words")
    assert test["Without word order"] == pytest.approx(max(by_model(b, headline) for b in bags))
    assert test["Perfect interpreter"] == 1


def shown(made):
    """Return the words that head an item's numbers, and the numbers."""
    if isinstance(made, Table):
        return " ".join(
            [*made.columns, *(str(next(iter(row.values()))) for row in made.rows)]
        ), made.cells()
    words = " ".join(f"{axes.get_xlabel()} {axes.get_ylabel()}" for axes in made.axes)
    return words, [axes.dataLim.bounds for axes in made.axes]


@pytest.mark.long
@pytest.mark.parametrize("headline", SCORES)
def test_an_item_names_the_advantage_only_if_its_numbers_rest_on_it(tmp_path, headline):
    plain = binary_report(tmp_path / "plain", headline)
    scores = pd.read_parquet(plain.study.paths.table("scores"))
    parts = ["described", "competing", "advantage", "ceiling", "shortfall"]
    scores[parts] = scores[parts] / 2
    halved = Report(tmp_path / "halved", plain.study, **synthetic.tables() | {"scores": scores})
    resting = []
    for name, item in plain.items.items():
        if not item.lacking and plain.study.paths.table("scores") in item.inputs:
            (words, numbers), (_, others) = shown(plain[name]), shown(halved[name])
            named = re.search(
                "advantage|shortfall|described", f"{item.title} {item.caption} {words}", re.I
            )
            assert bool(named) == (repr(numbers) != repr(others)), name
            resting += [name] * bool(named)
    numbered = ["table_01_shortfall", "table_02_shortfall"]
    assert set(resting) == {"table_advantage", *numbered, *(NUMBERED[name] for name in numbered)}


def test_the_report_counts_what_each_test_leaves_out(report):
    table = report["table_left_out"]
    why = "it is always true (0 to 1); it is true in no unit of the space (0 to 2)"
    assert synthetic.values(table) == [
        ["Synonym", "2 to 4", "2 to 4", "0", None],
        ["Pairing", "3 to 5", "2 to 4", "0 to 3", why],
    ]
    (note,) = table.notes
    assert note.startswith("The Pairing test scores 2 to 4 of the 3 to 5 sentences")
    assert note in trust(report.study, {"table_left_out": {"notes": table.notes}})


def test_training_sentences_get_mcc_beside_their_comprehension_score(tmp_path):
    model = {"architecture": "gru", "objective": "truth", "split": 0, "seed": 0, "space": 0}
    scores = {"sentence": ["a", "b"], "described": [1, 0.6], "mcc": [1, 0.2], "all_right": [1, 0]}
    sentences = {"sentence": ["a", "b"], "repeats": 1, "frequency": [3.0, 1.0]}
    study = synthetic.study(None, "mcc", splits=[0])
    report = Report(
        tmp_path, study, scores=model | scores | {"phase": "train"}, sentences=sentences
    )
    (note,) = report["table_learning"].notes
    assert "mcc of 0.80, 75% of them all right, and a mean comprehension score of 0.90" in note


CLAIMS = """
Unnamed: {plus: {group: pairing}, above: 0}
Correlation: {response: mcc, plus: {group: pairing}, above: 0, paper: 0.4}
Advantage: {response: advantage, plus: {group: pairing}, above: 0}
Alone: {response: advantage, plus: {group: pairing, modifiers: place}, above: 0}
Absent: {plus: {architecture: srn}, above: 0}
"""


@pytest.mark.parametrize(
    ("headline", "responses", "paper"),
    [("mcc", ["mcc", "mcc"], 0.4), ("all_right", ["advantage", "all_right"], None)],
)
def test_the_response_of_a_claim_in_a_binary_space(tmp_path, headline, responses, paper):
    table = binary_report(tmp_path, headline, {"claims.yaml": CLAIMS})["table_findings"]
    *judged, alone = table.rows
    assert [row["Response"] for row in judged] == [*responses, "advantage"]
    for row in judged:
        rows = held_out(group="pairing", objective=PAPER)
        rows = with_competitor(rows) if row["Response"] == "advantage" else rows
        assert row["Ours"] == pytest.approx(by_space(rows, row["Response"]))
    assert judged[1].get("Paper's") == paper
    assert (alone["Claim"], alone["Verdict"]) == ("Alone", "not defined for its sentences")
    notes = " ".join(table.notes)
    assert "a competitor, which are 66.7% of" in notes and "does not have: “Absent”." in notes


def test_a_claim_on_mcc_keeps_its_row_in_a_fuzzy_space(tmp_path):
    report = Report(tmp_path, synthetic.study({"claims.yaml": CLAIMS}), scores=synthetic.scores())
    unnamed, correlation, *_ = report["table_findings"].rows
    assert unnamed["Response"] == "advantage"
    assert correlation["Verdict"] == "not defined in a fuzzy space"


def test_a_claim_on_the_whole_world_needs_a_reader(tmp_path):
    study = synthetic.study({"claims.yaml": "All: {response: world_mcc, plus: {}, above: 0.5}"})
    scores = synthetic.scores()
    (row,) = Report(tmp_path, study, scores=scores)["table_findings"].rows
    assert row["Verdict"] == "not defined without a reader"
    read = [row | {"world_mcc": 0.75} for row in scores]
    (row,) = Report(tmp_path, study, scores=read)["table_findings"].rows
    assert (row["Ours"], row["Verdict"]) == (0.75, "holds")


@pytest.mark.parametrize("headline", SCORES)
def test_the_general_claims_take_the_headline(tmp_path, headline):
    first = binary_report(tmp_path, headline)["table_findings"].rows[0]
    rows = where(synthetic.binary_scores(), group="synonym", objective=PAPER)
    gap = [by_space(where(rows, phase=phase), headline) for phase in ("train", "test")]
    assert first["Response"] == headline and first["Ours"] == pytest.approx(gap[0] - gap[1])


def test_equal_scores_show_no_effect_whatever_their_rounding(tmp_path):
    scores = pd.DataFrame(synthetic.scores())
    scores["mcc"] = np.where(scores["phase"] == "train", 1, 1 - 1e-15)
    first = Report(tmp_path, synthetic.study(None, "mcc"), scores=scores)["table_findings"].rows[0]
    assert (first["Ours"], first["Verdict"]) == (0, "does not hold")


def test_a_new_study_of_the_papers_world_has_claims_on_mcc():
    claims = claims_of(load_study(overrides={"world": "frank2009"}), {"word": "Word"})
    assert claims["Word has a generalisation gap"].response == "mcc"
    assert claims["In chosen situations, the GRU beats RoPE on Basic"].response == "advantage"


def test_a_network_of_unknown_kind_is_on_neither_side_of_recurrence():
    networks = synthetic.study().settings.model_dump()["networks"]
    networks["lstm"] = {"module": "mine.py:Mine", "width": 4}
    claim = claims_of(synthetic.study(networks=networks), {"g": "G"})[
        "Recurrent networks beat the others on G"
    ]
    assert claim.architectures == {"gru", "rope", "rope_h80"}


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("{plus: {}, above: 1.5}", "never hold, because in mcc its contrast lies between -1 and 1"),
        ("{response: all_right, plus: {}, minus: {phase: train}, below: -1}", "between -1 and 1"),
        ("{plus: {}, above: 0, paper: 0.7}", "name the `response` of which `paper` is a value"),
    ],
)
def test_a_number_on_the_scale_of_the_advantage_is_refused(folder, claim, message):
    world = write_world(folder)
    sound = "Sound: {response: advantage, plus: {}, above: 1.5, paper: 1.7}"
    folder.write("own/reference/claims.yaml", f"{sound}\nMine: {claim}\n")
    with pytest.raises(SituspaceError, match=rf"^\S*claims\.yaml:2.*{message}"):
        load_study(overrides={"world": str(world)})


def test_every_shipped_claim_names_its_response():
    files = [*ROOT.glob("data/studies/claims/*"), *ROOT.glob("data/worlds/*/reference/claims.yaml")]
    claims = [c for path in files for c in parse_yaml("", path.read_text("utf-8")).data.values()]
    assert len(files) >= 3 and all("response" in claim for claim in claims)


COSTS = {
    "flatters the scores": {"training": {"validation": "held_out"}},
    "The space is fuzzy": {"space": {"kind": "competitive"}},
    "never whether it covers them": {"space": {"kind": "competitive"}},
    "All seeds share one vector space": {"spaces": 1},
    "Tukey's test": {"statistics": {"method": "paper"}},
    "selected as in the 2026 paper": None,  # It needs both the paper's method and its selection.
}
CHOICES = [
    {},
    {"extends": "paper"},
    {"statistics": {"selection": True}},
    *filter(None, COSTS.values()),
]


@pytest.mark.parametrize("choice", CHOICES, ids=str)
def test_a_report_gives_the_cost_of_just_those_choices_that_the_study_makes(choice):
    text = " ".join(trust(load_study(overrides={"world": "template"} | choice), {}))
    expected = [cost for cost, own in COSTS.items() if own == choice or "extends" in choice]
    assert [cost for cost in COSTS if cost in text] == expected


def test_an_archived_study_says_what_stands_for_mcc():
    archive = {"archive": str(ROOT / "reports/exact/archive")}
    study = load_study([ROOT / "data/studies/exact.yaml"], archive)
    assert "The share all right stands in its place" in " ".join(trust(study, {}))
    assert not re.search("mcc|advantage", " ".join(asked(study)))
    assert {claim.response for claim in claims_of(study, {}).values()} == {
        "advantage",
        "balanced_accuracy",
    }

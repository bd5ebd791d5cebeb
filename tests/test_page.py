"""The page's answer follows from the numbers, and is never stronger than they are."""

import html
import re

import pandas as pd
import pytest

import synthetic
from helpers import ROOT
from situspace.analysis.claims import FAILS, HOLDS, NO_VERDICT, UNDECIDED
from situspace.errors import SituspaceError
from situspace.io.files import read_json
from situspace.report.abstract import trust
from situspace.report.general.finding_tables import verdict_table
from situspace.report.page import render_page
from situspace.report.verdicts import MIXED, answers, judgements
from situspace.study.config import load_study
from synthetic import Report, held_out, mean, where

CLAIMS = """
Sure: {plus: {phase: train}, minus: {phase: test}, above: -50}
Absurd: {plus: {phase: train}, minus: {phase: test}, above: 50}
Large: {plus: {phase: train}, minus: {phase: test}, above: -50, needs: {seeds: 30}}
"""


def row(name, verdict, network=None, decides=True, needs=(), small=False):
    own = {"Claim": name, "Network": network, "Verdict": verdict, "Claimed": "above 0"}
    own |= {"Ours": 0.123, "Lower": 0.1, "Upper": 0.2}
    return own | {"name": name, "decides": decides, "needs": [*needs], "small": small}


def tables_of(*rows):
    return {"table_effects": {"facts": verdict_table([*rows], {}, []).facts}}


def part(page, start, end):
    """Return the plain text from the element with one id up to some markup."""
    markup = page.split(f'id="{start}">')[1].split(end)[0]
    return " ".join(html.unescape(re.sub("<[^>]*>", "", markup)).split())


def opening(study, tables):
    page = render_page(study, [], tables, {}, [], {}, False)
    return part(page, "answer", "</div>"), part(page, "limits", "</li>")


def made(report, *names):
    return {name: read_json(synthetic.write(report, name)["json"]) for name in names}


@pytest.mark.parametrize(
    ("verdicts", "answer"),
    [
        ([HOLDS, HOLDS], "Yes"),
        ([FAILS, FAILS], "No"),
        ([UNDECIDED], "Undecided"),
        ([UNDECIDED, HOLDS], "Only partly shown"),
        ([UNDECIDED, FAILS], "Not shown"),
        ([FAILS, HOLDS], "Only in part"),
        ([HOLDS, NO_VERDICT], "No verdict"),
        ([HOLDS, "not defined for every model"], "No verdict"),
    ],
)
def test_a_question_is_answered_by_all_its_claims(verdicts, answer):
    rows = [row(f"Claim {n}", verdict) for n, verdict in enumerate(verdicts)]
    study = synthetic.study(decided_by={"questions": {"Is it <so>?": [r["name"] for r in rows]}})
    assert opening(study, tables_of(*rows))[0].startswith(f"Is it <so>? {answer}. ")


@pytest.mark.parametrize("other", [[], [row("B", HOLDS) | {"Claim": "B (GRU only)"}]])
def test_a_claim_that_is_missing_or_narrowed_answers_nothing(other):
    settings = synthetic.study(decided_by={"questions": {"So?": ["A", "B"]}}).settings
    assert answers(settings, judgements(tables_of(row("A", HOLDS), *other)))[0][1] == "No verdict"


def test_a_claim_counts_once_however_many_networks_are_judged():
    pairs = [(HOLDS, HOLDS), (HOLDS, FAILS), (HOLDS, UNDECIDED), (HOLDS, NO_VERDICT)]
    rows = [
        row(str(n), v, name)
        for n, two in enumerate(pairs)
        for v, name in zip(two, "ab", strict=True)
    ]
    claims = judgements(tables_of(*rows))
    assert [claim.verdict for claim in claims.values()] == [HOLDS, MIXED, UNDECIDED, NO_VERDICT]
    assert "Of the 4 claims, 1 holds," in opening(synthetic.study(), tables_of(*rows))[0]


def test_the_network_that_decides_gives_the_answer_and_an_opposite_verdict_is_told():
    study = synthetic.study(decided_by={"network": "gru", "questions": {"So?": "A"}})
    tables = tables_of(row("A", FAILS, "GRU"), row("A", HOLDS, "LSTM", decides=False))
    answer, limit = opening(study, tables)
    assert "So? No. “A” does not hold. But it holds for the network “LSTM”." in answer
    assert "another of the study's networks has the opposite verdict on 1 claim" in limit


@pytest.mark.parametrize("small", [True, False])
def test_the_first_limit_is_that_there_is_no_verdict(small):
    tables = tables_of(row("A", NO_VERDICT, needs=["5 seeds", "LSTM"], small=small))
    answer, limit = opening(synthetic.study(), tables)
    assert ("too small" in answer) == ("too small" in limit) == small
    assert limit.endswith("it would need 5 seeds and LSTM.")


def test_a_studys_own_claims_are_its_answer(tmp_path):
    study = synthetic.study({"claims.yaml": CLAIMS}, claims="claims.yaml")
    report = Report(tmp_path, study, **synthetic.tables())
    tables = made(report, "table_findings")
    assert tables["table_findings"]["columns"][:2] == ["Claim", "Verdict"]
    answer, limit = opening(study, tables)
    assert "Of the 3 claims, 1 holds, 1 does not hold and 1 gets no verdict" in answer
    assert "“Absurd” does not hold" in answer and "too small for a verdict on 1 of its 3" in limit


@pytest.mark.parametrize(
    ("synonym", "pairing", "start"),
    [(1.9, 1.85, "On every test"), (1.9, 1.7, "On some tests"), (1.7, 0.5, "On no test")],
)
def test_without_claims_the_best_network_answers_and_no_control_does(
    tmp_path, synonym, pairing, start
):
    scores = pd.DataFrame(synthetic.scores()).assign(ceiling=2.0)
    best = scores["group"].map({"synonym": synonym, "pairing": pairing})
    scores["advantage"] = scores["architecture"].map({"lstm": 2, "rope": 0.1}).fillna(best)
    report = Report(tmp_path, synthetic.with_control("lstm"), scores=scores)
    answer, _ = opening(report.study, made(report, "table_summary"))
    assert answer.startswith(start)
    assert re.findall(r"was (\d\.\d\d)", answer) == [f"{synonym:.2f}", f"{pairing:.2f}"]


def test_a_verdict_that_the_headline_would_change_is_marked(tmp_path):
    scores = pd.DataFrame(synthetic.binary_scores())
    trained = (scores["phase"] == "train") * 1.0
    claims = "Gap: {response: advantage, plus: {phase: train}, minus: {phase: test}, above: 0}"
    for mcc, changed in ((trained, False), (-trained, True)):
        own = scores.assign(advantage=trained, mcc=mcc)
        report = Report(
            tmp_path, synthetic.study({"claims.yaml": claims}, "mcc", claims="c"), scores=own
        )
        tables = made(report, "table_findings")
        assert ("at least 1 verdict would change" in opening(report.study, tables)[0]) == changed
        assert "a wrong meaning can get a perfect score" in " ".join(trust(report.study, tables))


def test_the_example_is_a_middling_sentence_of_the_hardest_test(tmp_path):
    rows = where(synthetic.scores(), split=2)
    described = {"pairing 2": -0.9, "pairing 3": 0.2, "pairing 5": -0.1, "pairing 7": 0.8}
    for name in ("described", "advantage"):
        rows = [r | {name: described.get(r["sentence"], 1)} for r in rows]
    rows = [r for r in rows if r["sentence"] != "pairing 7"]
    table = Report(
        tmp_path, synthetic.study(splits=[2]), scores=rows, competitors=synthetic.competitors()
    )["table_example"]
    assert table.facts["sentence"] == "pairing 5" and len(table.facts["ruled_out"]) == 6
    own = held_out(split=2, sentence="pairing 5", objective=synthetic.PAPER)
    expected = [
        [label, -0.1, mean(where(own, architecture=name), "competing")]
        for name, label in synthetic.MAIN.items()
    ]
    main = where(own, architecture=[*synthetic.MAIN])
    perfect = [mean(main, f"ceiling_{side}") for side in ("described", "competing")]
    synthetic.assert_rows(table, table.columns, [*expected, ["Perfect interpreter", *perfect]])


@pytest.mark.parametrize(
    ("decision", "message"),
    [
        ("{network: gur}", r"s.yaml:2.*unknown network 'gur'.*gru"),
        ("{questions: {Why: Entity vectors help on Pairin}}", r"s.yaml:2.*unknown claim.*Pairing"),
        ("{questions: {Why: []}}", r"s.yaml:2"),
    ],
)
def test_a_decision_that_names_nothing_is_refused(folder, decision, message):
    with pytest.raises(SituspaceError, match=message):
        load_study([folder.write("s.yaml", f"world: template\ndecided_by: {decision}\n")])


def test_a_study_may_leave_out_the_network_that_decides():
    study = load_study([ROOT / "data/studies/erp2021.yaml"], {"architectures": "wider"})
    assert "Chosen" not in opening(study, tables_of(row("A", HOLDS)))[0]

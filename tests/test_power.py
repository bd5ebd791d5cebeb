"""The number of seeds that a claim needs, against R and against simulation."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import synthetic
from situspace.analysis.claims import Claim
from situspace.analysis.power import replicates_needed
from situspace.analysis.r_bridge import start_r


@pytest.mark.parametrize("sd", [0.01, 0.06, 0.137, 2])
@pytest.mark.parametrize(
    ("claim", "effect"),
    [
        ({"above": 0}, 0.05),
        ({"above": 0, "response": "mcc"}, 0.025),
        ({"above": 0, "paper": 0.04}, 0.04),
        ({"below": 0.05, "paper": -0.04}, 0.09),
        ({"above": 0, "paper": 0.04, "effect": 0.02}, 0.02),
    ],
)
def test_one_bound_needs_what_rs_power_analysis_says(claim, effect, sd):
    theirs = start_r().r["power.t.test"](
        delta=effect, sd=sd, power=0.8, type="one.sample", tol=1e-9
    )
    assert replicates_needed(Claim(plus={}, **claim), sd) == max(np.ceil(theirs.rx2("n")[0]), 2)


def test_two_bounds_are_decided_four_times_in_five():
    count = replicates_needed(Claim(plus={}, above=-0.05, below=0.05), 0.08)
    samples = np.random.default_rng(0).normal(0, 0.08, (20_000, count))
    lower, upper = stats.ttest_1samp(samples, 0, axis=1).confidence_interval()
    assert 0.79 < np.mean((lower > -0.05) & (upper < 0.05)) < 0.83


def test_one_seed_gives_no_number():
    assert replicates_needed(Claim(plus={}, above=0), pd.Series([1.0]).std()) is None


def test_the_findings_give_the_share_of_seeds_and_the_number_needed(tmp_path):
    scores = pd.DataFrame(synthetic.scores()).assign(space=0)
    scores["advantage"] = scores["seed"].map({0: -0.02, 1: 0.04, 2: 0.1})
    claims = "Open: {plus: {}, above: 0, paper: 0.04}\nClear: {plus: {}, above: -1}"
    study = synthetic.study({"claims.yaml": claims}, spaces=1)
    table = synthetic.Report(tmp_path, study, scores=scores)["table_findings"]
    assert [row[-2:] for row in table.cells()] == [["67%", "20"], ["100%", "–"]]
    assert any("Fix the size in advance" in note for note in table.notes)

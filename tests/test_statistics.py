"""The mixed models, against lme4 itself and the authors' results."""

import numpy as np
import pandas as pd
import pytest

from helpers import ROOT
from situspace.analysis.claims import FAILS, HOLDS, UNDECIDED, Claim, contrast_by_seed, interval
from situspace.analysis.mixed_models import _r_frame, fit_cell
from situspace.analysis.r_bridge import call_r, start_r
from situspace.study.config import load_study

RECURRENT = {"a - b": True, 'c") + q(': True, "é": False}


def simulate(seeds=3, slope=0.0):
    rng = np.random.default_rng(0)
    names = ["architecture", "entities", "split", "seed", "sentence"]
    levels = [RECURRENT, [False, True], [1, 2], range(seeds), range(24)]
    rows = pd.MultiIndex.from_product(levels, names=names).to_frame(index=False)
    model, sentence = rows.index // 24, rows["sentence"]
    advantage = (
        0.3 * (rows["architecture"] == "é")
        + (0.2 + slope * rng.normal(size=24)[sentence]) * rows["entities"]
        + rng.normal(0, 0.3, 24)[sentence]
        + rng.normal(0, 0.05, len(rows))[model]
        + rng.normal(0, 0.1, len(rows))
    )
    phase = np.where(sentence % 2 == rows["split"] % 2, "test", "train")
    return rows.assign(advantage=advantage, group="g", phase=phase, space=rows["seed"] % 3)


@pytest.mark.parametrize(
    "formula",
    [
        "arch * entity + (1|sentence) + (1|model_id)",
        "arch + (1|sentence) + (0+entity|sentence) + (1|arch:sentence) + (0+phase|model_id)",
        "phase + (1+entity+is_recurrent|sentence) + (1|space) + (1|space:sentence)",
        "arch + (1|sentence)",
        "arch + (1+entity+phase|space)",
    ],
)
def test_the_fast_deviance_is_lme4s(formula):
    start_r().r("""
    compare <- function(data, text) {
      data <- as_factors(data)
      formula <- model_formula(text)
      both <- sapply(c(TRUE, FALSE), function(reml) {
        ours <- deviance_problem(formula, design_blocks(data), reml)
        theta <- ours$start + seq_along(ours$start) / 7
        parsed <- lme4::lFormula(formula, data, REML = reml, control = unchecked())
        theirs <- do.call(lme4::mkLmerDevfun, parsed)
        c(ours$deviance(unname(theta)), theirs(unname(theta[theta_names(parsed$reTrms)])))
      })
      list(result = data.frame(ours = both[1, ], theirs = both[2, ]))
    }""")
    result = call_r("compare", _r_frame(simulate(), RECURRENT, "advantage"), formula)["result"]
    np.testing.assert_allclose(result["ours"], result["theirs"], rtol=1e-9)


def test_selection_finds_the_simulated_effects():
    tables = fit_cell(
        simulate(slope=0.2).assign(space=0).query("split == 1"), "g", "test", RECURRENT
    )
    formula = tables["selection"]["formula"][0]
    assert "(0+entity|sentence)" in formula and "arch:entity" not in formula
    contrasts = tables["pairwise"].query("condition == 'all'").set_index(["first", "second"])
    assert contrasts.loc[("a - b", "é"), "estimate"] == pytest.approx(-0.3, abs=0.06)
    assert (contrasts["p"] < 0.05).tolist() == [False, True, True]
    assert tables["entity_effects"]["estimate"][0] > 0


def test_correlated_slopes_are_found_when_asked_for():
    rows = simulate().assign(space=0).query("split == 1").copy()
    shared = np.random.default_rng(1).normal(0, 0.3, (24, 3)) @ [[1, 0.8], [0.4, 0], [0, 0.4]]
    rows["advantage"] += shared[rows["sentence"], 0] * rows["entities"]
    rows["advantage"] += shared[rows["sentence"], 1] * (rows["architecture"] == "é")
    tables = fit_cell(rows, "g", "test", RECURRENT, correlate=True)
    assert "(1+entity+is_recurrent|sentence)" in tables["selection"]["formula"][0]


@pytest.mark.parametrize(
    ("rows", "formula", "reason"),
    [
        (simulate(seeds=1), "", "one seed"),
        (simulate().assign(advantage=1.0), "", "constant"),
        (simulate().assign(group="other"), "", "fewer than two sentences"),
        (simulate().query("split == 1"), "split + (1|sentence)", "R could not fit"),
    ],
)
def test_a_cell_that_cannot_be_fitted_says_why(rows, formula, reason):
    tables = fit_cell(rows, "g", "test", RECURRENT, formula=formula)
    assert reason in tables["selection"]["reason"][0]
    assert tables["anova"].empty


def test_claims():
    claim = Claim(plus={"entities": True}, minus={"entities": False}, above=0)
    values = contrast_by_seed(simulate(), claim)
    lower, upper = interval(values)
    assert lower < 0.2 < upper
    assert upper - lower == pytest.approx(2 * 4.303 * values.std() / 3**0.5, rel=1e-3)
    assert contrast_by_seed(simulate().query("entities"), claim) is None
    level = Claim(plus={}, above=-1, below=1)
    intervals = [(-0.5, 0.5), (0.5, 1.5), (1.1, 2), (np.nan, np.nan)]
    assert [level.verdict(*own) for own in intervals] == [HOLDS, UNDECIDED, FAILS, UNDECIDED]


@pytest.mark.parametrize(
    "group",
    [
        "word",
        "basic_event",
        *(pytest.param(g, marks=pytest.mark.long) for g in ("sentence", "complex_event")),
    ],
)
def test_the_published_f_values_and_contrasts(shared, group):
    settings = load_study([ROOT / "data/studies/published.yaml"]).settings
    recurrent = {name: settings.networks[name].is_recurrent for name in settings.architectures}
    scores = pd.read_parquet(shared / "published/scores.parquet")
    tables = fit_cell(
        scores, group, "test", recurrent, formula=settings.statistics.formulas["test"][group]
    )

    def published(kind):
        name = group if "event" in group else f"{group}_group"
        return pd.read_csv(shared / f"published/statistics/results_test_{name}_{kind}.csv")

    np.testing.assert_allclose(tables["anova"]["F"], published("anova")["F value"], rtol=0.01)
    ours = tables["pairwise"].set_index(["condition", "first", "second"])
    theirs = pd.concat(
        [published("arch_pairwise").assign(entity="all"), published("arch_by_entity")]
    )
    for row in theirs.rename(columns={"p.value": "p"}).itertuples():
        condition = {"noent": "truth", "ent": "entities"}.get(row.entity, "all")
        own = ours.loc[(condition, *row.contrast.lower().replace("attn_", "").split(" - "))]
        assert (own["estimate"], own["p"]) == pytest.approx((row.estimate, row.p), abs=0.001)
    effects = published("entity_effect")["estimate"]
    # Without an interaction we give one effect, which the authors repeat for each architecture.
    own = tables["entity_effects"]["estimate"].to_numpy()[-len(effects) :]
    assert np.abs(own + effects.to_numpy()).max() < 0.001


@pytest.mark.long
def test_free_selection_gives_the_published_gap_model(shared):
    scores = pd.read_parquet(shared / "published/scores.parquet")
    recurrent = {name: name in ("srn", "gru", "lstm") for name in scores["architecture"].unique()}
    published = pd.read_csv(shared / "published/statistics/results_gap_word_group_anova.csv")
    anova = fit_cell(scores, "word", "gap", recurrent)["anova"]
    np.testing.assert_allclose(anova["F"], published["F value"], rtol=0.01)

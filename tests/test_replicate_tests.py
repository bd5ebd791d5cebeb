"""The tests of a new study, against SciPy, lme4 and R's repeated-measures ANOVA."""

from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import synthetic
from situspace.analysis.fit_files import fit_identity, read_fits
from situspace.analysis.mixed_models import fit_mixed_model
from situspace.analysis.r_bridge import call_r, start_r
from situspace.io.digests import derive_seed
from situspace.io.files import read_json

RECURRENT = {"a - b": True, "gru": True, "é": False}
MODEL = ["architecture", "objective", "split", "seed"]


def study():
    """Eight seeds share four spaces, which lack some sentences. One network varies much more."""
    rows = synthetic.simulate(RECURRENT, seeds=8).query("sentence < 8").reset_index(drop=True)
    rows["space"] = rows["seed"] % 4
    rng = np.random.default_rng(1)

    def noise(*term):
        return rng.normal(0, 0.1, len(rows))[rows.groupby(list(term)).ngroup()]

    own = noise(*MODEL, "phase") + noise("space", "architecture")
    mcc = rows["advantage"] + np.where(rows["architecture"] == "gru", 3, 1) * own
    mcc += noise("space") + noise("space", "sentence") + noise("space", "phase") + noise(*MODEL)
    return rows.assign(mcc=mcc, advantage=np.nan).query("sentence != space or space == 0")


def fit(rows, phase, **options):
    options = {"response": "mcc", "method": "replicates", "select": False} | options
    return fit_mixed_model(rows, "g", phase, RECURRENT, **options)


@pytest.fixture(scope="module")
def held_out():
    """The rows that are to be left out have scores that would spoil every test."""
    rows = study()
    others = [{"phase": "unused"}, {"phase": "validation"}, {"split": 0}, {"group": "other"}]
    spoilt = pd.concat([rows, *(rows.assign(mcc=9.0, **other) for other in others)])
    models = rows.query("phase == 'test'").groupby([*MODEL, "space"], as_index=False)["mcc"].mean()
    return models, fit(spoilt, "test"), spoilt


def assert_paired_tests(found, pairs):
    tests = [stats.ttest_rel(*pair) for pair in pairs]
    raw = sorted(test.pvalue for test in tests)
    expected = [
        [
            np.mean(first - second),
            *(test.statistic, test.df, *test.confidence_interval()),
            min(1, max(p * (len(raw) - i) for i, p in enumerate(raw) if p <= test.pvalue)),
        ]
        for test, (first, second) in zip(tests, pairs, strict=True)
    ]
    assert_allclose(found[["estimate", "t", "df", "lower", "upper", "p"]], expected)


def test_networks_are_compared_by_paired_t_tests_with_holms_adjustment(held_out):
    models, tables, _ = held_out
    assert tables["pairwise"]["p"].min() < 0.3
    for condition, rows in [("all", models), *models.groupby("objective")]:
        means = rows.pivot_table("mcc", "space", "architecture")
        found = tables["pairwise"][tables["pairwise"]["condition"] == condition]
        pairs = list(combinations(RECURRENT, 2))
        assert list(zip(found["first"], found["second"], strict=True)) == pairs
        assert_paired_tests(found, [(means[a], means[b]) for a, b in pairs])


def test_so_are_the_objectives(held_out):
    models, tables, _ = held_out
    found = tables["entity_effects"]
    assert list(found["architecture"]) == ["all", *RECURRENT]
    assert set(found["contrast"]) == {"entities - truth"}
    parts = [models, *(models[models["architecture"] == name] for name in RECURRENT)]
    means = [rows.pivot_table("mcc", "space", "objective") for rows in parts]
    pairs = [(table["entities"], table["truth"]) for table in means]
    assert_paired_tests(found[:1], pairs[:1])
    assert_paired_tests(found[1:], pairs[1:])


@pytest.fixture(scope="module")
def r():
    start_r().r("""
    plain_lmer <- function(data, text) {
      old <- options(contrasts = c("contr.sum", "contr.poly"))
      on.exit(options(old))
      data[names(data) != "mcc"] <- lapply(data[names(data) != "mcc"], factor)
      control <- lme4::lmerControl("bobyqa")
      model <- suppressMessages(lmerTest::lmer(paste("mcc ~", text), data, control = control))
      list(anova = cbind(effect = rownames(anova(model)), as.data.frame(anova(model))))
    }
    greenhouse_geisser <- function(cells, larger, smaller) {
      design <- expand.grid(phase = factor(1:2), arch = factor(1:3))
      model <- lm(as.matrix(cells) ~ 1)
      table <- anova(
        model, M = formula(larger), X = formula(smaller), idata = design, test = "Spherical"
      )
      list(test = data.frame(F = table$F[1], p = table$`G-G Pr`[1]))
    }""")


def lmer(rows, formula):
    data = rows.assign(model_id=rows.groupby(MODEL).ngroup())
    data = data.rename(columns={"architecture": "arch", "objective": "entity"})
    columns = ["mcc", "arch", "entity", "split", "phase", "space", "sentence", "model_id"]
    return call_r("plain_lmer", data[columns], formula)["anova"].set_index("effect")


def test_each_effect_of_the_gap_has_the_more_cautious_of_two_tests(held_out, r):
    rows, spoilt = study().query("objective == 'truth'"), held_out[2].query("objective == 'truth'")
    tables = fit(spoilt, "gap")
    formula = "arch + phase + split + arch:phase + (1|sentence) + (1|model_id) + (1|space)"
    formula += " + (1|space:sentence) + (1|model_id:phase) + (1|space:phase)"
    assert tables["selection"]["formula"].item() == formula
    mixed, found = lmer(rows, formula), tables["anova"].set_index("effect")
    models = rows.groupby([*MODEL, "space", "phase"], as_index=False)["mcc"].mean()
    cells = models.pivot_table("mcc", "space", ["architecture", "phase"]).set_axis(
        [*"uvwxyz"], axis=1
    )
    nested = {
        "arch": ("~ arch", "~ 1"),
        "phase": ("~ phase", "~ 1"),
        "arch:phase": ("~ arch * phase", "~ arch + phase"),
    }
    for effect, formulas in nested.items():
        tests = {
            "replicates": call_r("greenhouse_geisser", cells, *formulas)["test"].iloc[0].tolist(),
            "mixed model": mixed.loc[effect, ["F value", "Pr(>F)"]].tolist(),
        }
        name = max(tests, key=lambda name: tests[name][1])
        assert found.loc[effect, "test"] == name
        assert found.loc[effect, ["F", "p"]].tolist() == pytest.approx(tests[name], rel=0.01)
    assert set(found.loc[list(nested), "test"]) == {"replicates", "mixed model"}


@pytest.mark.parametrize("scale", [1, 1e-5])
def test_the_papers_method_has_the_by_model_term_without_selection(r, scale):
    """The scores may also lie very close to their ceiling."""
    rows = study().query("objective == 'truth' and split == 1 and space == 0")
    found = fit(rows.assign(mcc=1 - scale * rows["mcc"]), "gap", method="paper")["anova"]
    expected = lmer(rows, "arch * phase + (1|sentence) + (1|model_id) + (1|model_id:phase)")
    assert_allclose(found[["F", "den_df"]], expected[["F value", "DenDF"]], rtol=0.01)


def test_a_single_network_with_a_space_for_each_seed_has_a_gap_model():
    rows = study().query("architecture == 'gru' and objective == 'truth' and split == 1")
    tables = fit(rows.query("seed < 4"), "gap")
    formula = "phase + (1|sentence) + (1|model_id) + (1|model_id:phase)"
    assert tables["selection"]["formula"].item() == formula
    assert tables["anova"]["p"].between(0, 1).item() and tables["pairwise"].empty


def test_splits_that_each_have_one_phase_are_not_tested_beside_the_gap():
    rows = study().query("objective == 'truth' and space == 0")
    tables = fit(rows.assign(phase=np.where(rows["split"] == 1, "test", "train")), "gap")
    assert list(tables["anova"]["effect"]) == ["arch", "phase", "arch:phase"]
    assert tables["selection"]["warnings"].item() == ""


def test_scores_at_ceiling_get_no_made_up_p():
    rows = study().query("split == 1 and seed < 4").copy()
    perfect = (rows["architecture"] != "gru") | (rows["phase"] == "train")
    rows["all_right"] = 1.0 * (perfect | (rows["mcc"] > rows["mcc"].median()))
    train, test, gap = (fit(rows, p, response="all_right") for p in ("train", "test", "gap"))
    assert "constant" in train["selection"]["reason"].item() and train["pairwise"].empty
    assert gap["anova"]["p"].between(0, 1).all() and gap["selection"]["warnings"].item() == ""
    pooled = test["pairwise"].query("condition == 'all'")
    assert pooled["p"].isna().tolist() == [False, True, False]
    assert pooled["estimate"].iloc[1] == 0


def test_drawn_splits_whose_seeds_all_score_alike_have_no_model():
    rows = study().query("split == 1 and seed < 3")
    rows = rows.assign(split=rows["seed"] + 1, mcc=1.0 * (rows["architecture"] == "gru"))
    assert "no error to test" in fit(rows, "gap", drawn=True)["selection"]["reason"].item()


def test_sentences_without_a_competitor_are_left_out_of_a_model_of_the_advantage():
    rows = study().query("objective == 'truth' and space == 0")
    rows = rows.assign(advantage=rows["mcc"].where(rows["sentence"] > 1))
    found, expected = fit(rows, "test", response="advantage"), fit(rows.dropna(), "test")
    assert len(expected["anova"]) == 3
    pd.testing.assert_frame_equal(found["anova"], expected["anova"])


@pytest.mark.parametrize(
    ("method", "select", "formula", "reused"),
    [
        ("paper", True, "", True),
        ("paper", False, "phase + (1|sentence)", True),
        ("paper", False, "", False),
        ("replicates", True, "", False),
        ("replicates", False, "phase + (1|sentence)", False),
    ],
)
def test_an_older_archives_fit_is_reused_only_if_its_model_is_unchanged(
    tmp_path, monkeypatch, method, select, formula, reused
):
    rows = study().query("architecture == 'gru' and objective == 'truth' and space == 0")
    rows = rows.query("split == 1")
    report = synthetic.Report(tmp_path, synthetic.study(architectures=["gru"]), scores=rows)
    seed = derive_seed(report.study.settings.seed, "statistics", "g", "gap")
    options = [[("gru", True)], formula, select, False, 0.05, seed]
    stored = {"selection": [{"formula": "archived", "fitted": True, "warnings": ""}]}
    archived = {fit_identity(rows, "g", "gap", "mcc", options): stored}
    monkeypatch.setattr(type(report.study), "archive", SimpleNamespace(fits=lambda: archived))
    file = synthetic.fit(report, "g", "gap", "mcc", formula, method=method, selection=select)
    assert (read_fits([file], "selection")["formula"].item() == "archived") == reused
    assert reused or read_json(file)["anova"]

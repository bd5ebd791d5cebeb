"""The mixed models, against closed forms, lme4 itself and the authors' results."""

from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, stats

import synthetic
from helpers import ROOT
from situspace.analysis.mixed_models import COLUMNS, _r_frame, fit_mixed_model
from situspace.analysis.r_bridge import call_r, start_r
from situspace.errors import SituspaceError
from situspace.io.files import read_table
from situspace.study.config import load_study
from situspace.workflow.jobs import fits as fit_jobs

RECURRENT = {"a - b": True, 'c") + q(': True, "é": False}
simulate = partial(synthetic.simulate, RECURRENT)


def r_frame(rows):
    return _r_frame(rows.assign(replicate=rows["space"]), RECURRENT, "advantage")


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
@pytest.mark.parametrize("share", [1, 0.8])
def test_the_fast_deviance_is_lme4s(formula, share):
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
    rows = simulate(seeds=2).sample(frac=share, random_state=0)
    result = call_r("compare", r_frame(rows), formula)["result"]
    assert_allclose(result["ours"], result["theirs"], rtol=1e-9)


def test_selection_finds_the_simulated_effects():
    tables = fit_mixed_model(
        simulate(slope=0.2).assign(space=0).query("split == 1"), "g", "test", RECURRENT
    )
    formula = tables["selection"]["formula"][0]
    assert "(0+entity|sentence)" in formula and "arch:entity" not in formula
    contrasts = tables["pairwise"].query("condition == 'all'").set_index(["first", "second"])
    assert contrasts.loc[("a - b", "é"), "estimate"] == pytest.approx(-0.3, abs=0.06)
    assert (contrasts["p"] < 0.05).tolist() == [False, True, True]
    assert tables["entity_effects"]["estimate"][0] > 0


@pytest.mark.long
def test_correlated_slopes_are_found_when_asked_for():
    rows = simulate().assign(space=0).query("split == 1").copy()
    shared = np.random.default_rng(1).normal(0, 0.3, (24, 3)) @ [[1, 0.8], [0.4, 0], [0, 0.4]]
    rows["advantage"] += shared[rows["sentence"], 0] * (rows["objective"] == "entities")
    rows["advantage"] += shared[rows["sentence"], 1] * (rows["architecture"] == "é")
    tables = fit_mixed_model(rows, "g", "test", RECURRENT, correlate=True)
    assert "(1+entity+is_recurrent|sentence)" in tables["selection"]["formula"][0]


@pytest.mark.parametrize(
    ("rows", "formula", "reason"),
    [
        (simulate(seeds=1), "", "one seed"),
        (simulate().assign(advantage=1.0), "", "constant"),
        (simulate().assign(group="other"), "", "fewer than two sentences"),
        (simulate().query("split == 1"), "split + (1|sentence)", "`split`, which takes one value"),
        (simulate(), "arch + (1|sentence:model_id)", "a level for every score"),
        (simulate().query("space == 0 or phase == 'train'"), "", "one seed"),
        (
            simulate(seeds=4).query("space == 0 or phase == 'train'"),
            "",
            "only one of the spaces",
        ),
        (simulate().query("sentence < 2"), "", "a level for every score"),
        (  # Each model has all its sentences right, or all wrong.
            simulate().assign(advantage=lambda t: 1.0 * (t.index // 24 % 5 > 1)),
            "",
            "account for every score",
        ),
        (
            simulate().assign(
                advantage=lambda t: t["sentence"] + t["split"] + (t["objective"] == "truth")
            ),
            "",
            "all seeds give the same",
        ),
        (
            simulate().assign(advantage=lambda t: t["advantage"].where(t.index != 1)),
            "",
            "not numbers",
        ),
    ],
)
def test_a_cell_that_cannot_be_fitted_says_why(rows, formula, reason):
    tables = fit_mixed_model(rows, "g", "test", RECURRENT, formula=formula)
    assert reason in tables["selection"]["reason"][0]
    assert tables["anova"].empty and not tables["selection"]["fitted"][0]


@pytest.fixture
def report(tmp_path):
    own = synthetic.study(
        architectures=["gru", "lstm", "rope"], objectives=[], statistics={"method": "paper"}
    )
    rows = synthetic.simulate(synthetic.MAIN, slope=0.2).assign(space=0, group="pairing")
    return synthetic.Report(tmp_path, own, scores=rows.assign(shortfall=2 - rows["advantage"]))


def test_any_other_error_in_r_fails_the_job(report):
    r = start_r().r
    r("sound <- anova_table; anova_table <- function(model) stop('cannot allocate a vector')")
    try:
        with pytest.raises(SituspaceError, match=r"pairing \(test\): cannot allocate a vector"):
            synthetic.fit(report, "pairing", "test")
    finally:
        r("anova_table <- sound")
    assert not report.study.paths.fit("advantage", "pairing", "test").exists()


def test_from_scores_to_the_tables(report):
    formula = "arch + entity + (1|sentence) + (0+entity|sentence) + (1|model_id)"
    for phase in ("test", "train"):
        synthetic.fit(report, "synonym", phase)
        like = synthetic.fit(report, "pairing", phase, formula=formula)
    assert [row["Total"] for row in report["table_20"].rows] == ["0–1", "0–1", "2–0"] * 2
    assert [row["Effect"] for row in report["table_19"].rows] == ["Arch", "Entity"] * 2
    assert [row["Pairing"] for row in report["table_24"].rows] == pytest.approx([0.2] * 6, abs=0.07)

    cells = [like, synthetic.fit(report, "pairing", "train", "shortfall", like=like)]
    paths = {name: report.study.paths.table(f"statistics/{name}") for name in COLUMNS}
    fit_jobs.statistics(synthetic.job(report.study, cells, list(paths.values())))
    assert read_table(paths["selection"])["formula"].tolist() == [formula] * 2
    advantage, shortfall = read_table(paths["entity_effects"])["estimate"]
    assert shortfall == pytest.approx(-advantage)
    assert read_table(paths["variances"])[["term", "column"]].to_numpy().tolist()[:5] == [
        ["(1|sentence)", "(Intercept)"],
        ["(0+entity|sentence)", "entitytruth"],
        ["(0+entity|sentence)", "entityentities"],
        ["(1|model_id)", "(Intercept)"],
        ["Residual", ""],
    ]


def test_a_slopes_variance_stands_under_its_own_term():
    rows = simulate(slope=0.5).query("split == 1").assign(phase="test")
    formula = "arch + entity + (1|model_id) + (1|arch:sentence) + (1+entity|sentence)"
    sd = fit_mixed_model(rows, "g", "test", RECURRENT, formula=formula)["variances"]
    sides = rows.pivot_table("advantage", "sentence", "objective")
    # With sum-to-zero contrasts the slope is half the difference.
    halves = [(sides["truth"] + sign * sides["entities"]).std() / 2 for sign in (1, -1)]
    assert list(sd["term"]) == [
        "(1|model_id)",
        "(1|arch:sentence)",
        *["(1+entity|sentence)"] * 2,
        "Residual",
    ]
    assert_allclose(sd["sd"], [0.05, 0, *halves, 0.1], atol=0.03)


class Balanced:
    """Every model scores every sentence, so the mixed model is an ANOVA of the models' means."""

    def __init__(self, objectives):
        rows = simulate(objectives).query("split == 1").assign(phase="test")
        # Effects of about two standard errors, whose p-values depend on the adjustment.
        rows["advantage"] -= 0.24 * (rows["architecture"] == "é")
        rows["advantage"] -= 0.12 * rows["objective"].map(objectives.index)
        formula = "arch * entity + (1|sentence) + (1|model_id)"
        self.tables = fit_mixed_model(rows, "g", "test", RECURRENT, formula=formula)
        self.objectives = objectives
        self.scores = rows["advantage"].to_numpy().reshape(3, len(objectives), 3, 24)
        self.models = self.scores.mean(axis=3)  # architectures × objectives × seeds
        self.error, self.df = self.models.var(axis=2, ddof=1).mean(), 3 * len(objectives) * 2


@pytest.fixture(scope="module", params=[["truth", "entities"], ["truth", "entities", "atoms"]])
def balanced(request):
    return Balanced(request.param)


def test_the_anova_of_a_balanced_design(balanced):
    cells, others = balanced.models.mean(axis=2), len(balanced.objectives) - 1
    arch, entity = (cells.mean(axis, keepdims=True) - cells.mean() for axis in (1, 0))
    effects = np.broadcast_arrays(arch, entity, cells - cells.mean() - arch - entity)
    df = np.array([2, others, 2 * others])
    f = 3 * np.square(effects).sum(axis=(1, 2)) / df / balanced.error
    anova = balanced.tables["anova"]
    assert list(anova["effect"]) == ["arch", "entity", "arch:entity"]
    expected = [f, df, [balanced.df] * 3, stats.f.sf(f, df, balanced.df)]
    assert_allclose(anova[["F", "num_df", "den_df", "p"]].T, expected, rtol=1e-3)


def test_the_variances_of_a_balanced_design(balanced):
    scores = balanced.scores.reshape(-1, 24)
    residuals = scores - scores.mean(axis=0) - scores.mean(axis=1, keepdims=True) + scores.mean()
    residual = np.square(residuals).sum() / (23 * (len(scores) - 1))
    expected = {
        "(1|sentence)": scores.mean(axis=0).var(ddof=1) - residual / len(scores),
        "(1|model_id)": balanced.error - residual / 24,
        "Residual": residual,
    }
    found = balanced.tables["variances"].set_index("term")["sd"] ** 2
    assert found.to_dict() == pytest.approx(expected, rel=1e-3)


def test_architectures_are_compared_by_tukeys_method(balanced):
    samples = {"all": balanced.models.reshape(3, -1)}
    samples |= dict(zip(balanced.objectives, balanced.models.swapaxes(0, 1), strict=True))
    found = balanced.tables["pairwise"].set_index(["condition", "first", "second"])
    critical = stats.studentized_range.ppf(0.95, 3, balanced.df)
    assert len(found) == 3 * len(samples)
    for condition, sample in samples.items():
        unit = np.sqrt(balanced.error / sample.shape[1])
        for (first, a), (second, b) in combinations(zip(RECURRENT, sample, strict=True), 2):
            gap = a.mean() - b.mean()
            p = stats.studentized_range.sf(abs(gap) / unit, 3, balanced.df)
            row = found.loc[(condition, first, second), ["estimate", "upper", "p"]]
            assert row.tolist() == pytest.approx([gap, gap + critical * unit, p], abs=1e-4)


def test_entity_effects_are_adjusted_by_the_multivariate_t(balanced):
    """The architectures are independent but for their one estimate of error, and within each
    the greatest difference between objectives is a range of normal variables."""
    count, df = len(balanced.objectives), balanced.df
    scales, z = np.linspace(0, 3, 301), np.linspace(-6, 6, 241)[:, None]

    def adjusted(t, families):
        within = stats.norm.cdf(z + np.sqrt(2) * abs(t) * scales) - stats.norm.cdf(z)
        one = count * integrate.trapezoid(stats.norm.pdf(z) * within ** (count - 1), z, axis=0)
        return 1 - integrate.trapezoid(
            one**families * stats.chi.pdf(scales, df, 0, df**-0.5), scales
        )

    samples = {"all": balanced.models.swapaxes(0, 1).reshape(count, -1)}
    samples |= dict(zip(RECURRENT, balanced.models, strict=True))
    found = balanced.tables["entity_effects"].set_index(["architecture", "contrast"])
    for name, sample in samples.items():
        for (first, a), (second, b) in combinations(
            zip(balanced.objectives, sample, strict=True), 2
        ):
            gap = b.mean() - a.mean()
            p = adjusted(gap / np.sqrt(2 * balanced.error / len(a)), 1 if name == "all" else 3)
            row = found.loc[(name, f"{second} - {first}")]
            assert row["estimate"] == pytest.approx(gap)
            assert row["p"] == pytest.approx(p, rel=0.02, abs=0.002)


@pytest.mark.parametrize(
    "formula",
    [
        "arch * entity + (1|model_id) + (1+entity|sentence) + (1|arch:sentence)",
        "arch + phase + (1|sentence) + (0+entity|sentence) + (0+phase|model_id)",
        "arch + is_recurrent + entity + (1|sentence) + (1|model_id)",
    ],
)
def test_the_degrees_of_freedom_are_lmertests(formula):
    start_r().r("""
    both_tables <- function(data, text) {
      data <- as_factors(data)
      formula <- model_formula(text)
      suppressMessages(suppressWarnings({
        ours <- fit_model(formula, data, estimate(formula, design_blocks(data), TRUE))
        theirs <- do.call(lmerTest::lmer, list(formula, data, control = unchecked()))
        list(ours = anova_table(ours), theirs = anova_table(theirs))
      }))
    }""")
    tables = call_r("both_tables", r_frame(simulate(slope=0.2)), formula)
    assert_allclose(*(tables[side][["F", "den_df"]] for side in ("ours", "theirs")), rtol=0.01)


def test_a_gap_model_keeps_its_interactions_and_finds_the_gap():
    rows = simulate().assign(space=0).query("split == 1 and architecture == 'é'").copy()
    rows["advantage"] += 1.0 * (rows["phase"] == "train")
    anova = fit_mixed_model(rows, "g", "gap", RECURRENT)["anova"].set_index("effect")
    assert (anova["p"] < 0.05).to_dict() == {"entity": True, "phase": True, "entity:phase": False}


def test_several_spaces_are_a_random_effect():
    selection = fit_mixed_model(simulate(), "g", "test", RECURRENT, select=False)["selection"]
    assert selection["formula"][0].endswith("(1|model_id) + (1|space) + (1|space:sentence)")


def published_scores(shared):
    scores = pd.read_parquet(shared / "published/scores.parquet")
    return scores.assign(objective=scores["entities"].map({False: "truth", True: "entities"}))


@pytest.mark.parametrize(
    "group",
    [
        "basic_event",
        *(pytest.param(g, marks=pytest.mark.long) for g in ("word", "sentence", "complex_event")),
    ],
)
def test_the_published_f_values_and_contrasts(shared, group):
    published_study = [ROOT / "data/studies/published.yaml"]
    settings = load_study(published_study, {"release": shared / "release"}).settings
    recurrent = {name: settings.networks[name].is_recurrent for name in settings.architectures}
    scores = published_scores(shared)
    tables = fit_mixed_model(
        scores, group, "test", recurrent, formula=settings.statistics.formulas["test"][group]
    )

    def published(kind):
        name = group if "event" in group else f"{group}_group"
        return pd.read_csv(shared / f"published/statistics/results_test_{name}_{kind}.csv")

    assert_allclose(tables["anova"]["F"], published("anova")["F value"], rtol=0.01)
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
def test_the_optimum_is_not_caught_at_a_bound(shared):
    settings = load_study(
        [ROOT / "data/studies/published.yaml"], {"release": shared / "release"}
    ).settings
    recurrent = {name: settings.networks[name].is_recurrent for name in settings.architectures}
    formula = settings.statistics.formulas["train"]["basic_event"]
    tables = fit_mixed_model(
        published_scores(shared), "basic_event", "train", recurrent, formula=formula
    )
    assert_allclose(tables["anova"]["F"], [66.43, 9.56, 4.67, 3.08], atol=0.011)


@pytest.mark.long
def test_free_selection_gives_the_published_gap_model(shared):
    scores = published_scores(shared)
    recurrent = {name: name in ("srn", "gru", "lstm") for name in scores["architecture"].unique()}
    published = pd.read_csv(shared / "published/statistics/results_gap_word_group_anova.csv")
    anova = fit_mixed_model(scores, "word", "gap", recurrent)["anova"]
    assert_allclose(anova["F"], published["F value"], rtol=0.01)

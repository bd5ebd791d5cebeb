"""Contrasts between conditions, against the ANOVA of a balanced design and against lme4."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from situspace.analysis import item_contrasts as module
from situspace.analysis.item_contrasts import (
    at_critical_word,
    contrast_family,
    holm,
    item_contrasts,
)
from situspace.analysis.r_bridge import call_r, start_r
from situspace.experiment.items import NETWORK_MEASURES

CONDITIONS = ["null", "NA", "a - b"]  # names that YAML, R or emmeans could take for something else


def simulate(rng, items=6, seeds=5, effects=(0, 0, 0), spreads=(0.3, 0.3, 0.3)):
    """Return conditions × items × seeds, with every random effect that the design allows."""
    slopes = np.reshape(spreads, (3, 1, 1)) * (
        rng.normal(size=(3, items, 1)) + 0.7 * rng.normal(size=(3, 1, seeds))
    )
    intercepts = rng.normal(size=(items, 1)) + rng.normal(size=seeds)
    noise = rng.normal(0, 0.1, (items, seeds)) + rng.normal(0, 0.1, (3, items, seeds))
    return np.reshape(effects, (3, 1, 1)) + slopes + intercepts + noise


def as_rows(values):
    conditions, items, seeds = values.shape
    levels = [CONDITIONS[:conditions], [f"i{n}" for n in range(items)], range(seeds)]
    rows = pd.MultiIndex.from_product(levels, names=["condition", "item", "replicate"])
    return rows.to_frame(index=False).assign(response=values.ravel())


def as_measures(values, spaces=1):
    rows = as_rows(values).rename(columns={"replicate": "seed"})
    model = {"architecture": "gru", "objective": "truth", "split": 0, "experiment": ""}
    rows = rows.assign(**model, space=rows["seed"] % spaces, critical=True)
    return rows.assign(**dict.fromkeys(NETWORK_MEASURES, rows["response"]))


def quasi_f(differences):
    """Clark's (1973) error term for items × seeds, with Satterthwaite's degrees of freedom."""
    items, seeds = differences.shape
    by_item, by_seed = differences.mean(axis=1), differences.mean(axis=0)
    residuals = differences - by_item[:, None] - by_seed + differences.mean()
    df = np.array([items - 1, seeds - 1, (items - 1) * (seeds - 1)])
    squares = np.array(
        [seeds * by_item.var(ddof=1), items * by_seed.var(ddof=1), -(residuals**2).sum() / df[2]]
    )
    return np.sqrt(squares.sum() / differences.size), squares.sum() ** 2 / (squares**2 / df).sum()


def test_three_conditions_with_item_slopes_give_the_anova_and_holms_adjustment():
    values = simulate(np.random.default_rng(0), effects=(0, 0.7, 1.5))
    table = contrast_family(as_rows(values), "response")
    expected = []
    for a, b in combinations(values, 2):
        se, df = quasi_f(a - b)
        gap, margin = (a - b).mean(), stats.t.isf(0.025 / 3, df) * se
        expected.append(
            [gap, se, df, gap - margin, gap + margin, 2 * stats.t.sf(abs(gap) / se, df)]
        )
    expected = np.array(expected)
    low, middle, high = np.argsort(expected[:, -1])
    expected[[low, middle, high], -1] *= [3, 2, 1]
    assert expected[low, -1] < expected[middle, -1] < expected[high, -1] < 1
    np.testing.assert_allclose(table[["estimate", "se", "df", "lower", "upper", "p"]], expected)
    assert list(zip(table["first"], table["second"], strict=True)) == [*combinations(CONDITIONS, 2)]


def test_holms_method_is_rs():
    p = np.append(np.random.default_rng(0).random(9) ** 3, np.nan)
    robjects = start_r()
    theirs = robjects.r["p.adjust"](robjects.FloatVector(p[:-1]), "holm")
    np.testing.assert_allclose(holm(pd.Series(p)), [*theirs, np.nan])


@pytest.mark.parametrize("paired", [True, False])
def test_the_closed_form_is_the_stated_mixed_model(paired):
    rows = as_rows(simulate(np.random.default_rng(1))[:2]).rename(columns={"replicate": "model"})
    rows["item"] += "" if paired else rows["condition"]
    rows["condition"] = rows["condition"].map(dict(zip(CONDITIONS, "ab", strict=False)))
    start_r().r("by_lme4 <- function(data) list(contrast = from_lme4(as_factors(data)))")
    ours, theirs = (call_r(name, rows)["contrast"] for name in ("contrast_conditions", "by_lme4"))
    columns = ["estimate", "se", "df"]
    np.testing.assert_allclose(ours[columns], theirs[columns], rtol=5e-3)


def test_an_item_that_lacks_a_condition_changes_little():
    rows = as_rows(simulate(np.random.default_rng(2), items=12)[:2])
    whole, less = (
        contrast_family(own, "response").iloc[0]
        for own in (rows, rows.query("item != 'i0' or condition != 'NA'"))
    )
    assert less["reason"] == "" and less["se"] == pytest.approx(whole["se"], rel=0.15)
    assert less["df"] == pytest.approx(whole["df"], rel=0.3)


def test_items_that_share_their_beginning_count_as_one():
    one = simulate(np.random.default_rng(3), items=1)[:2]
    row = contrast_family(as_rows(one.repeat(3, axis=1)), "response").iloc[0]
    test = stats.ttest_rel(*one[:, 0])
    expected = [*test.confidence_interval(), 4, test.pvalue, 1]
    assert row[["lower", "upper", "df", "p", "items"]].tolist() == pytest.approx(expected)
    assert "count as one" in row["remarks"] and "that sentence alone" in row["remarks"]


def test_two_items_give_one_degree_of_freedom_and_say_so():
    values = simulate(np.random.default_rng(4), items=2, seeds=30, spreads=(0, 0, 0))
    table = contrast_family(as_rows(values), "response")
    assert set(table["df"]) == {1} and table["remarks"].str.contains("Two items").all()


def test_seeds_that_share_a_space_are_averaged_first():
    values = simulate(np.random.default_rng(5), seeds=12)
    shared = item_contrasts(as_measures(values, spaces=4))
    means = item_contrasts(as_measures(values.reshape(3, 6, 3, 4).mean(axis=2)))
    assert set(shared["replicates"]) == {4}
    pd.testing.assert_frame_equal(shared, means)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda values: values[[0, 0]], "still alike"),
        (lambda values: values[:, :, :1], "one seed"),
        (lambda values: values[:, :2, :2], "two items and two seeds"),
        (lambda values: values[:, :, [0, 0]], "the same for every model"),
        (lambda values: np.where(values == values.max(), np.inf, values), "not defined"),
    ],
)
def test_a_contrast_without_a_test_has_its_reason_and_no_limits(change, reason):
    table = item_contrasts(as_measures(change(simulate(np.random.default_rng(6))[:2])))
    assert table[["lower", "upper", "df", "p"]].isna().all(axis=None)
    assert reason in table["reason"].iloc[0]


def test_a_network_with_a_model_that_has_not_learnt_gets_no_test():
    good = as_measures(simulate(np.random.default_rng(0), effects=(0, 3, 6)))
    bad = good.assign(architecture="srn", learnt=good["seed"] != 2)
    table = item_contrasts(pd.concat([good.assign(learnt=True), bad])).set_index("architecture")
    np.testing.assert_array_equal(table.loc["gru", "p"], item_contrasts(good)["p"])
    assert table.loc["srn", ["lower", "upper", "t", "p"]].isna().all(axis=None)
    assert set(table.loc["srn", "reason"]) == {module.NOT_LEARNT}


def test_a_fit_that_fails_shows_no_p_value():
    r = start_r().r
    r("sound <- from_lme4; from_lme4 <- function(data) stop('it is not positive definite')")
    try:
        rows = as_rows(simulate(np.random.default_rng(7))[:2]).iloc[5:]
        row = contrast_family(rows, "response").iloc[0]
    finally:
        r("from_lme4 <- sound")
    assert row["reason"] == module._FIT_FAILED and "positive definite" in row["warnings"]
    assert row[["lower", "upper", "p"]].isna().all()


def test_a_critical_region_is_the_mean_of_its_words():
    rows = as_measures(np.zeros((1, 1, 1))).loc[[0] * 4]
    rows = rows.assign(critical=[False, True, True, False], online_surprisal=[9, 1, 2, 9])
    assert at_critical_word(rows, ["online_surprisal"])["online_surprisal"].tolist() == [1.5]


@pytest.mark.long
@pytest.mark.parametrize(("seeds", "spreads"), [*product([5, 20], [(0.05, 0.2, 0.8), (0, 0, 0.5)])])
def test_without_an_effect_one_family_in_twenty_has_a_significant_contrast(seeds, spreads):
    rng = np.random.default_rng(0)
    families = (as_rows(simulate(rng, seeds=seeds, spreads=spreads)) for _ in range(1000))
    wrong = np.mean([contrast_family(rows, "response")["p"].min() < 0.05 for rows in families])
    print(f"false verdicts: {wrong:.3f}")
    assert wrong <= 0.07

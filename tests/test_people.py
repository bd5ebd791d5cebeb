"""People's trials are joined to the items, and regressed on the measures."""

import shutil

import numpy as np
import pandas as pd
import pytest

from helpers import CASES, ROOT
from situspace import SituspaceError
from situspace.analysis.human_fits import Regression, regress_trials
from situspace.analysis.item_contrasts import NOT_LEARNT
from situspace.analysis.r_bridge import call_r, start_r
from situspace.experiment.human_data import HumanData, read_human_data
from situspace.experiment.human_settings import HumanSettings
from situspace.experiment.items import WORD_MEASURES, Item
from situspace.study.config import load_study

ITEMS = [
    Item(0, "", str(item), condition, ["ann", "really", "cooks"], [3], {}, {})
    for item in (1, 2)
    for condition in ("usual", "odd")
]
TRIALS = "Subject,item,condition,rt\na,1,usual,300.5\na,2,odd,410\nb,1,odd,-2\n"
DIRECT = """function(data) {
  data$z <- as.vector(scale(data$x))
  without <- rt ~ length + (1|person) + (1|item) + (1|item:condition)
  with <- update(without, . ~ . + z + (0+z|person) + (0+z|item))
  fit <- function(formula, ...) suppressMessages(lmerTest::lmer(formula, data, ...))
  model <- do.call(lmerTest::lmer, list(with, data))
  row <- lmerTest::contest1D(model, as.numeric(names(lme4::fixef(model)) == "z"), confint = TRUE)
  scaled <- setNames(row[c(1, 2, 5, 6)] / sd(data$x), c("slope", "se", "lower", "upper"))
  gain <- AIC(fit(without, REML = FALSE)) - AIC(fit(with, REML = FALSE))
  list(fit = data.frame(scaled, df = row$df, p = row[[7]], aic_gain = gain))
}"""


def read(folder, text, items=ITEMS, **settings):
    settings = {"subject": "Subject", "responses": "rt"} | settings
    notes = []
    human = HumanSettings(file=str(folder.write("t.csv", text)), **settings)
    return read_human_data(human, items, notes), notes


def simulate(seed, slope, people=24, items=16):
    """Each person reads each item in one of two conditions. Everything that can vary does."""
    rng = np.random.default_rng(seed)
    person, item = np.indices((people, items)).reshape(2, -1)
    condition = (person + item) % 2
    x = 3 + 2 * rng.normal(size=(items, 2))[item, condition]
    length = rng.integers(3, 9, len(x)).astype(float)
    slopes = slope + rng.normal(0, 4, people)[person] + rng.normal(0, 4, items)[item]
    rt = 400 + slopes * (x - 3) + 6 * length + rng.normal(0, 30, len(x))
    rt += rng.normal(0, 40, people)[person] + rng.normal(0, 20, items)[item]
    rt += rng.normal(0, 15, (items, 2))[item, condition]
    columns = {"person": person, "item": item, "condition": condition, "length": length}
    return pd.DataFrame(columns | {"x": x, "rt": rt})


def human_data(trials):
    keys = trials[["item", "condition"]].assign(experiment="")
    stimuli = keys.groupby([*keys]).ngroup()
    return HumanData(keys, trials[["rt"]], trials[["length"]], trials["person"], stimuli)


def regress(trials):
    return Regression(human_data(trials), "rt").on(trials["x"].to_numpy())


def measures_with(trials):
    """The mean of two seeds' measures is the trials' `x`, but only at the critical word."""
    stimuli = trials[["item", "condition", "x"]].drop_duplicates()
    rows = pd.concat(
        stimuli.assign(seed=seed, critical=critical, x=stimuli["x"] * factor)
        for seed, critical, factor in [(0, True, 0.5), (1, True, 1.5), (0, False, 9), (1, False, 9)]
    )
    rows = rows.assign(architecture="gru", objective="truth", split=0, experiment="")
    return rows.assign(**dict.fromkeys(WORD_MEASURES, rows["x"].to_numpy()))


def direct(trials):
    start_r().r(f"direct <- {DIRECT}")
    return call_r("direct", trials)["fit"].iloc[0]


def test_a_planted_slope_is_recovered_as_lme4_finds_it():
    trials = simulate(0, 20)
    fits, means = regress_trials(human_data(trials), measures_with(trials), [], ["hidden_change"])
    (fit,), expected = fits.to_dict("records"), direct(trials)
    assert abs(fit["slope"] - 20) < 2 * fit["se"] < 8
    assert np.log(fit["p"]) == pytest.approx(np.log(expected.pop("p")), abs=0.05)
    assert [fit[key] for key in expected.index] == pytest.approx(expected.tolist(), rel=2e-3)
    observed = trials.groupby(["item", "condition"])["rt"].mean()
    assert sorted(means["observed"]) == pytest.approx(sorted(observed))
    assert 0.6 < means["observed"].corr(means["fitted"]) < 0.95  # random effects would give 0.99


@pytest.mark.parametrize("categories", [0, 12])
def test_the_search_for_many_trials_ends_where_lme4s_own_does(categories):
    trials, r = simulate(1, 5), start_r().r
    if categories:  # they vary within people and items, and so cost neither a degree of freedom
        trials["length"] = np.random.default_rng(0).integers(categories, size=len(trials))
    expected, usual = regress(trials)[0], r("MANY_TRIALS")[0]
    r("MANY_TRIALS <- 0")
    try:
        fit = regress(trials)[0]
    finally:
        r(f"MANY_TRIALS <- {usual}")
    assert [fit["slope"], fit["se"]] == pytest.approx([expected["slope"], expected["se"]], rel=5e-3)
    assert -0.3 < fit["aic_gain"] - expected["aic_gain"] < 0.01 and fit["df"] == 14


@pytest.mark.long
def test_many_trials_give_lme4s_slope_and_no_more_certainty():
    trials = simulate(1, 5, people=800, items=70)
    fit, expected = regress(trials)[0], direct(trials)
    assert [fit["slope"], fit["se"]] == pytest.approx(expected[:2].tolist(), rel=5e-3)
    assert fit["aic_gain"] == pytest.approx(expected["aic_gain"], abs=0.2) and fit["df"] == 68


@pytest.mark.long
def test_with_many_trials_a_useless_measure_loses_only_what_its_three_parameters_cost():
    rng = np.random.default_rng(0)
    person, item, condition = np.indices((400, 32, 10)).reshape(3, -1)
    rt = rng.normal(0, 40, 400)[person] + rng.normal(0, 20, 32)[item] + rng.normal(0, 60, len(item))
    x = rng.exponential(size=(32, 10))[item, condition]
    columns = {"person": person, "item": item, "condition": condition, "length": 1.0}
    assert -6.1 < regress(pd.DataFrame(columns | {"x": x, "rt": rt}))[0]["aic_gain"] < 3


@pytest.mark.long
def test_without_a_slope_none_is_found_at_the_nominal_rate():
    from scipy import stats

    fits = pd.DataFrame(regress(simulate(seed, 0))[0] for seed in range(400))
    rate = (2 * stats.t.sf((fits["slope"] / fits["se"]).abs(), fits["df"]) < 0.05).mean()
    print(f"False positives: {rate:.3f}")
    assert 0.02 < rate < 0.08 and (fits["reason"] == "").all()


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda t: t.assign(x=1.0), "the same in every trial"),
        (lambda t: t.assign(x=np.inf), "not defined"),
        (lambda t: t.assign(length=2 * t["x"]), "covariates already determine"),
        (lambda t: t.assign(item=0, x=1.0 * t["condition"]), "any slope fits"),
        (lambda t: t.query("person < 2"), "3 people"),
    ],
)
def test_a_design_that_cannot_show_a_slope_gets_a_reason(change, reason):
    fit, means = regress(change(simulate(0, 20)))
    assert reason in fit["reason"] and "slope" not in fit and means is None


@pytest.mark.parametrize(
    ("columns", "rows", "stimuli"),
    [
        ("item,condition,position", ["1,usual,1", "1,odd,1", "2,odd,1", "1,usual,2"], [0, 0, 1, 2]),
        ("item,condition", ["1,usual", "1,odd", "2,usual", "2,odd"], [0, 1, 0, 2]),
        ("condition,position", ["usual,1", "odd,1", "odd,2"], [0, 1, 2]),
    ],
)
def test_a_beginning_that_items_share_is_one_stimulus(folder, columns, rows, stimuli):
    sentences = ["ann cooks rice", "ann reads rice", "ann cooks beans", "bob reads beans"]
    items = [
        Item(0, "", item.item, item.condition, sentence.split(), [2], {}, {})
        for item, sentence in zip(ITEMS, sentences, strict=True)
    ]
    text = "\n".join([f"Subject,rt,{columns}", *(f"a,1,{row}" for row in rows)])
    assert pd.factorize(read(folder, text, items)[0].stimuli)[0].tolist() == stimuli


def test_a_file_as_other_programs_save_it(folder):
    clean, notes = read(folder, TRIALS)
    assert clean.responses["rt"].tolist() == [300.5, 410, -2] and not notes
    saved = "SUBJECT;ItemNum;Condition;RT\r\na;01;Usual;300,5\r\na;2,0;ODD;410\r\nb;1;odd;−2\r\n"
    other, notes = read(folder, saved, item="ItemNum")
    assert other.keys.equals(clean.keys) and other.responses.equals(clean.responses) and not notes


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (
            TRIALS + "b,9,odd,1\nc,9,odd,1",
            "2 of the 5 rows match no item, and are left out (row 5:",
        ),
        (TRIALS + "b,2,usual,NA", "`rt` is missing in 1 of the rows, such as row 5"),
    ],
)
def test_no_row_is_left_out_or_misplaced_in_silence(folder, text, note):
    (found,) = read(folder, text)[1]
    assert note in found


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        (TRIALS.replace("410", "4l0"), {}, "t.csv:3: `rt` should be a number, not '4l0'"),
        (TRIALS.replace("b,", ","), {}, "t.csv:4: `subject` is empty"),
        (TRIALS.replace("condition", "kind"), {}, "t.csv:2: .* needs a column `condition`"),
        (TRIALS.replace("usual", "u").replace("odd", "o"), {}, "no row matches an item"),
        (TRIALS, {"responses": "n400"}, "no column `n400`"),
        (TRIALS + "c,1,odd,5", {"subject": None}, "t.csv:5: .* if the rows are trials"),
        ("Subject,item,position,rt\na,1,0,3", {}, "t.csv:2: positions count from 1"),
        (TRIALS + "B,2,odd,3", {}, "t.csv:5: 'b' and 'B' would be two values"),
        (TRIALS + "b,1,odd,3", {}, "t.csv:5: an earlier row has the same person"),
        (TRIALS + "Subject,item,condition,time\nc,1,odd,3", {}, "t.csv:5: no column `rt`"),
        (TRIALS + "Subject;item;condition;rt\nc;1;odd;3", {}, "t.csv:5: .* another separator"),
        ("Subject,item,condition,position,Word,rt\na,1,odd,1,really,3", {}, "item has 'ann'"),
        ("Subject,item,condition,Word,rt\na,1,odd,really,3", {}, "item has 'cooks'"),
        ("Subject,rt\na,3", {}, "needs a column `item` or `condition`"),
    ],
)
def test_a_fault_is_named_with_its_row(folder, text, settings, message):
    with pytest.raises(SituspaceError, match=message):
        read(folder, text, **settings)


def test_joined_files_give_the_trials_of_the_clean_one():
    kiosk = CASES / "items/kiosk"
    items = [Item(0, "", i, c, ["a"], [1], {}, {}) for i in "1234" for c in ("usual", "unusual")]
    clean, joined = (
        read_human_data(HumanSettings(file=str(path), subject="person", responses="rt"), items, [])
        for path in (kiosk / "times.csv", kiosk / "joined.csv")
    )
    assert joined.responses["rt"].tolist() == clean.responses["rt"].tolist()


def test_own_trials_over_a_shipped_study_are_not_credited_to_its_source(folder, monkeypatch):
    trials = folder.write("t.csv", "who,item,condition,rt\na,farm,baseline,300")
    monkeypatch.chdir(ROOT)
    files = [ROOT / "data/studies/erp2021.yaml"]
    own = {"file": trials, "subject": "who", "responses": "rt"}
    assert load_study(files, {"human": own}).settings.human.source is None
    assert load_study(files, {"human": own | {"source": "Us"}}).settings.human.source == "Us"
    assert "Delogu" in load_study(files, {"human": {"measures": "n400"}}).settings.human.source


def test_p_values_are_adjusted_as_r_does_and_a_network_that_has_not_learnt_gets_none():
    trials = simulate(0, 3, people=8, items=8)
    good = measures_with(trials).assign(learnt=True)
    good["hidden_change"] **= 2
    bad = good.assign(architecture="srn", learnt=good["seed"] == 0)
    wanted = ["hidden_change", "exact_surprisal"]
    fits = regress_trials(human_data(trials), pd.concat([good, bad]), [], wanted)[0]
    assert fits["reason"].tolist() == ["", NOT_LEARNT, ""] and np.isnan(fits["p_holm"][1])
    robjects = start_r()
    expected = robjects.r["p.adjust"](robjects.FloatVector(fits["p"].dropna()), "holm")
    assert fits["p_holm"].dropna().tolist() == pytest.approx(list(expected))


def test_from_trials_to_the_report_and_an_edit_retrains_nothing(folder):
    shutil.copytree(CASES / "workflow", folder.path, dirs_exist_ok=True)
    verbs = {"calm": "reads", "<loud>": "sings"}
    rows = [f"{p},{c},{p} *{v}* in the kitchen" for p in ("ann", "bob") for c, v in verbs.items()]
    folder.write("items.csv", "\n".join(["item,condition,sentence", *rows]))
    claim = "{where: {measure: online_surprisal}, plus: {condition: calm}, people: rt, above: 0, "
    folder.write("items.claims.yaml", f"Calm: {claim}minus: {{condition: <loud>}}}}")
    settings = ("--config", "items=items.csv", "splits=0")
    assert "each seed would be" in folder.make(*settings[:2], "splits=drawn", fails=True)
    folder.make("measures", *settings)
    keys = ["item", "condition", "position"]
    words = folder.table("measures").groupby(keys, as_index=False)["online_entropy"].mean()
    trials = words.merge(pd.DataFrame({"who": range(6)}), "cross")
    noise = np.random.default_rng(0).normal(0, trials["online_entropy"].std(), len(trials))
    trials["rt"] = 100 * trials.pop("online_entropy") + trials["who"] + noise
    trials.sample(frac=1, random_state=0).to_csv("trials.csv", index=False)
    human = (
        "{file: trials.csv, subject: who, responses: rt, measures: [online_entropy, hidden_change]}"
    )
    settings += (f"human={human}",)
    targets = "table_human_slopes", "table_human_means", "table_effects", "methods"
    folder.make(*targets, *settings)
    tables = folder / "reports/tiny/tables"
    best, other = pd.read_csv(tables / "table_human_slopes.csv").to_dict("records")
    assert best["Measure"] == "online entropy" and best["Slope"] == pytest.approx(100, abs=1)
    assert best["Trials"] == 120 and other["Trials"] == 96 and "not comparable" in other["Remarks"]
    means = trials.groupby(["condition", "position"])["rt"].mean()
    shown = pd.read_csv(tables / "table_human_means.csv", index_col="Condition")["People: rt"]
    assert shown["calm, word 2"] == pytest.approx(means["calm", 2])
    effect = pd.read_csv(tables / "table_effects.csv")["People's"].item()
    assert effect == f"rt: {means['calm', 2] - means['<loud>', 2]:+z.2f}"
    assert "People's trials (rt) were regressed" in (folder / "reports/tiny/methods.md").read_text()
    trials[1:].to_csv("trials.csv", index=False)
    steps = {"start", "human_means", "human_fits", "make_table", "methods"}
    assert set(folder.planned(*targets, *settings)) == steps

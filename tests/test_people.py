"""People's trials are regressed on the measures as lme4 does it."""

import csv
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from helpers import CASES, ROOT, SHARED, Folder
from situspace import SituspaceError
from situspace.analysis.human_fits import Regressions
from situspace.analysis.human_models import Models
from situspace.analysis.item_contrasts import NOT_LEARNT
from situspace.analysis.r_bridge import call_r, start_r
from situspace.experiment.human_data import read_human_data
from situspace.experiment.human_settings import HumanSettings
from situspace.experiment.items import WORD_MEASURES, Item
from situspace.study.config import load_study

KIOSK = CASES / "items/kiosk"
# The default model, written independently. `z` is the standardised measure.
INTERCEPTS = "(1|person) + (1|item) + (1|item:condition)"
SLOPES = "(0+z|person) + (0+z|item)"
DIRECT = """function(data, with, without, reml) {
  data[c("z", "b", "e")] <- lapply(data[c("x", "base", "before")], function(x) as.vector(scale(x)))
  fit <- function(formula, reml) suppressMessages(
    if (all(data$rt %in% 0:1)) lme4::glmer(as.formula(formula), data, binomial)
    else do.call(lmerTest::lmer, list(as.formula(formula), data, REML = reml))
  )
  table <- coef(summary(fit(with, reml)))
  list(fit = data.frame(
    term = rownames(table), slope = table[, 1], se = table[, 2], p = table[, ncol(table)],
    df = if (ncol(table) == 5) table[, 3] else Inf,
    aic_gain = AIC(fit(without, FALSE)) - AIC(fit(with, FALSE))
  ))
}"""


def simulate(seed, slope, people=16, items=12, base_slope=0):
    """Each person reads each item in one of two conditions. Everything that can vary does."""
    rng = np.random.default_rng(seed)
    person, item = np.indices((people, items)).reshape(2, -1)
    condition = (person + item) % 2
    base, own, before = rng.normal(size=(3, items, 2))[:, item, condition]
    x = 3 + 1.4 * (base + own)
    length = rng.integers(3, 9, len(x)).astype(float)
    rt = 600 + 6 * length + rng.normal(0, 30, len(x))
    for mean, spread, values in (
        (slope, 4 * bool(slope or not base_slope), x - 3),
        (base_slope, base_slope / 3, base),
        (0, 30, 1),
    ):
        rt += values * (
            mean + rng.normal(0, spread, people)[person] + rng.normal(0, spread, items)[item]
        )
    rt += rng.normal(0, 15, (items, 2))[item, condition]
    columns = {"person": person, "item": item, "condition": condition, "length": length}
    return pd.DataFrame(columns | {"x": x, "base": base, "before": before, "rt": rt})


def measures_with(trials):
    """The second of three words is critical. The mean of two seeds' measures there is `x`."""
    stimuli = trials.drop_duplicates(["item", "condition"]).reset_index(names="row")
    rows = pd.concat(
        stimuli[["row", "item", "condition"]]
        .astype({"item": str, "condition": str})
        .assign(seed=seed, position=place, critical=place == 2)
        .assign(**dict.fromkeys(WORD_MEASURES, values * (0.5 + seed)))
        .assign(syntactic_surprisal=stimuli["base"])
        for seed in (0, 1)
        for place, values in enumerate([stimuli["before"], stimuli["x"], -stimuli["x"]], 1)
    )
    network = {"architecture": "gru", "objective": "truth", "split": 0, "experiment": ""}
    return rows.assign(**network).reset_index(drop=True)


def regress(trials, measures=None, saved=None, **settings):
    """Save the trials in the working directory, and return the fits to that file."""
    (trials if saved is None else saved).to_csv("trials.csv", index=False)
    return regress_file(trials, measures, **settings)


def regress_file(trials, measures=None, **settings):
    pairs = trials[["item", "condition"]].drop_duplicates().astype(str).to_numpy()
    items = [Item(0, "", i, c, [i, c, "end"], [2], {}, {}) for i, c in pairs]
    usual = {"subject": "person", "responses": "rt", "measures": "hidden_change"}
    human = HumanSettings(file="trials.csv", **usual | settings)
    regressions = Regressions(read_human_data(human, items, []), human)
    return regressions.fit(measures_with(trials) if measures is None else measures, [])[0]


def assert_as_lme4(fit, trials, terms, rest, term="z", reml=True):
    start_r().r(f"direct <- {DIRECT}")
    found = call_r("direct", trials, f"rt ~ {terms} + {rest}", f"rt ~ {rest}", reml)["fit"]
    expected = found.set_index("term").loc[term]
    ours = [fit["slope"] * fit["sd"], fit["se"] * fit["sd"], fit["df"]]
    assert ours == pytest.approx(expected[["slope", "se", "df"]].tolist(), rel=5e-3)
    assert np.log(fit["p"]) == pytest.approx(np.log(expected["p"]), abs=0.05)
    assert fit["aic_gain"] == pytest.approx(expected["aic_gain"], abs=0.02)


def assert_holm(fits):
    robjects = start_r()
    expected = robjects.r["p.adjust"](robjects.FloatVector(fits["p"].dropna()), "holm")
    assert fits["p_holm"].dropna().tolist() == pytest.approx(list(expected))


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(folder):
    """`regress` writes a file."""


def test_a_planted_slope_is_recovered_as_lme4_finds_it():
    trials = simulate(0, 20)
    fit = regress(trials, covariates="length").iloc[0]
    assert abs(fit["slope"] - 20) < 2 * fit["se"] < 10
    assert fit["sd"] == pytest.approx(trials["x"].std())
    assert_as_lme4(fit, trials, f"z + {SLOPES}", f"length + {INTERCEPTS}")


def test_the_fit_is_the_same_however_a_spreadsheet_saves_the_trials():
    trials = simulate(0, 20, people=10, items=8).eval("rt = rt + 400").round({"rt": 2})
    trials = trials.assign(
        person="Zoë " + trials["person"].astype(str), length=trials["length"] / 2
    )
    saved = trials[["person", "item", "condition", "length", "rt"]]
    expected = regress(trials, saved=saved, covariates="length")
    assert expected["reason"].item() == "" and expected["trials"].item() == 80
    german = {"sep": ";", "decimal": ",", "index": False, "lineterminator": "\r\n"}
    grouped = saved.assign(rt=saved["rt"].map("{:,.2f}".format))
    for encoding, text in (
        ("cp1252", "sep=;\r\nLesezeiten;;;;\r\n" + saved.to_csv(**german) + ";;;;\r\n"),
        ("utf-16", saved.iloc[:, ::-1].to_csv(sep="\t", index=False)),
        ("utf-8-sig", grouped.rename(columns=str.upper).to_csv(quoting=csv.QUOTE_ALL)),
    ):
        Path("trials.csv").write_bytes(text.encode(encoding))
        fits = regress_file(trials, covariates="length")
        pd.testing.assert_frame_equal(fits, expected, check_exact=True)


def test_a_fit_that_stalls_near_a_variance_of_0_is_made_again():
    trials, r = simulate(0, 20), start_r().r
    expected = regress(trials)[["se", "df"]]
    r("""sound <- fit_trials
    stall <- function(par, fn, lower, upper, control) {
      list(par = par / 100, fval = fn(par / 100), conv = 0)
    }
    fit_trials <- function(..., optimizer = stall) sound(..., optimizer = optimizer)""")
    try:
        fit = regress(trials)
    finally:
        r("fit_trials <- sound")
    np.testing.assert_allclose(fit[["se", "df"]], expected, rtol=5e-3)
    assert fit["warnings"].item() == ""


def test_a_logarithm_and_a_response_of_right_or_wrong():
    trials = simulate(1, 20)
    saved = trials.assign(correct=np.where(trials["rt"] < 640, "TRUE", "false"))
    fits = regress(trials, saved=saved, responses=["log(rt)", "correct"])
    for (_, fit), rt in zip(
        fits.iterrows(), [np.log(trials["rt"]), 1.0 * (trials["rt"] < 640)], strict=True
    ):
        assert_as_lme4(fit, trials.assign(rt=rt), f"z + {SLOPES}", INTERCEPTS)


def test_a_measure_over_a_baseline():
    trials = simulate(2, 10, base_slope=30)
    fit = regress(trials, baseline="syntactic_surprisal").iloc[0]
    assert_as_lme4(fit, trials, f"z + {SLOPES}", f"b + {INTERCEPTS} + (0+b|person) + (0+b|item)")


def test_an_earlier_words_measure():
    trials = simulate(3, 10).eval("rt = rt + 25 * before")
    fits = regress(trials, earlier=1).set_index("term")
    terms = f"z + e + {SLOPES} + (0+e|person) + (0+e|item)"
    assert_as_lme4(fits.loc["measure_1"], trials, terms, INTERCEPTS, "e")
    assert_holm(fits)


@pytest.mark.parametrize("method", ["ML", "REML"])
def test_a_formula_of_ones_own(method):
    trials = simulate(4, 10).assign(side=lambda t: np.where(t["length"] > 5, "right", "left"))
    own = {"formula": "measure * side + (1 + measure|subject) + (1|item)", "method": method}
    fits = regress(trials, covariates=["side"], **own).set_index("term")
    start_r().r(f"direct <- {DIRECT}")
    formulas = "rt ~ z * side + (z|person) + (1|item)", "rt ~ side + (1|person) + (1|item)"
    expected = call_r("direct", trials, *formulas, method == "REML")["fit"].iloc[[1, 3]]
    assert fits.index.tolist() == ["measure", "measure:sideright"]
    fits[["slope", "se"]] *= trials["x"].std()
    np.testing.assert_allclose(fits[expected.columns[1:]], expected.iloc[:, 1:], rtol=5e-3)


def test_each_region_and_window_gets_its_own_slope():
    parts = {"critical": simulate(5, 0), "after": simulate(5, 20)}
    saved = pd.concat(parts, names=["Region"]).reset_index("Region")
    regions = {"after": 1, "critical": 0}
    fits = regress(parts["after"], saved=saved, regions=regions)
    assert fits["label_1"].tolist() == ["critical", "after"]
    assert_as_lme4(fits.iloc[1], parts["after"], f"z + {SLOPES}", INTERCEPTS)
    assert_holm(fits)
    own_word = regress(parts["after"], saved=saved, regions=regions, spillover=False)
    assert own_word["slope"].tolist() == pytest.approx([*(fits["slope"] * [1, -1])], rel=1e-3)
    windows = saved.pop("Region").map({"critical": "50-100", "after": "100-150"})
    timed = regress(parts["after"], saved=saved.assign(window=windows), by="window")
    pd.testing.assert_frame_equal(timed.drop(columns="label_1"), fits.drop(columns="label_1"))


def test_peoples_own_items_are_joined_by_condition_and_keep_their_random_effects():
    trials = simulate(6, 0).eval("rt = rt + 40 * condition")
    stand_ins = trials.query("item < 4")
    fit = regress(stand_ins, saved=trials.eval("item = item + 100")).iloc[0]
    means = stand_ins.drop_duplicates(["item", "condition"]).groupby("condition")["x"].mean()
    assert (fit["items"], fit["values"], fit["pooled"]) == (12, 2, True)
    assert_as_lme4(
        fit, trials.assign(x=trials["condition"].map(means)), f"z + {SLOPES}", INTERCEPTS
    )


def test_a_network_that_has_not_learnt_gets_no_regression():
    trials = simulate(0, 3, people=8, items=8)
    good = measures_with(trials).assign(learnt=True)
    bad = good.assign(architecture="srn", learnt=good["seed"] == 0)
    both = pd.concat([good, bad], ignore_index=True)
    fits = regress(trials, both)
    assert fits["reason"].tolist() == ["", NOT_LEARNT] and np.isnan(fits["p_holm"][1])


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda t: t.assign(x=1.0), "the same in every trial"),
        (lambda t: t.assign(x=np.inf), "not defined"),
        (lambda t: t.assign(length=2 * t["x"]), "already determine"),
        (lambda t: t.query("item == 0"), "any slope fits"),
        (lambda t: t.query("person < 2"), "3 people"),
    ],
)
def test_a_design_that_cannot_show_a_slope_gets_a_reason(change, reason):
    fit = regress(change(simulate(0, 20)), covariates="length").iloc[0]
    assert reason in fit["reason"] and np.isnan(fit["slope"])


@pytest.mark.long
def test_many_trials_get_the_same_method():
    trials = simulate(1, 5, people=6300, items=8)
    assert_as_lme4(regress(trials).iloc[0], trials, f"z + {SLOPES}", INTERCEPTS)


@pytest.mark.long
@pytest.mark.parametrize("baseline", [[], ["syntactic_surprisal"]])
def test_without_a_slope_none_is_found_at_the_nominal_rate(baseline):
    """The baseline has a large effect, and correlates by 0.7 with the measure."""
    sets = (simulate(seed, 0, 24, 16, base_slope=30 * len(baseline)) for seed in range(400))
    fits = pd.concat(regress(trials, baseline=baseline) for trials in sets)
    print(f"False positives: {(rate := (fits['p'] < 0.05).mean()):.3f}")
    assert 0.02 < rate <= 0.07 and (fits["reason"] == "").all()


@pytest.mark.parametrize(
    ("formula", "without"),
    [
        ("measure + (1 + measure|subject) + (0 + measure|item)", "1 + (1|subject)"),
        ("a * measure + measure_1:a + (measure + a||item)", "1 + a + (a||item)"),
        ("measure + (measure|subject:item)", "1 + (1|subject:item)"),
    ],
)
def test_the_model_without_the_measure_keeps_every_other_term(formula, without):
    human = HumanSettings(file="", responses="rt", subject="s", covariates="a", earlier=1)
    assert Models(human).without_measure(formula) == without


@pytest.mark.parametrize(
    ("human", "message"),
    [
        ({"formula": "measure + print(1) + (1|subject)"}, "formula: unknown term 'print'"),
        ({"formula": "measure + item(1) + (1|subject)"}, "should be a sum"),
        ({"formula": "item:measure + (measure|subject)"}, "needs `measure` as a term"),
        ({"baseline": "syntactic_surprisl"}, "did you mean 'syntactic_surprisal'"),
        ({"file": "none/*.csv"}, "human.file: no such file"),
        ({"where": {"rt": {"abov": 1}}}, "did you mean 'above'"),
        ({"regions": {"a": 0, "b": 0}}, "the same distance"),
    ],
)
def test_a_bad_setting_is_refused_before_any_job(monkeypatch, human, message):
    monkeypatch.chdir(KIOSK)
    with pytest.raises(SituspaceError, match=message):
        load_study([Path("study.yaml")], {"human": human})


def test_own_trials_over_a_shipped_study_are_not_credited_to_its_source(folder, monkeypatch):
    trials = folder.write("t.csv", "who,item,condition,rt\na,farm,baseline,300")
    monkeypatch.chdir(ROOT)
    files = [ROOT / "data/studies/erp2021.yaml"]
    own = {"file": trials, "subject": "who", "responses": "rt"}
    assert load_study(files, {"human": own}).settings.human.source is None
    assert load_study(files, {"human": own | {"source": "Us"}}).settings.human.source == "Us"
    assert "Delogu" in load_study(files, {"human": {"measures": "n400"}}).settings.human.source


@pytest.mark.long
def test_from_trials_to_the_report_and_an_edit_retrains_nothing(folder):
    shutil.copytree(KIOSK, folder.path, dirs_exist_ok=True)
    kiosk = Folder(folder.path, "study.yaml")
    claim = "{where: {measure: exact_surprisal}, plus: {condition: unusual}, people: rt, above: 0, "
    folder.write("items.claims.yaml", f"Slower: {claim}minus: {{condition: usual}}}}")
    trials = pd.read_csv("times.csv")
    folder.write("raw/joined.csv", (KIOSK / "joined.csv").read_text())
    targets = "table_human_slopes", "table_human_means", "table_effects", "methods"
    settings = "--config", "human={file: raw}"
    kiosk.make(*targets, *settings)
    tables = folder / "reports/kiosk/tables"
    (fit,) = pd.read_csv(tables / "table_human_slopes.csv").to_dict("records")
    assert fit["Slope"] == pytest.approx(54.2, abs=0.05) and fit["Trials"] == 32
    means = trials.groupby("condition")["rt"].mean()
    shown = pd.read_csv(tables / "table_human_means.csv", index_col="Condition")["People: rt"]
    assert shown.to_dict() == pytest.approx(means.to_dict())
    effect = pd.read_csv(tables / "table_effects.csv")["People's"].item()
    assert effect == f"rt: {means['unusual'] - means['usual']:+z.2f}"
    assert "People's trials (rt) were" in (folder / "reports/kiosk/methods.md").read_text()

    statistics = folder / "data/runs/kiosk/statistics"
    script = subprocess.run(["Rscript", "human_fits.R"], cwd=statistics, capture_output=True)
    (line,) = (line for line in script.stdout.splitlines() if line.startswith(b"measure "))
    repeated = [float(number) for number in line.split()[1:4]]
    assert repeated == pytest.approx([fit["Per SD"], fit["SE per SD"], fit["df"]], rel=1e-3)

    trials.assign(person="new" + trials["person"]).to_csv("raw/more.csv", index=False)
    steps = {"human_means", "human_fits", "make_table", "describe_methods"}
    assert set(kiosk.planned(*targets, *settings)) == steps
    folder.edit("items.claims.yaml", "people: rt", "people: tr")
    assert "lacks 'tr', which the claim 'Slower' names" in kiosk.make(*targets, fails=True)


@pytest.mark.long
def test_the_published_reading_times_give_lme4s_slopes(folder):
    if not (source := SHARED / "aurnhammer2021").is_dir():
        pytest.skip(f"the data of Aurnhammer et al. (2021) is not in {SHARED}")
    cloze = pd.read_csv(source / "stimuli.csv").query("Condition == 'A'").set_index("Item")["Cloze"]
    world = [
        f"sorts: {{story: [{', '.join(f'tale{n}' for n in cloze.index)}]}}",
        "predicates: {told: [story], target: []}",
        r"hard: {one story: 'exactly(1, \s.told(s))'}",
        "probabilities:",
        *(f"  - P(target | told(tale{n})) = {p}" for n, p in cloze.items()),
    ]
    grammar = [
        "% start S",
        "S[SEM=<told(?s) & target>] -> Story[SEM=?s] 'target'",
        "S[SEM=<told(?s) & -target>] -> Story[SEM=?s] 'other'",
        *(f"Story[SEM=<tale{n}>] -> 'tale{n}'" for n in cloze.index),
    ]
    items = ["item,condition,sentence", *(f"{n},A,tale{n} *target*" for n in cloze.index)]
    for name, lines in {"world.yaml": world, "grammar.fcfg": grammar}.items():
        folder.write(f"cloze/{name}", "\n".join(lines))
    folder.write("items.csv", "\n".join(items))
    study = f"""
world: ./cloze
items: items.csv
space: {{units: 300, match_items: false}}
seeds: 1
architectures: [elman]
entities: [false]
training: {{epochs: 1, targets_at: every_word}}
human:
  file: {source / "lmerSPR_Asrp.csv"}
  subject: Subject
  responses: [log(ReadingTime)]
  measures: [exact_surprisal]
"""
    theirs = "measure + (1 + measure|subject) + (1 + measure|item)"
    rows = []
    for own in (
        "  regions: {critical: 0, postcritical: 1}",
        f"  where: {{Region: critical}}\n  method: ML\n  formula: {theirs}",
    ):
        folder.write("published.yaml", study + own)
        Folder(folder.path, "published.yaml").make("table_human_slopes")
        table = pd.read_csv("reports/published/tables/table_human_slopes.csv")
        rows += table[["Slope", "Per SD", "SE per SD", "df"]].to_numpy().tolist()
    print(rows)
    assert [f"{a:.5f} {b:.6f} {c:.6f} {df:.1f}" for a, b, c, df in rows] == [
        "0.02154 0.008465 0.009353 92.4",
        "0.02708 0.010642 0.008452 95.6",
        "0.01785 0.007016 0.009771 73.8",
    ]

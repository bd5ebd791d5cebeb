"""The figures that the docs give for a study are those of its committed archive."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from helpers import ROOT, Folder, papers_cell_means
from situspace.language.draws import Draws, with_draws

README = " ".join((ROOT / "README.md").read_text("utf-8").split())
RESULTS = "".join(path.read_text("utf-8") for path in ROOT.glob("reports/*/README.md"))
GROUPS = ["word", "sentence", "complex_event", "basic_event"]


def archived(study):
    return pd.concat(map(pd.read_parquet, ROOT.glob(f"reports/{study}/archive/scores*.parquet")))


def held_out_in_fixed_splits(paper, study):
    scores = archived(study).merge(paper.sentences.drop(columns="group"), on="sentence")
    scores["group"] = scores["held_out_1"].where(scores["split"] == 1, scores["held_out_2"])
    return scores.dropna(subset="group")


def means_by_seed(paper, study, response="advantage"):
    """Held-out means, each model counting once, with plain pandas."""
    scores = held_out_in_fixed_splits(paper, study)
    scores["advantage"] = scores["described"] - scores["competing"]
    keys = ["group", "architecture", "objective", "seed"]
    return scores.groupby([*keys, "split"])[response].mean().groupby(keys).mean()


def contrast(means, level, plus, minus, digits=2):
    sides = means.groupby(["seed", level]).mean().unstack()
    result = stats.ttest_rel(sides[plus].mean(axis=1), sides[minus].mean(axis=1))
    lower, upper = result.confidence_interval()
    mean, low, high = (f"{value:.{digits}f}" for value in ((lower + upper) / 2, lower, upper))
    return f"{mean} [{low}, {high}]".replace("-", "−")


def documented(claim, column):
    """A cell of the one table row that starts with the claim, whose own column is 1."""
    (row,) = (line for line in RESULTS.splitlines() if line.startswith(f"| {claim}"))
    return row.split("|")[column].strip()


def distance_from_the_paper(means):
    cell = ["group", "architecture", "objective"]
    theirs = papers_cell_means().set_index(cell)["paper_mean"]
    return (means.groupby(cell).mean() - theirs).dropna().abs()


def test_the_scores_without_the_competitive_layer(paper):
    for study, networks in {"exact": 7, "exact_wide": 2}.items():
        advantage, right = (
            means_by_seed(paper, study, response)
            .groupby(["architecture", "group"])
            .mean()
            .unstack()
            for response in ("advantage", "all_right")
        )
        assert len(advantage) == networks
        for name in advantage.index:
            cells = (f"{advantage.at[name, g]:.2f}, {right.at[name, g]:.0%}" for g in GROUPS)
            assert " | ".join(cells) in RESULTS


def test_attention_against_recurrence(paper):
    attention, recurrent = ["abspe", "rope"], ["srn", "gru", "lstm"]
    exact = means_by_seed(paper, "exact")
    assert contrast(exact["basic_event"], "architecture", ["rope"], recurrent) in RESULTS
    for means in exact, means_by_seed(paper, "exact", "balanced_accuracy"):
        for group in "basic_event", "complex_event":
            assert contrast(means[group], "architecture", recurrent, attention) in RESULTS


def test_entities_across_spaces(paper):
    means = means_by_seed(paper, "spaces")
    effects = (
        contrast(means[group], "objective", ["entities"], ["truth"])
        for group in ("word", "basic_event")
    )
    assert " | ".join(effects) in RESULTS


def test_our_training_in_the_authors_space(paper):
    apart = distance_from_the_paper(means_by_seed(paper, "direct"))
    assert len(apart) == 40 and apart.max() < 0.1
    assert f"and {sum(apart < 0.05)} within 0.05" in RESULTS


def test_our_training_in_our_space(paper):
    means = means_by_seed(paper, "replication")
    apart = distance_from_the_paper(means)
    assert f"{sum(apart < 0.1)} of the {len(apart)} cell means are within 0.1" in RESULTS
    assert sum(apart.drop("word") >= 0.1) == 1
    untaught = means["basic_event"].xs("truth", level="objective")
    lead = contrast(untaught, "architecture", ["srn", "gru", "lstm"], ["abspe", "rope"])
    assert lead in " ".join(RESULTS.split())


@pytest.mark.parametrize(("study", "column"), [("direct", 3), ("replication", 5)])
def test_gating_and_entities_on_basic(paper, study, column):
    basic = means_by_seed(paper, study)["basic_event"]
    taught, gated = basic.xs("entities", level="objective"), ["gru", "lstm"]
    for claim, sides in {
        "Entity vectors help on Basic": (basic, "objective", ["entities"], ["truth"]),
        "Gated networks beat the SRN": (taught, "architecture", gated, ["srn"]),
        "Gated networks beat attention": (taught, "architecture", gated, ["abspe", "rope"]),
    }.items():
        assert documented(claim, column) == contrast(*sides)


def test_thirty_seeds_on_gates(paper):
    means = means_by_seed(paper, "gating")
    assert means.notna().sum() == 4 * 5 * 30
    gated, attention, recurrent = ["gru", "lstm"], ["abspe", "rope"], ["srn", "gru", "lstm"]
    for claim, (group, plus, minus) in {
        "On Basic, gated networks beat the SRN": ("basic_event", gated, ["srn"]),
        "On Basic, gated networks beat attention": ("basic_event", gated, attention),
        "On Basic, the SRN is level with attention": ("basic_event", ["srn"], attention),
        "On Basic, the GRU is level with the LSTM": ("basic_event", ["gru"], ["lstm"]),
        "On Sentence, recurrent networks beat attention": ("sentence", recurrent, attention),
        "On Complex, recurrent networks beat attention": ("complex_event", recurrent, attention),
    }.items():
        assert documented(claim, 3) == contrast(means[group], "architecture", plus, minus, 3)
    assert sum(path.stat().st_size for path in ROOT.glob("reports/gating/archive/*")) < 6e6


def test_selection_tuning_and_other_networks(paper):
    means = means_by_seed(paper, "beyond")
    selection, tuned = "Choosing the epoch on held-out sentences gains little", "rope_h80_tuned"
    basic_event, complex_event = ["basic_event"], ["complex_event"]
    for claim, (groups, plus, minus) in {
        f"{selection} over the last epoch": (GROUPS, "gru", "gru_last"),
        f"{selection} over a training share": (GROUPS, "gru", "gru_share"),
        "A tuned rate does not materially help wide attention": (GROUPS, tuned, "rope_h80"),
        "Tuned wide attention still trails the GRU on Basic": (basic_event, "gru_share", tuned),
        "Tuned wide attention still trails the GRU on Complex": (complex_event, "gru_share", tuned),
        "One gate is enough on Basic": (basic_event, "mgu", "gru"),
        "Dual attention closes the gap to the GRU on Basic": (basic_event, "dual", "gru"),
        "Dual attention closes the gap to the GRU on Complex": (complex_event, "dual", "gru"),
    }.items():
        assert documented(claim, 4) == contrast(means.loc[groups], "architecture", [plus], [minus])


RECURRENT, GATED, ATTENTION = ["srn", "gru", "lstm"], ["gru", "lstm"], ["abspe", "rope"]
FIVE, FOUR = [*RECURRENT, *ATTENTION], ["srn", "gru", *ATTENTION]


def all_right(scores, level, plus, minus, **wanted):
    """A contrast of held-out shares, in which each model counts once on each side."""
    for column, values in wanted.items():
        scores = scores[scores[column].isin(np.ravel(values))]
    sides = [scores[scores[level].isin(np.ravel(side))] for side in (plus, minus)]
    rows = pd.concat(sides, keys=["plus", "minus"], names=["side", None]).reset_index("side")
    means = rows.groupby(["side", "seed", "architecture", "split"])["all_right"].mean()
    return contrast(means, "side", ["plus"], ["minus"])


def contrasts_of_networks(exact, wide):
    for label, group in {"Basic": "basic_event", "Complex": "complex_event"}.items():
        for name, (scores, plus, minus) in {
            "recurrent − attention": (exact, RECURRENT, ATTENTION),
            "gated − attention": (exact, GATED, ATTENTION),
            "gated − SRN": (exact, GATED, "srn"),
            "GRU − RoPE": (exact, "gru", "rope"),
            "GRU − RoPE with cross-entropy": (exact, "gru_ce", "rope_ce"),
            "GRU − RoPE in 512 situations": (wide, "gru", "rope"),
        }.items():
            if (label, name) != ("Complex", "gated − attention"):
                yield (
                    f"On {label}, {name} |",
                    all_right(scores, "architecture", plus, minus, group=group),
                )


def contrasts_of_sentences(scores, fewer_modifiers, tests, **wanted):
    five = scores[scores["architecture"].isin(FIVE)]
    cost = all_right(five, "modifiers", fewer_modifiers, "location+manner", group="sentence")
    yield "On Sentence, the cost of modifiers", cost
    for first, second in pairwise(tests):
        name = " − ".join(group.split("_")[0].title() for group in (first, second))
        yield f"{name} |", all_right(five, "group", first, second, **wanted)


def test_exact_by_all_right(paper):
    exact, wide = (held_out_in_fixed_splits(paper, study) for study in ("exact", "exact_wide"))
    found = dict(contrasts_of_networks(exact, wide))
    found |= contrasts_of_sentences(exact, "canonical", GROUPS, modifiers="canonical")
    assert {row: documented(row, 2) for row in found} == found
    lead = all_right(exact, "architecture", "rope", RECURRENT, group="basic_event")
    assert lead in " ".join(RESULTS.split())


@pytest.mark.long
def test_exact_by_all_right_on_novel_meanings(paper, folder):
    def novel(study):
        run = Folder(folder.path, str(ROOT / f"data/studies/{study}.yaml"))
        table = f"data/runs/{study}/novelty.parquet"
        run.make(table, "--config", f"archive={ROOT / 'reports' / study}")
        new = pd.read_parquet(table).query("status == 'novel'").rename(columns={"space": "seed"})
        return held_out_in_fixed_splits(paper, study).merge(new[["seed", "split", "sentence"]])

    exact = novel("exact")
    found = dict(contrasts_of_networks(exact, novel("exact_wide")))
    found |= contrasts_of_sentences(exact, ["location", "manner"], GROUPS[1:])
    assert {row: documented(row, 3) for row in found} == found


def held_out_in_drawn_splits(paper, study, seed):
    corpus = with_draws(paper.sentences, paper.language, paper.design.drawn, Draws(seed, 20))
    groups = corpus.set_index("sentence").filter(like="held_out_")
    groups = groups.rename(columns=lambda name: int(name.removeprefix("held_out_")))
    groups = groups.melt(var_name="split", value_name="group", ignore_index=False).dropna()
    return archived(study).merge(groups.reset_index().astype({"split": int}))


def test_drawn_by_all_right(paper):
    scores = held_out_in_drawn_splits(paper, "drawn", 2027)
    found, both = {}, ["atoms", "roles"]
    for row, (plus, minus, tests) in {
        "RoPE against the SRN and the GRU": ("rope", ["srn", "gru"], both),
        "AbsPE against the SRN and the GRU": ("abspe", ["srn", "gru"], ["atoms"]),
        "RoPE against AbsPE": ("rope", "abspe", both),
        "The GRU against the SRN": ("gru", "srn", ["atoms"]),
        "The four networks against the bag of words": (FOUR, "bag", both),
        "distilgpt2 against its control": ("gpt", "gpt_random", both),
        "MiniLM against its control": ("minilm", "minilm_random", both),
        "The pretrained models against the four networks": (["gpt", "minilm"], FOUR, both),
    }.items():
        for test in tests:
            found[row, test] = all_right(scores, "architecture", plus, minus, group=test)
    for test in both:
        harder = all_right(scores, "group", "random", test, architecture=FOUR)
        found["Random against this test", test] = harder
    columns = {"atoms": 2, "roles": 4}
    assert {(row, test): documented(row, columns[test]) for row, test in found} == found
    on_roles = (
        scores.query("group == 'roles'").groupby(["architecture", "seed"])["all_right"].mean()
    )
    shares = on_roles.groupby("architecture").mean().map("{:.0%}".format)
    said = "MiniLM and its control both get {minilm}, distilgpt2 {gpt} and its control {gpt_random}"
    said = said.format_map(shares)
    assert said in " ".join(RESULTS.split()) and shares["minilm"] == shares["minilm_random"]


ENCODERS = {"srn": "SRN", "gru": "GRU", "rope": "RoPE", "bag": "Bag of words"}


def check_readouts(scores, test, column):
    """Check the account's means and contrasts for a test, and return the shares all right."""
    means = scores.groupby(["architecture", "seed", "split"])[["mcc", "all_right"]].mean()
    mcc, shares = (means[name].groupby("architecture").mean() for name in means)
    for name, label in ENCODERS.items():
        pair = [name, f"{name}_reader"]
        expected = [*mcc[pair].map("{:.2f}".format), *shares[pair].map("{:.0%}".format)]
        assert [documented(f"{label} on {test}", place) for place in range(2, 6)] == expected
    for row, (plus, minus) in {
        "Reader − units, for the SRN": ("srn_reader", "srn"),
        "Reader − units, for the GRU": ("gru_reader", "gru"),
        "Reader − units, for RoPE": ("rope_reader", "rope"),
        "Reader − units, for the bag of words": ("bag_reader", "bag"),
        "With units, RoPE − GRU": ("rope", "gru"),
        "As readers, GRU − RoPE": ("gru_reader", "rope_reader"),
        "As readers, GRU − SRN": ("gru_reader", "srn_reader"),
        "As readers, GRU − bag of words": ("gru_reader", "bag_reader"),
    }.items():
        assert documented(row, column) == contrast(means["mcc"], "architecture", [plus], [minus], 3)
    return shares.map("{:.0%}".format)


@pytest.mark.long
def test_the_readouts_on_drawn_splits(paper):
    scores = held_out_in_drawn_splits(paper, "readouts", 2028).query("group == 'atoms'")
    shares = check_readouts(scores, "Atoms", 2)
    for said in (
        "RoPE gets {rope} of the sentences about new facts wholly right, and the GRU gets {gru}",
        "RoPE gets {rope_reader} and the GRU gets {gru_reader}",
    ):
        assert said.format_map(shares) in README


def test_the_readouts_on_the_papers_splits(paper):
    scores = held_out_in_fixed_splits(paper, "readouts_fixed")
    check_readouts(scores.query("group == 'basic_event'"), "Basic", 4)

"""These tables summarise what a study found."""

import io
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from situspace.analysis.summaries import over_seeds
from situspace.experiment.examples import frequencies
from situspace.report.claim_scope import contenders
from situspace.report.general.audit_tables import SOLVED
from situspace.report.report_item import Entry
from situspace.report.results import MODEL, Results, select
from situspace.report.scores import ADVANTAGE, IN_PLACE_OF_MCC, Score
from situspace.report.table import Table
from situspace.report.wording import size_of, span_of

_NETWORK = ["architecture", "objective"]
_TRUTH_VALUES = {"balanced_accuracy": "Situations right", "all_right": "Sentences all right"}


def _with_margin(row: pd.Series) -> str:
    return f"{row['mean']:z.2f} ± {row['margin']:.2f}".removesuffix(" ± nan")


def _at_a_glance(results: Results, shown: list[Score]) -> Table:
    """Tabulate each network's held-out means in each test group, above the perfect scores."""
    rows: dict[object, dict[str, Any]] = {}
    perfect: dict[str, Any] = {"Network": "Perfect interpreter"}
    for (group, label), score in product(results.groups.items(), shown):
        column = label if score == shown[0] else f"{label}, {score.name}"
        scores = score.where_defined(results.scores(group=group))
        means = over_seeds(scores, _NETWORK, score.column).set_index(_NETWORK)["mean"]
        for network in product(results.settings.architectures, results.conditions):
            row = rows.setdefault(network, {"Network": results.network_name(*network)})
            row[column] = means.get(network)
        perfect[column] = next(iter(over_seeds(scores, ["group"], "perfect")["mean"]), None)
    return Table([*rows.values(), perfect], 1)


@Entry(
    "table_summary",
    "Held-out {{ shown_names }}, at a glance",
    "The value under a test's name is the mean {{ headline }} on its held-out sentences. The "
    "scores are averaged within each model first, and then over the models. {{ shown | join(' ', "
    "'meaning') }}"
    "{% if headline.column == 'all_right' %} " + IN_PLACE_OF_MCC + "{% endif %}",
    ["scores"],
)
def summary(results: Results) -> Table:
    """Tabulate the headline score, with a note on its range in each test group."""
    table, headline = _at_a_glance(results, results.shown), results.headline
    answering = results.deciding or contenders(results.settings)
    table.facts["tests"] = []
    for group, label in results.groups.items():
        if (scores := results.scores(group=group)).empty:
            continue
        means, *beside = (over_seeds(scores, _NETWORK, score.column) for score in results.shown)
        best, perfect = select(means, architecture=answering)["mean"].max(), table.rows[-1][label]
        if np.isfinite(best) and perfect > 0:
            table.facts["tests"].append(
                {"group": group, "label": label, "mean": best, "perfect": perfect}
                | {"share": best / perfect, "close": best >= SOLVED * perfect}
            )
        ranked = means.sort_values("mean")
        low, high = (
            f"{_with_margin(row)} ({results.network_name(row.architecture, row.objective)}"
            + "".join(f", with {other['mean'][row.name]:.0%} all right" for other in beside)
            + ")"
            for row in (ranked.iloc[0], ranked.iloc[-1])
        )
        span = f"ranges from {low} to {high}" if len(ranked) > 1 else f"is {low}"
        table.notes.append(
            f"On the {label} test, the mean {headline.name} {span}. A perfect interpreter gets "
            f"{perfect:.2f}."
        )
    if results.settings.seeds > 1 and table.notes:
        table.notes.append(
            "Each ± gives half of a 95% interval over seeds. Read the order of two means as a "
            "ranking only if a claim or a mixed model shows their difference."
        )
    return table


@Entry(
    "table_advantage",
    "Held-out advantage, where it is defined",
    f"This is the score of Brasoveanu & Dotlačil (2026). {ADVANTAGE.meaning} It is defined only "
    "for a sentence that has a competitor, an atom that it rules out. An output that is true in "
    "only one of the sentence's situations also gets a perfect score.",
    ["scores"],
    needs=["other headline"],
)
def advantage(results: Results) -> Table:
    """Tabulate the advantage in a binary space, over the sentences that have a competitor."""
    table = _at_a_glance(results, [ADVANTAGE])
    scores = results.scores()
    shares = scores["ceiling"].notna().groupby(scores["group"]).mean()
    row = {label: shares.get(group) for group, label in results.groups.items()}
    table.rows.append({"Network": "Share of scored sentences with a competitor"} | row)
    return table


@Entry(
    "table_left_out",
    "Which held-out sentences are scored",
    "The counts are for one split in one space. A range gives the fewest and the most.",
    ["scores", "left_out"],
)
def left_out(results: Results) -> Table:
    """Tabulate how many held-out sentences each test scores, and why it leaves the others out."""
    keys = ["space", "split"]
    pairs = pd.MultiIndex.from_tuples(results.settings.tested_pairs, names=keys)
    rows, notes = [], []
    for group, label in results.groups.items():
        unscored = select(results.table("left_out"), group=group)
        parts = {"Scored": results.scores(group=group)} | dict(list(unscored.groupby("reason")))
        counts = pd.DataFrame(
            {
                name: part.groupby(keys)["sentence"].nunique().reindex(pairs, fill_value=0)
                for name, part in parts.items()
            }
        )
        held_out, scored = span_of(counts.sum(axis=1)), span_of(counts.pop("Scored"))
        reasons = [f"{reason} ({span_of(counts[reason])})" for reason in counts]
        row: dict[str, Any] = {"Group": label, "Held out": held_out, "Scored": scored}
        row["Left out"] = span_of(counts.sum(axis=1).astype(int))
        rows.append(row | {"Why": "; ".join(reasons) or None})
        if reasons:
            notes.append(
                f"The {label} test scores {scored} of the {held_out} sentences that a split holds "
                f"out for it. A sentence is left out if {', or if '.join(reasons)}."
            )
    facts = {"complete": not notes}
    return Table(rows, 1, notes=notes or ["Every held-out sentence is scored."], facts=facts)


@Entry(
    "table_learning",
    "How well the training sentences were learnt",
    "“Score” is the comprehension score, which says how far a network's output at the last word "
    "makes it believe the sentence: 1 means certainty, and 0 means no change. “Lower” and “Upper” "
    "are the limits of its 95% interval over seeds. Sentences are weighted by their frequency."
    "{% if headline.column == 'mcc' %} {{ headline.meaning }} Its ± is half of its interval."
    "{% endif %}",
    ["scores", "sentences"],
    needs=["split 0"],
    any_split=True,
)
def learning(results: Results) -> Table:
    """Tabulate each network's score on its training sentences, weighted by their frequencies."""
    sentences = results.table("sentences")
    weights = sentences[["sentence"]].assign(weight=frequencies(sentences))
    scores = results.scores("train").merge(weights, on="sentence")
    columns = [column for column in ("mcc", "described", *_TRUTH_VALUES) if column in scores]
    models = scores.groupby([*MODEL, "space"], sort=False)[[*columns, "weight"]].apply(
        lambda model: pd.Series(np.average(model[columns], 0, model["weight"]), columns)
    )
    keys = [*_NETWORK, "split"]
    means = {c: over_seeds(models.reset_index(), keys, c).set_index(keys) for c in columns}
    published = paper_score(results.study.references) if results.paper.networks else None
    rows, notes = [], []
    for key, described in means["described"].iterrows():
        own = {column: means[column].loc[key] for column in columns}
        paper = published if key[0] in results.paper.networks else None
        row: dict[str, Any] = {"Network": results.network_name(*key)}
        told = f"a mean comprehension score of {described['mean']:.2f}, where 1 is perfect"
        if "mcc" in own:
            row |= {"mcc": own["mcc"]["mean"], "± (mcc)": own["mcc"]["margin"]}
            right = own["all_right"]["mean"]
            told = f"a mean mcc of {row['mcc']:z.2f}, {right:.0%} of them all right, and {told}"
        row |= {
            title: own[column]["mean"] for column, title in _TRUTH_VALUES.items() if column in own
        }
        row |= {
            "Score": described["mean"],
            "Lower": described["lower"],
            "Upper": described["upper"],
        }
        rows.append(row | ({} if published is None else {"Paper's": paper}))
        ending = "." if paper is None else f"; the paper's is {paper:g}."
        notes.append(f"{row['Network']} understands its training sentences with {told}{ending}")
    if "readings" in sentences and sentences["readings"].notna().any():
        notes.append(
            "An ambiguous sentence is taught as the mean of its readings, but its truth values are "
            "judged against their disjunction, so even a perfect network gets some of them wrong."
        )
    return Table(
        rows, 1, dict.fromkeys(_TRUTH_VALUES.values(), ".1%") | {"Paper's": "g"}, ".3f", notes
    )


def paper_score(references: dict[str, tuple[str, str]]) -> float | None:
    """Return the published score on the training sentences, or None if the world has none."""
    file = references.get("score.csv")
    return float(pd.read_csv(io.StringIO(file[1]))["paper_score"].iloc[0]) if file else None


@Entry(
    "table_truth_values",
    "Held-out truth values",
    "“Situations right” is the share of situations in which the output has the right truth value, "
    "with equal weight for the true and the false ones. “Sentences all right” is the share of "
    "sentences whose output is right in every situation. Each ± column gives half of a 95% "
    "interval.",
    ["scores"],
    needs=["binary space"],
)
def truth_values(results: Results) -> Table:
    """Tabulate how often the outputs for held-out sentences have the right truth values."""
    rows: dict[tuple[str, str], dict[str, Any]] = {}
    for (group, label), (column, title) in product(results.groups.items(), _TRUTH_VALUES.items()):
        for cell in over_seeds(results.scores(group=group), _NETWORK, column).itertuples():
            network = results.network_name(cell.architecture, cell.objective)
            row = rows.setdefault((group, network), {"Group": label, "Network": network})
            row |= {title: cell.mean, f"± ({title.split()[0].lower()})": cell.margin}
    return Table([*rows.values()], 2, default_format=".1%", notes=[size_of(results.settings)])


@Entry(
    "table_probabilities",
    "The stated probabilities",
    "Each row is a statement of world.yaml, with entities in place of its variables. Where it "
    "compares probabilities, the value is its left side minus its right side. With several spaces, "
    "the lowest and the highest values are shown.",
    ["probabilities"],
)
def probabilities(results: Results) -> Table:
    """Tabulate each stated probability as it was asked for, in the world, and in the spaces."""
    table = results.table("probabilities")
    exact, rows = table["exact"].all(), []
    for statement, spaces in table.groupby("statement", sort=False):
        row = {"Statement": statement, "Asked": spaces["asked"].iloc[0]}
        row["In the world" if exact else "In the samples"] = spaces["in_world"].iloc[0]
        low, high = spaces["in_space"].min(skipna=False), spaces["in_space"].max(skipna=False)
        several = {"Lowest in a space": low, "Highest in a space": high}
        rows.append(row | (several if len(spaces) > 1 else {"In the space": low}))
    note = (
        "The world's values are estimated from its samples, and the largest error among them is "
        f"{table['world_error'].max():.4f}."
    )
    return Table(rows, 1, default_format=".4f", notes=[] if exact else [note])


@Entry(
    "table_fidelity",
    "How faithful the space is",
    "A sentence is lost if it can be true, but its vector has no weight in any unit of the space. "
    "The entailments that are counted run from the meaning of an evaluated sentence to an atom or "
    "its negation. One is false if only the space has it, and missed if only the world has it. A "
    "space whose units blend situations misses many, because it makes them likely but not certain. "
    "r is the correlation between the space's probabilities and the world's, for single atoms and "
    "for pairs of atoms.",
    ["fidelity"],
)
def fidelity(results: Results) -> Table:
    """Tabulate how faithfully each space represents the world."""
    titles = {
        "space": "Space",
        "lost_sentences": "Lost sentences",
        "false_entailments": "False entailments",
        "missed_entailments": "Missed entailments",
        "atom_r": "r of atoms",
        "pair_r": "r of pairs",
    }
    rows = results.table("fidelity")[list(titles)].rename(columns=titles).to_dict("records")
    return Table(rows, 1, default_format=".3f")

"""These tables summarise what a study found."""

import io
from typing import Any

import numpy as np
import pandas as pd

from situspace.analysis.summaries import over_seeds
from situspace.experiment.examples import frequencies
from situspace.report.results import MODEL, Results, select
from situspace.report.table import Table
from situspace.report.wording import size_of

_TRUTH_VALUES = {"balanced_accuracy": "Situations right", "all_right": "Sentences all right"}


def _with_margin(row: pd.Series) -> str:
    margin = row["upper"] - row["mean"]
    return f"{row['mean']:z.2f}" + (f" ± {margin:.2f}" if np.isfinite(margin) else "")


def summary(results: Results) -> Table:
    """Tabulate each network's mean held-out advantage in each test group, above the ceiling."""
    scores = results.scores()
    settings = results.settings
    means = over_seeds(scores, ["architecture", "objective", "group"], "advantage")
    ceilings = over_seeds(scores, ["group"], "ceiling").set_index("group")["mean"]
    rows: list[dict[str, Any]] = []
    networks = means.groupby(["architecture", "objective"], sort=False)
    for (architecture, objective), network_means in networks:
        values = network_means.set_index("group")["mean"]
        row = {"Network": results.network_name(architecture, objective)}
        rows.append(row | {label: values.get(group) for group, label in results.groups.items()})
    best = {label: ceilings.get(group) for group, label in results.groups.items()}
    notes = []
    for group, label in results.groups.items():
        ranked = select(means, group=group).sort_values("mean")
        if not ranked.empty:
            low, high = (
                f"{_with_margin(row)} ({results.network_name(row.architecture, row.objective)})"
                for row in (ranked.iloc[0], ranked.iloc[-1])
            )
            span = f"ranges from {low} to {high}" if len(ranked) > 1 else f"is {low}"
            notes.append(
                f"On the {label} test, the mean advantage {span}. A perfect interpreter gets "
                f"{ceilings[group]:.2f}."
            )
    if settings.seeds > 1 and len(means):
        notes.append(
            "Each ± gives half of a 95% interval over seeds. Read the order of two means as a "
            "ranking only if a claim or a mixed model shows their difference."
        )
    return Table([*rows, {"Network": "Perfect interpreter", **best}], 1, notes=notes)


def learning(results: Results) -> Table:
    """Tabulate each network's score on its training sentences, weighted by their frequencies."""
    sentences = results.table("sentences")
    weights = sentences[["sentence"]].assign(weight=frequencies(sentences))
    scores = results.scores("train").merge(weights, on="sentence")
    columns = ["described", *(column for column in _TRUTH_VALUES if column in scores)]
    models = scores.groupby([*MODEL, "space"], sort=False)[[*columns, "weight"]].apply(
        lambda model: pd.Series(np.average(model[columns], 0, model["weight"]), columns)
    )
    keys = ["architecture", "objective", "split"]
    paper = paper_score(results.study.references)
    others = models.groupby(keys).mean()
    rows = [
        {
            "Network": results.network_name(*key),
            "Score": row.mean,
            "Lower": row.lower,
            "Upper": row.upper,
        }
        | ({} if paper is None else {"Paper's": paper})
        | {_TRUTH_VALUES[column]: others.loc[key, column] for column in columns[1:]}
        for row in over_seeds(models.reset_index(), keys, "described").itertuples()
        for key in [(row.architecture, row.objective, row.split)]
    ]
    notes = [
        f"{row['Network']} understands its training sentences with a mean score of "
        f"{row['Score']:.2f}, where 1 is perfect"
        + ("." if paper is None else f"; the paper's is {paper:g}.")
        for row in rows
    ]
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


def truth_values(results: Results) -> Table:
    """Tabulate how often the outputs for held-out sentences have the right truth values."""
    scores = results.scores()
    keys = ["group", "architecture", "objective"]
    if not _TRUTH_VALUES.keys() <= set(scores):
        return Table([], 2, notes=["The vectors are not binary."])
    parts = {
        title: over_seeds(scores, keys, c).set_index(keys) for c, title in _TRUTH_VALUES.items()
    }
    rows = []
    for group, label in results.groups.items():
        for key in (key for key in parts["Situations right"].index if key[0] == group):
            row: dict[str, Any] = {"Group": label, "Network": results.network_name(*key[1:])}
            for title, part in parts.items():
                mean, upper = part.loc[key, ["mean", "upper"]]
                row |= {title: mean, f"± ({title.split()[0].lower()})": upper - mean}
            rows.append(row)
    return Table(rows, 2, default_format=".1%", notes=[size_of(results.settings)])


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

"""What a study found, at a glance."""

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


def summary(results: Results) -> Table:
    scores, settings = results.scores(), results.settings
    means = over_seeds(scores, ["architecture", "objective", "group"], "advantage")
    ceilings = over_seeds(scores, ["group"], "ceiling").set_index("group")["mean"]
    rows: list[dict[str, Any]] = []
    for (architecture, objective), own in means.groupby(["architecture", "objective"], sort=False):
        values = own.set_index("group")["mean"]
        row = {"Network": results.network_name(architecture, objective)}
        rows.append(row | {label: values.get(group) for group, label in results.groups.items()})
    best = {label: ceilings.get(group) for group, label in results.groups.items()}
    notes = []
    for group, label in results.groups.items():
        if not (own := select(means, group=group).sort_values("mean")).empty:
            low, high = (
                f"{row['mean']:z.2f} ({results.network_name(row.architecture, row.objective)})"
                for row in (own.iloc[0], own.iloc[-1])
            )
            span = f"from {low} to {high}" if len(own) > 1 else low
            notes.append(
                f"{label}: {span}, where a perfect interpreter gets {ceilings[group]:.2f}."
            )
    if settings.seeds > 1 and len(means):
        margin = (means["upper"] - means["mean"]).median()
        notes.append(f"Each mean is typically uncertain by ±{margin:.2f} (95%, over seeds).")
    return Table([*rows, {"Network": "Perfect interpreter", **best}], 1, notes=notes)


def learning(results: Results) -> Table:
    sentences = results.table("sentences")
    weights = sentences[["sentence"]].assign(weight=frequencies(sentences))
    scores = results.scores("train").merge(weights, on="sentence")
    columns = ["described", *(column for column in _TRUTH_VALUES if column in scores)]
    models = scores.groupby([*MODEL, "space"], sort=False)[[*columns, "weight"]].apply(
        lambda own: pd.Series(np.average(own[columns], 0, own["weight"]), columns)
    )
    keys, paper = ["architecture", "objective", "split"], paper_score(results.study.references)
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
    return Table(
        rows, 1, dict.fromkeys(_TRUTH_VALUES.values(), ".1%") | {"Paper's": "g"}, ".3f", notes
    )


def paper_score(references: dict[str, tuple[str, str]]) -> float | None:
    file = references.get("score.csv")
    return float(pd.read_csv(io.StringIO(file[1]))["paper_score"].iloc[0]) if file else None


def truth_values(results: Results) -> Table:
    scores, keys = results.scores(), ["group", "architecture", "objective"]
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


def fidelity(results: Results) -> Table:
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

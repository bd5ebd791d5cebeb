"""Checks beyond the paper: floors and ceiling, leakage, spaces and tuning."""

from itertools import product
from typing import Any

from situspace.analysis.leakage import STATUSES
from situspace.report.results import MODEL, Results, modifier_order, select
from situspace.report.table import Table


def floors(results: Results, architectures: list[str]) -> Table:
    scores, rows = results.scores(architecture=architectures), []
    trivial = select(results.table("floors"), phase="test")
    for label, group, objectives in results.pooled_groups():
        pooled = select(scores, objective=objectives)
        modifiers = modifier_order(select(pooled, group=group)["modifiers"])
        for name, chosen in [("all", modifiers), *((m, [m]) for m in modifiers)]:
            own, low = (select(table, group=group, modifiers=chosen) for table in (pooled, trivial))
            rows.append(
                {
                    "Group": label,
                    "Modifiers": name,
                    "Constant prior": select(low, interpreter="constant_prior")["advantage"].mean(),
                    "Bag of words": select(low, interpreter="bag_of_words")["advantage"].mean(),
                    "Networks": own["advantage"].mean(),
                    "Ceiling": own["ceiling"].mean(),
                    "Shortfall": own["shortfall"].mean(),
                    "Above ceiling": (own["shortfall"] < 0).mean(),
                }
            )
    return Table(rows, 2, {"Above ceiling": ".1%"}, ".3f", results.pool_notes)


def leakage(results: Results) -> Table:
    audit, rows = results.table("leakage"), []
    scores = results.scores().merge(
        audit[["split", "sentence", "status"]], on=["split", "sentence"]
    )
    for label, group, objectives in results.pooled_groups():
        pooled = select(scores, objective=objectives)
        for status in STATUSES:
            own, held_out = (select(t, group=group, status=status) for t in (pooled, audit))
            if len(own) or len(held_out):
                rows.append(
                    {
                        "Group": label,
                        "Status": status,
                        "Held out": len(held_out),
                        "Evaluated": len(own.drop_duplicates(["split", "sentence"])),
                        "Advantage": own["advantage"].mean(),
                        "Ceiling": own["ceiling"].mean(),
                        "Shortfall": own["shortfall"].mean(),
                        "Unstable": own["unstable"].mean(),
                        "Shortfall if stable": own["shortfall"][~own["unstable"]].mean(),
                    }
                )
    return Table(rows, 2, {"Unstable": ".0%"}, ".3f", results.pool_notes)


def spaces(results: Results) -> Table:
    rows: list[dict[str, Any]] = []
    for label, group, objectives in results.pooled_groups():
        own = results.scores(group=group, objective=objectives)
        measures = {
            m.title(): own.groupby("space")[m].mean() for m in ("ceiling", "advantage", "shortfall")
        }
        if {"truth", "entities"} <= set(objectives):
            without, with_ = (
                select(own, objective=c).groupby("space")["advantage"].mean()
                for c in ("truth", "entities")
            )
            measures["Entity effect"] = with_ - without
        for name, means in measures.items():
            values = {f"Space {index}": mean for index, mean in means.items()}
            rows.append({"Group": label, "Measure": name, **values, "SD": means.std()})
    return Table(rows, 2, default_format=".3f", notes=results.pool_notes)


def training(results: Results) -> Table:
    settings, rows = results.settings, []
    for (ending, objectives), name in product(results.pools.items(), settings.architectures):
        history = select(results.table("histories"), architecture=name, objective=objectives)
        last, best = history.groupby(MODEL).tail(1), history[history["best"]]
        rates = best["peak_rate"].round(9).value_counts().sort_index()
        rows.append(
            {
                "Architecture": settings.label(name) + ending,
                "Peak rate": ", ".join(
                    f"{r:g} ({n})" if len(rates) > 1 else f"{r:g}" for r, n in rates.items()
                ),
                "Epoch chosen by": settings.regime_of(name).validation.replace("_", " "),
                "Chosen epoch": float(best["epoch"].median()),
                "Final training MSE": float(last["train_loss"].median()),
                "Held-out described score": float(
                    best.filter(like="held_out_").mean(axis=1).median()
                ),
            }
        )
    formats = {"Chosen epoch": ".0f", "Final training MSE": ".1e"}
    return Table(rows, 1, formats, ".3f", results.pool_notes)

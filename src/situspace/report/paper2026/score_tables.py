"""Means of the scores: Tables 1, 2, 11, 12 and 16 to 18."""

from collections.abc import Iterator

import pandas as pd

from situspace.report.results import MODEL, Results, mean_of, modifier_order, select
from situspace.report.table import Table
from situspace.report.wording import size_of


def _cells(results: Results, architectures: list[str]) -> Iterator[tuple[dict, pd.DataFrame]]:
    for architecture in architectures:
        for condition in results.conditions:
            key = {
                "Architecture": results.settings.label(architecture),
                "Entities": results.conditions[condition],
            }
            yield key, results.scores(architecture=architecture, objective=condition)


def size_note(results: Results) -> list[str]:
    return [size_of(results.settings)]


def by_group(
    results: Results, architectures: list[str], response: str = "advantage", by_model: bool = False
) -> Table:
    rows = [
        key
        | {
            label: mean_of(select(own, group=g), response, by_model)
            for g, label in results.groups.items()
        }
        for key, own in _cells(results, architectures)
    ]
    return Table(rows, keys=2, notes=size_note(results))


def by_modifier(results: Results, architectures: list[str], response: str) -> Table:
    scores, rows = results.scores(architecture=architectures), []
    for label, group, objectives in results.pooled_groups():
        own = select(scores, group=group, objective=objectives)
        parts = {m.title(): select(own, modifiers=m) for m in modifier_order(scores["modifiers"])}
        means = {
            name: mean_of(part, response, True) for name, part in (parts | {"All": own}).items()
        }
        rows.append({"Group": label, **means})
    return Table(rows, keys=1, notes=results.pool_notes)


def by_architecture_and_modifier(
    results: Results, architectures: list[str], groups: list[str], by_model: bool
) -> Table:
    rows = []
    for row, scores in _cells(results, architectures):
        for group in groups:
            own = select(scores, group=group)
            parts = {m: select(own, modifiers=m) for m in modifier_order(own["modifiers"])}
            for name, part in (parts | ({"all": own} if by_model else {})).items():
                row[f"{results.groups[group]}: {name}"] = mean_of(part, "advantage", by_model)
        rows.append(row)
    return Table(rows, keys=2)


def descriptives(results: Results, phase: str) -> Table:
    rows = []
    for group, label in results.groups.items():
        for architecture in results.settings.architectures:
            own = results.scores(phase, group=group, architecture=architecture)
            sides = {text: select(own, objective=c) for c, text in results.conditions.items()}
            row: dict = {"Group": label, "Architecture": results.settings.label(architecture)}
            for level in ("Sentences", "Models"):
                means = {c: mean_of(s, "advantage", level == "Models") for c, s in sides.items()}
                if results.compares_entities:
                    means["Δ"] = means["with"] - means["without"]
                row |= {f"{level} {condition}": mean for condition, mean in means.items()}
            errors = {
                f"SE {c}": s.groupby(MODEL)["advantage"].mean().sem() for c, s in sides.items()
            }
            rows.append(row | errors)
    return Table(rows, 2, {"Sentences Δ": "+.3f", "Models Δ": "+.3f"}, ".3f")

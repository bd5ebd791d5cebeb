"""Tables 1, 2, 11, 12 and 16 to 18 give means of the scores."""

from collections.abc import Iterator

import pandas as pd

from situspace.report.claim_scope import contenders
from situspace.report.results import MODEL, Results, mean_of, modifier_order, select
from situspace.report.table import Table
from situspace.report.wording import size_of


def _cells(results: Results, architectures: list[str]) -> Iterator[tuple[dict, pd.DataFrame]]:
    """Yield the first cells of a row and its held-out scores, for each network and objective."""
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
    results: Results, architectures: list[str], response: str, by_model: bool = False
) -> Table:
    """Tabulate the held-out mean of each network and objective in each test group."""
    rows = [
        key
        | {
            label: mean_of(select(scores, group=g), response, by_model)
            for g, label in results.groups.items()
        }
        for key, scores in _cells(results, architectures)
    ]
    return Table(rows, keys=2, notes=size_note(results))


def by_modifier(results: Results, architectures: list[str], response: str) -> Table:
    """Tabulate each test group's held-out mean by modifier, pooled over the networks."""
    scores = results.scores(architecture=contenders(results.settings, architectures))
    rows = []
    for label, group, objectives in results.pooled_groups():
        pooled = select(scores, group=group, objective=objectives)
        parts = {
            m.title(): select(pooled, modifiers=m) for m in modifier_order(scores["modifiers"])
        }
        means = {
            name: mean_of(part, response, True) for name, part in (parts | {"All": pooled}).items()
        }
        rows.append({"Group": label, **means})
    return Table(rows, keys=1, notes=results.pool_notes + results.contenders_note(architectures))


def by_architecture_and_modifier(
    results: Results, architectures: list[str], groups: list[str], by_model: bool
) -> Table:
    """Tabulate the headline score of each network and objective by group and modifier."""
    rows, response = [], results.headline.column
    for row, scores in _cells(results, architectures):
        for group in groups:
            in_group = select(scores, group=group)
            parts = {
                m: select(in_group, modifiers=m) for m in modifier_order(in_group["modifiers"])
            }
            if by_model or not parts:
                parts["all"] = in_group
            for name, part in parts.items():
                row[f"{results.groups[group]}: {name}"] = mean_of(part, response, by_model)
        rows.append(row)
    return Table(rows, keys=2)


def descriptives(results: Results, phase: str) -> Table:
    """Tabulate one phase's headline over sentences and over models, with standard errors."""
    rows, response = [], results.headline.column
    for group, label in results.groups.items():
        for architecture in results.settings.architectures:
            scores = results.scores(phase, group=group, architecture=architecture)
            sides = {text: select(scores, objective=c) for c, text in results.conditions.items()}
            row: dict = {"Group": label, "Architecture": results.settings.label(architecture)}
            for level in ("Sentences", "Models"):
                means = {c: mean_of(s, response, level == "Models") for c, s in sides.items()}
                if results.compares_entities:
                    means["Δ"] = means["with"] - means["without"]
                row |= {f"{level} {condition}": mean for condition, mean in means.items()}
            errors = {f"SE {c}": s.groupby(MODEL)[response].mean().sem() for c, s in sides.items()}
            rows.append(row | errors)
    return Table(rows, 2, {"Sentences Δ": "+.3f", "Models Δ": "+.3f"}, ".3f")

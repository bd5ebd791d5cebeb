"""Tables 1, 2, 11, 12 and 16 to 18 give means of the scores."""

from collections.abc import Iterator

import pandas as pd

from situspace.report.claim_scope import contenders
from situspace.report.paper2026.captions import BY_OBSERVATION
from situspace.report.report_item import Entry
from situspace.report.requirements import PAPER_ARCHITECTURES, pools_as_the_paper
from situspace.report.results import MODEL, Results, mean_of, modifier_order, select
from situspace.report.table import Table
from situspace.report.wording import size_of

_BY_MODEL = "Scores are averaged within each model first, and then over the models."
_SHORTFALL = (
    "The shortfall is the perfect interpreter's advantage minus the network's. "
    "{% if not fuzzy %}Only sentences that have a competitor have one. {% endif %}"
)


def _cells(results: Results, architectures: list[str]) -> Iterator[tuple[dict, pd.DataFrame]]:
    """Yield the first cells of a row and its held-out scores, for each network and objective."""
    for architecture in architectures:
        for condition in results.conditions:
            key = {
                "Architecture": results.label(architecture),
                "Entities": results.conditions[condition],
            }
            yield key, results.scores(architecture=architecture, objective=condition)


@Entry("table_scores", "Held-out {{ headline }}", BY_OBSERVATION, ["scores"])
@Entry(
    "table_shortfall",
    "Held-out shortfall from the perfect interpreter",
    _SHORTFALL + BY_OBSERVATION,
    ["scores"],
    arguments={"response": "shortfall"},
)
@Entry(
    "table_scores_by_model",
    "Held-out {{ headline }}, by model",
    _BY_MODEL,
    ["scores"],
    arguments={"by_model": True},
)
def by_group(results: Results, response: str = "", by_model: bool = False) -> Table:
    """Tabulate the held-out mean of each main network and objective in each test group."""
    response = response or results.headline.column
    rows = [
        key
        | {
            label: mean_of(select(scores, group=g), response, by_model)
            for g, label in results.groups.items()
        }
        for key, scores in _cells(results, results.main_networks)
    ]
    return Table(rows, keys=2, notes=[size_of(results.settings)])


@Entry(
    "table_modifiers",
    "Held-out {{ headline }} by modifier",
    "A modifier is an optional phrase, such as a place. Each test lists the ones that it counts, "
    f"and a canonical sentence has none of those. {_BY_MODEL}",
    ["scores"],
    needs=["modifiers"],
)
@Entry(
    "table_modifiers_shortfall",
    "Held-out shortfall by modifier",
    _SHORTFALL + _BY_MODEL,
    ["scores"],
    needs=["modifiers"],
    arguments={"response": "shortfall"},
)
def by_modifier(results: Results, response: str = "") -> Table:
    """Tabulate each test group's held-out mean by modifier, pooled over the networks."""
    networks, response = results.main_networks, response or results.headline.column
    scores = results.scores(architecture=contenders(results.settings, networks))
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
    as_in_paper = pools_as_the_paper(results, networks, PAPER_ARCHITECTURES[:5])
    return Table(rows, keys=1, notes=results.pool_notes(networks), as_in_paper=as_in_paper)


@Entry(
    "table_modifiers_first_groups",
    "Held-out {{ headline }} by modifier, first groups",
    BY_OBSERVATION,
    ["scores"],
    needs=["modifiers"],
)
@Entry(
    "table_modifiers_other_groups",
    "Held-out {{ headline }} by modifier, other groups",
    _BY_MODEL,
    ["scores"],
    needs=["modifiers", "groups"],
    arguments={"by_model": True},
)
def by_architecture_and_modifier(results: Results, by_model: bool = False) -> Table:
    """Tabulate the headline score of each network and objective by group and modifier.

    As in the paper, the second half of the groups is averaged by model, and has the follow-ups.
    """
    half = -(-len(results.groups) // 2)
    groups = [*results.groups][half:] if by_model else [*results.groups][:half]
    networks = results.settings.architectures if by_model else results.main_networks
    rows, response = [], results.headline.column
    for row, scores in _cells(results, networks):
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


@Entry(
    "table_descriptives",
    "{{ headline.title }} on {{ 'held-out' if phase == 'test' else 'training' }} sentences",
    "The {{ headline }} is averaged once over sentences and once over models, for networks without "
    "and with entities. Δ is the difference between those two kinds of network, and SE is the "
    "standard error over models.",
    ["scores"],
    variants={"_test": {"phase": "test"}, "_train": {"phase": "train"}},
)
def descriptives(results: Results, phase: str) -> Table:
    """Tabulate one phase's headline over sentences and over models, with standard errors."""
    rows, response = [], results.headline.column
    for group, label in results.groups.items():
        for architecture in results.settings.architectures:
            scores = results.scores(phase, group=group, architecture=architecture)
            sides = {text: select(scores, objective=c) for c, text in results.conditions.items()}
            row: dict = {"Group": label, "Architecture": results.label(architecture)}
            for level in ("Sentences", "Models"):
                means = {c: mean_of(s, response, level == "Models") for c, s in sides.items()}
                if results.compares_entities:
                    means["Δ"] = means["with"] - means["without"]
                row |= {f"{level} {condition}": mean for condition, mean in means.items()}
            errors = {f"SE {c}": s.groupby(MODEL)[response].mean().sem() for c, s in sides.items()}
            rows.append(row | errors)
    return Table(rows, 2, {"Sentences Δ": "+.3f", "Models Δ": "+.3f"}, ".3f")

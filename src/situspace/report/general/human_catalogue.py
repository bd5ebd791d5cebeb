"""This module lists the comparisons with people's responses."""

from collections.abc import Iterator
from functools import partial

from situspace.report.general import human_figures, human_tables
from situspace.report.report_item import ReportItem
from situspace.report.requirements import Requirements, unless


def people(needs: Requirements) -> Iterator[ReportItem]:
    finding, human = partial(ReportItem, first=True, any_split=True), needs.settings.human
    means, fits = needs.tables("measures", "human_means"), needs.tables("statistics/human_fits")
    yield finding(
        "figure_human_means",
        "People and networks, side by side",
        "Each point is a condition's mean, at the critical word unless the data give positions or "
        "regions. The networks' whiskers are 95% intervals over seeds. Each panel has a scale of "
        "its own.",
        partial(human_figures.side_by_side, networks=needs.main_networks),
        means,
        needs.no_people,
    )
    yield finding(
        "table_human_means",
        "People's means and the networks'",
        "Each of the study's items that people read counts once, in their means and in the "
        "networks'. If they read their own items, each of their trials counts once.",
        partial(human_tables.side_by_side, networks=needs.main_networks),
        means,
        needs.no_people,
    )
    yield finding(
        "table_human_rows",
        "The rows of people's data that were used",
        "The rules were applied in this order, each to the rows that the earlier ones had left.",
        human_tables.counts,
        needs.tables("human_rows"),
        needs.no_people,
    )
    yield finding(
        "table_human_slopes",
        "How well each measure predicts people's trials",
        "Each row is a slope in a mixed-effects regression of a response on one measure, averaged "
        "over seeds. It is the change in the response for one unit of the measure, with its 95% "
        "limits, and “Per SD” is that for one standard deviation. Holm's p allows for all the "
        "slopes of a response. The gain in AIC is over the same model without the measure, and "
        "higher is better.",
        human_tables.slopes,
        fits,
        needs.no_trials,
    )
    yield finding(
        "figure_human_slopes",
        "Slopes by region or over time",
        "Each point is the slope for one standard deviation of a measure, from a regression of its "
        "own, with its 95% interval. It is filled if Holm's p, which allows for all the slopes of "
        "the response, is below .05. Up to 12 measures are shown for each response.",
        human_figures.slopes,
        fits,
        needs.no_trials
        or unless(human and (human.regions or human.by), "it needs `regions` or `by`"),
    )
    yield finding(
        "figure_human_fit",
        "Observed and fitted responses",
        "These are the regressions with the highest gains in AIC, up to 12 for each response. A "
        "large point is a condition's mean, and a small one is a sentence's. The fitted values "
        "come from the fixed effects alone, and a perfect fit would lie on the line.",
        human_figures.observed_and_fitted,
        fits + needs.tables("statistics/human_fitted"),
        needs.no_trials,
    )

"""Figures 1, 2 and 10 to 19 show scores as bars.

In a fuzzy space, these are the two parts of the advantage, as in the paper.
"""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from situspace.report.report_item import Entry
from situspace.report.results import ALL, MODEL, Results, modifier_order
from situspace.report.style import colour, legend, network_key, panels

_CLUSTER = 0.84
_STRIPES = "/////"
Series = tuple[pd.DataFrame, str, str]  # rows, colour, hatching
_STANDARD_ERRORS = "Whiskers show one standard error of the models' means."
_SCORES = "{{ 'Described and competing scores' if fuzzy else 'Held-out ' ~ shown_names }}"
_BY_GROUP = (
    "{% if fuzzy %}The described score says how far a network comes to believe what a sentence "
    "says, and the competing score how far it comes to believe what the sentence rules out. The "
    "bars show these scores on held-out sentences. {% endif %}"
    f"{_STANDARD_ERRORS} Black lines mark the perfect interpreter."
    "{% if fuzzy %} It falls short of ±1, because the vectors have values between 0 and 1."
    "{% endif %}"
)
_BY_MODIFIER = (
    "{% if fuzzy %}The bars show scores on held-out sentences. Described scores point up, and "
    "competing scores point down.{% else %}The bars show the {{ headline }} on held-out sentences."
    "{% endif %} " + _STANDARD_ERRORS
)


def _responses(results: Results) -> dict[str, str]:
    """Return the columns to plot, each with its name."""
    if results.fuzzy:
        return {column: f"{column} score" for column in ("described", "competing")}
    return {score.column: score.name for score in results.shown}


def _look(shade: str, hatched: str) -> dict:
    face = "white" if hatched else shade
    return {"facecolor": face, "edgecolor": shade, "hatch": hatched, "linewidth": 0.8}


def _hatch(results: Results, condition: str) -> str:
    further = ("....", "xxxx", "----", "oo")[list(results.conditions).index(condition) % 4]
    return {"truth": _STRIPES, "entities": ""}.get(condition, further)


def _bars(
    axes: Axes, series: list[Series], column: str, ticks: dict[str, str], response: str
) -> None:
    """Draw a cluster for each value of the column, with a bar and a ceiling for each series."""
    width = _CLUSTER / len(series)
    for place, (rows, shade, hatched) in enumerate(series):
        rows = rows.assign(perfect=rows.get(f"ceiling_{response}", 1.0))
        models = rows.groupby([column, *MODEL])[[response, "perfect"]].mean()
        means, errors = (models.groupby(column).agg(it).reindex(ticks) for it in ("mean", "sem"))
        x = np.arange(len(ticks)) - _CLUSTER / 2 + (place + 0.5) * width
        axes.bar(x, means[response], 0.9 * width, **_look(shade, hatched))
        axes.errorbar(x, means[response], errors[response], fmt="none", color="#333", lw=1)
        axes.hlines(means["perfect"], x - width / 2, x + width / 2, "black", lw=1.6)
    axes.axhline(0, color="#555", lw=0.6)
    axes.set_xticks(range(len(ticks)), list(ticks.values()))


def _key(styles: dict[str, str], shade: str = "#666") -> list:
    """Return the legend's entries for these hatchings and for the perfect interpreter."""
    patches = [Patch(label=text, **_look(shade, hatched)) for text, hatched in styles.items()]
    return [*patches, Line2D([], [], color="black", lw=1.6, label="perfect interpreter")]


def _entity_key(results: Results) -> list:
    return _key(
        {results.phrase(condition): _hatch(results, condition) for condition in results.conditions}
    )


def _entity_series(results: Results, architecture: str, **wanted: str) -> list[Series]:
    shade = colour(results.settings, architecture)
    return [
        (
            results.scores(architecture=architecture, objective=condition, **wanted),
            shade,
            _hatch(results, condition),
        )
        for condition in results.conditions
    ]


@Entry("figure_scores", _SCORES, _BY_GROUP, ["scores"])
@Entry(
    "figure_scores_follow_ups",
    f"{_SCORES}, follow-up networks",
    _BY_GROUP,
    ["scores"],
    needs=["follow-ups"],
    arguments={"follow_ups": True},
)
def by_group(results: Results, follow_ups: bool = False) -> Figure:
    """Plot the networks' held-out scores in each test group."""
    architectures = results.follow_ups if follow_ups else results.main_networks
    responses = _responses(results)
    figure, grid = panels(1, len(responses), (5.6, 3.6))
    series = [one for name in architectures for one in _entity_series(results, name)]
    for axes, (response, name) in zip(grid[0], responses.items(), strict=True):
        _bars(axes, series, "group", results.groups, response)
        axes.set_ylabel(name)
        if results.fuzzy:
            axes.set(title=f"{response.title()} events", ylabel="comprehension score")
    legend(figure, network_key(results.settings, architectures) + _entity_key(results))
    return figure


@Entry(
    "figure_modifiers",
    "Scores by modifier",
    _BY_MODIFIER,
    ["scores"],
    needs=["modifiers", "besides gru"],
)
@Entry(
    "figure_modifiers_gru",
    "Scores by modifier, GRU",
    _BY_MODIFIER,
    ["scores"],
    needs=["modifiers", "network gru"],
    arguments={"networks": "gru"},
)
@Entry(
    "figure_modifiers_follow_ups",
    "Scores by modifier, follow-up networks",
    _BY_MODIFIER,
    ["scores"],
    needs=["modifiers", "follow-ups"],
    arguments={"networks": "follow-ups"},
)
def by_modifier(results: Results, networks: str = "others") -> Figure:
    """Plot the held-out scores by modifier, with a panel for each network and test group."""
    others = [name for name in results.main_networks if name != "gru"]
    architectures = {"others": others, "gru": ["gru"], "follow-ups": results.follow_ups}[networks]
    figure, grid = panels(len(architectures), len(results.groups), (3, 2.5), sharey=True)
    fuzzy = results.fuzzy  # and only then do two scores point opposite ways
    for row, architecture in zip(grid, architectures, strict=True):
        for axes, (group, label) in zip(row, results.groups.items(), strict=True):
            modifiers = modifier_order(results.scores(group=group)["modifiers"]) or [ALL]
            ticks = {name: name.replace("+", "\n+") for name in modifiers}
            series = _entity_series(results, architecture, group=group)
            for response in _responses(results) if fuzzy else [results.headline.column]:
                _bars(axes, series, "modifiers", ticks, response)
            axes.set_title(f"{results.label(architecture)}: {label}")
            axes.tick_params(axis="x", labelsize=8.5)
        row[0].set_ylabel("competing | described" if fuzzy else results.headline.name)
    legend(figure, _entity_key(results))
    return figure


@Entry(
    "figure_gap",
    "Generalisation gap, {{ label(architecture) }}",
    "The gap is the difference between the scores on training and on held-out sentences. "
    + _STANDARD_ERRORS,
    ["scores"],
    needs=["network {architecture}"],
    each_network=True,
)
def gap(results: Results, architecture: str) -> Figure:
    """Plot one network's scores on training sentences beside those on held-out sentences."""
    responses = _responses(results)
    figure, grid = panels(len(results.conditions), len(responses), (4.4, 2.6), sharey="col")
    shade = colour(results.settings, architecture)
    for row, condition in zip(grid, results.conditions, strict=True):
        series = [
            (
                results.scores(phase, architecture=architecture, objective=condition),
                shade,
                _STRIPES if phase == "test" else "",
            )
            for phase in ("train", "test")
        ]
        for axes, (response, name) in zip(row, responses.items(), strict=True):
            _bars(axes, series, "group", results.groups, response)
            title = f"{results.label(architecture)} {results.phrase(condition)}"
            axes.set(title=title, ylabel=name)
    legend(figure, _key({"training sentences": "", "held-out sentences": _STRIPES}, shade))
    return figure

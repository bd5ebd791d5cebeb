"""These figures compare the measures with people's responses."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from situspace.analysis.human_fits import FIT
from situspace.analysis.summaries import ALPHA
from situspace.report.general.human_tables import (
    best_first,
    cell_keys,
    cell_name,
    network_of,
    networks_by_cell,
    part_of,
    people_by_cell,
)
from situspace.report.general.item_tables import N400_SIGN, title_of
from situspace.report.report_item import Entry
from situspace.report.results import Results, select
from situspace.report.style import PALETTE, legend, series_look, wrapped_panels
from situspace.study.claims import effects_of

_MOST_PANELS = 12  # for each response
_NO_FIT = "No regression could be fitted. The table of slopes says why."
_CONDITION = ["experiment", "condition"]


def _looks(means: pd.DataFrame) -> dict[tuple[str, str], dict]:
    """Return the colour, marker and label of each condition."""
    conditions = means[_CONDITION].drop_duplicates().itertuples(index=False, name=None)
    return {key: series_look(n) | {"label": cell_name(key)} for n, key in enumerate(conditions)}


def _bands(results: Results) -> list[list[tuple[str, pd.DataFrame]]]:
    """Group the panels: each measure with the responses that claims tie to it, then the rest."""
    people = {name: (f"People: {name}", means) for name, means in people_by_cell(results)}
    measures = dict(networks_by_cell(results))
    tied: dict[str, list[str]] = {}
    for effect in effects_of(results.study).values():
        for name in effect.cells(effect.plus)[0].measure:
            tied.setdefault(f": {title_of(name)}", []).extend(effect.people)
    bands = []
    for ending, responses in tied.items():
        titles = [title for title in measures if title.endswith(ending)]
        if titles and (theirs := [people.pop(name) for name in responses if name in people]):
            bands.append([(title, measures.pop(title)) for title in titles] + theirs)
    return [*filter(None, [*bands, [*people.values()], [*measures.items()]])]


@Entry(
    "figure_human_means",
    "People and networks, side by side",
    "Each point is a condition's mean, at the critical word unless the data give positions or "
    "regions. The networks' whiskers are 95% intervals over seeds. Each panel has a scale of its "
    "own. Where a claim ties responses to a measure, they follow it in one row."
    "{% if 'n400' in study.state_measures %} " + N400_SIGN + "{% endif %}",
    ["human_means", "measures"],
)
def side_by_side(results: Results) -> Figure:
    """Plot people's means and the networks' measures, with a panel for each."""
    looks = _looks(results.table("human_means"))
    bands = _bands(results)
    figure, cells = wrapped_panels([*map(len, bands)], (2.7, 2.2))
    for axes, (title, means) in zip(cells, (cell for band in bands for cell in band), strict=True):
        by_word = means.index.names[2] if means.index.nlevels > 2 else ""
        for key, rows in means.reset_index().groupby(_CONDITION, sort=False):
            rows = rows.sort_values(by_word) if by_word else rows
            places = rows[by_word] if by_word else [list(looks).index(key)]
            axes.errorbar(places, rows["mean"], rows.get("margin"), ms=6, lw=1.3, **looks[key])
        axes.set_title(textwrap.fill(title, 28), loc="left")
        axes.margins(0.2, 0.15)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True) if by_word else NullLocator())
        axes.set_xlabel(
            {"position": "word", "offset": "words from the critical one"}.get(by_word, "")
        )
    legend(figure)
    return figure


def _title(results: Results, fit: Any) -> str:
    return ": ".join(filter(None, [network_of(results, fit), title_of(fit.measure)]))


@Entry(
    "figure_human_slopes",
    "Slopes by region or over time",
    "Each point is the slope for one standard deviation of a measure, from a regression of its "
    "own, with its 95% interval. It is filled if Holm's p, which allows for all the slopes of the "
    "response, is below .05. Up to 12 measures are shown for each response.",
    ["statistics/human_fits"],
    needs=["trials", "parts"],
)
def slopes(results: Results) -> Figure:
    """Plot each measure's slope over time or by region, with a line for each other label."""
    fits = results.table("statistics/human_fits", of_splits=False).query("term == 'measure'")
    titles = dict(zip(fits.filter(like="label_"), part_of(results, None), strict=True))
    # Times are the labels that begin with a number. Failing those, the last column runs across.
    times = (name for name in titles if fits[name].str.match(r"[-−]?\d").all())
    across = next(times, [*titles][-1])
    order = fits.sort_values("part").groupby(across, sort=False).size().index
    fits = fits.assign(
        line=fits[[n for n in titles if n != across]].T.agg(", ".join) if len(titles) > 1 else ""
    )
    lines = [*fits["line"].unique()]
    shown = [
        [*best_first(rows).dropna(subset="slope").groupby(FIT[:-1], sort=False)][:_MOST_PANELS]
        for _, rows in fits.groupby("response", sort=False)
    ]
    figure, cells = wrapped_panels([len(groups) for groups in shown], (3.2, 2.7))
    if not cells:
        figure.suptitle(_NO_FIT)
    for axes, (_, rows) in zip(cells, (group for own in shown for group in own), strict=True):
        for line, own in rows.groupby("line", sort=False):
            colour = PALETTE[(lines.index(line) + 2) % len(PALETTE)]
            own = own.assign(x=order.get_indexer(own[across])).sort_values("x")
            y, margin = own["slope"] * own["sd"], (own["upper"] - own["slope"]) * own["sd"]
            axes.errorbar(own["x"], y, margin, color=colour, lw=1.2, label=f" {line}" * bool(line))
            faces = np.where(own["p_holm"] < ALPHA, colour, "white")
            axes.scatter(own["x"], y, 30, faces, edgecolors=colour, zorder=3)
        fit, step = next(rows.itertuples()), -(-len(order) // 8)
        axes.axhline(0, color="#888", lw=0.8)
        axes.set_xticks(range(0, len(order), step), order[::step], rotation=30, ha="right")
        axes.set(xlabel=titles[across].removeprefix("By "), ylabel=f"{fit.response} per SD")
        axes.set_xlim(-0.5, len(order) - 0.5)
        axes.set_title(textwrap.fill(_title(results, fit), 30), loc="left")
    legend(figure)
    return figure


@Entry(
    "figure_human_fit",
    "Observed and fitted responses",
    "These are the regressions with the highest gains in AIC, up to 12 for each response. A large "
    "point is a condition's mean, and a small one is a sentence's. The fitted values come from the "
    "fixed effects alone, and a perfect fit would lie on the line.",
    ["statistics/human_fits", "statistics/human_fitted"],
)
def observed_and_fitted(results: Results) -> Figure:
    """Plot observed against fitted means, for the best regressions of each response."""
    fits = results.table("statistics/human_fits", of_splits=False).query("reason == ''")
    fits = fits.drop_duplicates(FIT)
    means = results.table("statistics/human_fitted", of_splits=False)
    best = [
        rows.sort_values(["trials", "aic_gain"], ascending=False).head(_MOST_PANELS)
        for _, rows in fits.groupby("response", sort=False)
    ]
    figure, cells = wrapped_panels([len(rows) for rows in best], (3, 3.1))
    if not best:
        figure.suptitle(_NO_FIT)
    looks = _looks(means)
    for axes, fit in zip(cells, (fit for rows in best for fit in rows.itertuples()), strict=True):
        stimuli = select(means, **{key: getattr(fit, key) for key in FIT})
        for key, rows in stimuli.groupby(_CONDITION, sort=False):
            axes.plot(rows["fitted"], rows["observed"], ".", alpha=0.4, color=looks[key]["color"])
            weighted = (
                np.average(cell[["fitted", "observed"]], 0, cell["trials"])
                for _, cell in rows.groupby(cell_keys(rows))
            )
            axes.plot(*zip(*weighted, strict=True), ls="", ms=7, mec="#222", **looks[key])
        centre = stimuli["fitted"].mean()
        axes.axline((centre, centre), slope=1, color="#888", lw=0.8, zorder=0)
        name = ", ".join([_title(results, fit), *part_of(results, fit).values()])
        axes.set_title(f"{textwrap.fill(name, 30)}\nAIC gain {fit.aic_gain:+z.1f}", loc="left")
        axes.set(xlabel=f"fitted {fit.response}", ylabel=f"observed {fit.response}")
    legend(figure)
    return figure

"""These figures compare the measures with people's responses."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from situspace.analysis.human_fits import FIT
from situspace.analysis.item_contrasts import ALPHA
from situspace.report.general.human_tables import (
    best_first,
    cell_keys,
    cell_name,
    network_of,
    networks_by_cell,
    part_of,
    people_by_cell,
)
from situspace.report.general.item_tables import title_of
from situspace.report.general.summary_figures import whiskers
from situspace.report.results import Results, select
from situspace.report.style import MARKERS, PALETTE, legend, panels, styled

_ACROSS = 4
_NO_FIT = "No regression could be fitted. The table of slopes says why."
_CONDITION = ["experiment", "condition"]


def _looks(means: pd.DataFrame) -> dict[tuple[str, str], dict]:
    """Return the colour, marker and label of each condition."""
    conditions = means[_CONDITION].drop_duplicates().itertuples(index=False, name=None)
    return {
        key: {"color": PALETTE[rank % len(PALETTE)], "marker": MARKERS[rank % len(MARKERS)]}
        | {"label": cell_name(key)}
        for rank, key in enumerate(conditions)
    }


def _grid(counts: Sequence[int], size: tuple[float, float]) -> tuple[Figure, list[Axes]]:
    """Return as many panels as the counts add up to. Each count starts a new row."""
    across = max(min(max(counts), _ACROSS), 1)
    heights = [-(-count // across) for count in counts]
    figure, grid = panels(max(sum(heights), 1), across, size)
    blocks = np.split(grid, np.cumsum(heights)[:-1])
    used = [axes for block, n in zip(blocks, counts, strict=True) for axes in block.flat[:n]]
    for axes in grid.flat:
        axes.set_visible(axes in used)
    return figure, used


def _add_legend(figure: Figure, cells: list[Axes]) -> None:
    pairs = (zip(*axes.get_legend_handles_labels(), strict=True) for axes in cells)
    if handles := {label: handle for pair in pairs for handle, label in pair}:
        legend(figure, list(handles.values()))


@styled
def side_by_side(results: Results, networks: list[str]) -> Figure:
    """Plot people's means above the networks' measures, with a panel for each."""
    people = [(f"People: {response}", means) for response, means in people_by_cell(results)]
    measures = list(networks_by_cell(results, networks))
    looks = _looks(results.table("human_means"))
    figure, cells = _grid([len(people), len(measures)], (2.7, 2.2))
    for axes, (title, means) in zip(cells, [*people, *measures], strict=True):
        by_word = means.index.names[2] if means.index.nlevels > 2 else ""
        for key, rows in means.reset_index().groupby(_CONDITION, sort=False):
            rows = rows.sort_values(by_word) if by_word else rows
            places = rows[by_word] if by_word else [list(looks).index(key)]
            margins = whiskers(rows) if "upper" in rows else None
            axes.errorbar(places, rows["mean"], margins, ms=6, lw=1.3, **looks[key])
        axes.set_title(textwrap.fill(title, 28), loc="left")
        axes.margins(0.2, 0.15)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True) if by_word else NullLocator())
        axes.set_xlabel(
            {"position": "word", "offset": "words from the critical one"}.get(by_word, "")
        )
    _add_legend(figure, cells)
    return figure


def _title(results: Results, fit: Any) -> str:
    return ": ".join(filter(None, [network_of(results, fit), title_of(fit.measure)]))


@styled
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
        [*best_first(rows).dropna(subset="slope").groupby(FIT[:-1], sort=False)][: 3 * _ACROSS]
        for _, rows in fits.groupby("response", sort=False)
    ]
    figure, cells = _grid([len(groups) for groups in shown], (3.2, 2.7))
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
    _add_legend(figure, cells)
    return figure


@styled
def observed_and_fitted(results: Results) -> Figure:
    """Plot observed against fitted means, for the best regressions of each response."""
    fits = results.table("statistics/human_fits", of_splits=False).query("reason == ''")
    fits = fits.drop_duplicates(FIT)
    means = results.table("statistics/human_fitted", of_splits=False)
    best = [
        rows.sort_values(["trials", "aic_gain"], ascending=False).head(3 * _ACROSS)
        for _, rows in fits.groupby("response", sort=False)
    ]
    figure, cells = _grid([len(rows) for rows in best] or [0], (3, 3.1))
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
    _add_legend(figure, cells)
    return figure

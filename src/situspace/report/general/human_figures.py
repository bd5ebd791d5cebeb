"""These figures compare the measures with people's responses."""

import textwrap
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from situspace.analysis.human_fits import FIT
from situspace.report.general.human_tables import (
    cell_keys,
    cell_name,
    network_of,
    networks_by_cell,
    people_by_cell,
)
from situspace.report.general.item_tables import title_of
from situspace.report.general.summary_figures import whiskers
from situspace.report.results import Results, select
from situspace.report.style import MARKERS, PALETTE, legend, panels, styled

_ACROSS = 4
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
        by_word = "position" in means.index.names
        for key, rows in means.reset_index().groupby(_CONDITION, sort=False):
            rows = rows.sort_values("position") if by_word else rows
            places = rows["position"] if by_word else [list(looks).index(key)]
            margins = whiskers(rows) if "upper" in rows else None
            axes.errorbar(places, rows["mean"], margins, ms=6, lw=1.3, **looks[key])
        axes.set_title(textwrap.fill(title, 28), loc="left")
        axes.margins(0.2, 0.15)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True) if by_word else NullLocator())
        axes.set_xlabel("word" if by_word else "")
    _add_legend(figure, cells)
    return figure


@styled
def observed_and_fitted(results: Results) -> Figure:
    """Plot observed against fitted means, for the best regressions of each response."""
    fits = results.table("statistics/human_fits", of_splits=False).query("reason == ''")
    means = results.table("statistics/human_fitted", of_splits=False)
    best = [
        rows.sort_values(["trials", "aic_gain"], ascending=False).head(3 * _ACROSS)
        for _, rows in fits.groupby("response", sort=False)
    ]
    figure, cells = _grid([len(rows) for rows in best] or [0], (3, 3.1))
    if not best:
        figure.suptitle("No regression could be fitted. The table of slopes says why.")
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
        name = ": ".join(filter(None, [network_of(results, fit), title_of(fit.measure)]))
        axes.set_title(f"{textwrap.fill(name, 30)}\nAIC gain {fit.aic_gain:+z.1f}", loc="left")
        axes.set(xlabel=f"fitted {fit.response}", ylabel=f"observed {fit.response}")
    _add_legend(figure, cells)
    return figure

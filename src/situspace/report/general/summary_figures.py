"""These figures summarise a study's held-out scores, its learning curves and its training."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from situspace.analysis.summaries import over_seeds
from situspace.report.paper2026.training_figures import logarithmic
from situspace.report.requirements import learning_curves
from situspace.report.results import Results, select
from situspace.report.style import LINES, MARKERS, colour, legend, panels, styled

CEILING: dict[str, Any] = {
    "color": "#222",
    "lw": 1,
    "ls": (0, (4, 3)),
    "label": "perfect interpreter",
}


def whiskers(rows: pd.DataFrame) -> np.ndarray:
    """Return half of each mean's 95% interval, or 0 where it has none."""
    return np.nan_to_num((rows["upper"] - rows["mean"]).to_numpy())


def group_panels(results: Results, height: float, **shared: bool) -> tuple[Figure, list[Axes]]:
    """Return a figure with a titled panel for each test group, at most four in a row."""
    across = min(len(results.groups), 4)
    figure, grid = panels(-(-len(results.groups) // across), across, (2.5, height), **shared)
    for axes, label in zip(grid.flat, results.groups.values(), strict=False):
        axes.set_title(label)
    for axes in grid.flat[len(results.groups) :]:
        axes.set_visible(False)
    return figure, list(grid.flat[: len(results.groups)])


@styled
def summary(results: Results) -> Figure:
    """Plot each network's mean held-out advantage in each test group, beside the ceiling."""
    settings = results.settings
    scores = results.scores()
    names = settings.architectures
    conditions = list(results.conditions)
    means = over_seeds(scores, ["group", "architecture", "objective"], "advantage")
    ceilings = over_seeds(scores, ["group"], "ceiling").set_index("group")["mean"]
    figure, cells = group_panels(results, 0.9 + 0.36 * len(names), sharex=True, sharey=True)
    for axes, group in zip(cells, results.groups, strict=True):
        for row in select(means, group=group).itertuples():
            rank = conditions.index(row.objective)
            shade = colour(settings, row.architecture)
            place = names.index(row.architecture) + 0.3 * (rank - (len(conditions) - 1) / 2)
            margin = np.nan_to_num(row.upper - row.mean)
            axes.errorbar(row.mean, place, xerr=margin, color=shade, marker=MARKERS[rank], ms=5.5)
        axes.axvline(ceilings.get(group, np.nan), **CEILING)
        axes.set_yticks(range(len(names)), map(settings.label, names))
        axes.set(ylim=(len(names) - 0.4, -0.6), xlabel="held-out advantage")
        axes.grid(axis="both")
    lowest = np.nanmin(means[["mean", "lower"]].to_numpy(float), initial=0)
    cells[0].set_xlim(max(lowest, -2) - 0.05, 2.08)
    shapes = [
        Line2D([], [], color="#555", marker=MARKERS[rank], lw=0, label=results.phrase(condition))
        for rank, condition in enumerate(conditions)
    ]
    ceiling = Line2D([], [], **CEILING)
    legend(figure, [*shapes, ceiling] if len(shapes) > 1 else [ceiling])
    return figure


@styled
def learning_curve(results: Results) -> Figure:
    """Plot the held-out advantage against the share of the training sentences that was used."""
    settings = results.settings
    keys = ["group", "objective", "architecture"]
    means = over_seeds(results.scores(), keys, "advantage")
    means["fraction"] = [settings.training_config(name).fraction for name in means["architecture"]]
    figure, cells = group_panels(results, 2.7, sharex=True, sharey=True)
    for axes, group in zip(cells, results.groups, strict=True):
        for names in learning_curves(settings):
            for rank, condition in enumerate(results.conditions):
                curve = select(means, group=group, objective=condition, architecture=names)
                curve = curve.sort_values("fraction")
                largest = names[-1]
                axes.errorbar(
                    curve["fraction"],
                    curve["mean"],
                    whiskers(curve),
                    color=colour(settings, largest),
                    ls=LINES[rank % len(LINES)],
                    marker="o",
                    ms=4,
                    label=results.network_name(largest, condition),
                )
        axes.set_xlabel("training sentences")
        axes.set_xticks(sorted(set(means["fraction"])))
        axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
    low, high = cells[0].get_ylim()
    cells[0].set(ylabel="held-out advantage", ylim=(max(low, -2.08), min(high, 2.08)))
    legend(figure, cells[0].containers)
    return figure


@styled
def course(results: Results) -> Figure:
    """Plot the training loss and score by epoch, for a study that holds nothing out."""
    figure, grid = panels(1, 2, (4.2, 2.8))
    networks = results.curves().groupby(["architecture", "objective", "split"], sort=False)
    for rank, (key, history) in enumerate(networks):
        look = {"color": colour(results.settings, key[0]), "ls": LINES[rank % len(LINES)]}
        for axes, column in zip(grid[0], ("train_loss", "train_score"), strict=True):
            values = history.groupby("epoch")[column]
            axes.plot(values.mean(), label=results.network_name(*key), **look)
            axes.fill_between(
                values.min().index, values.min(), values.max(), color=look["color"], alpha=0.2, lw=0
            )
    grid[0, 0].set(xlabel="epoch", ylabel="loss")
    logarithmic(grid[0, 0])
    grid[0, 1].set(xlabel="epoch", ylabel="score at the last word")
    legend(figure, list(grid[0, 0].lines))
    return figure

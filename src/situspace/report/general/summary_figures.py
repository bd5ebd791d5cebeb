"""These figures summarise a study's held-out scores, its learning curves and its training."""

from itertools import cycle, product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from situspace.analysis.summaries import over_seeds
from situspace.report.report_item import Entry
from situspace.report.requirements import learning_curves
from situspace.report.results import Results, select
from situspace.report.style import (
    LINES,
    MARKERS,
    colour,
    epoch_label,
    legend,
    logarithmic,
    panels,
    wrapped_panels,
)

CEILING: dict[str, Any] = {
    "color": "#222",
    "lw": 1,
    "ls": (0, (4, 3)),
    "label": "perfect interpreter",
}


def _group_panels(results: Results, height: float, repeats: int) -> tuple[Figure, list[Axes]]:
    """Return a titled panel for each test group, so many times, each time in rows of their own."""
    counts = [len(results.groups)] * repeats
    figure, cells = wrapped_panels(counts, (2.5, height), sharex=True, sharey=True)
    for axes, label in zip(cells, cycle(results.groups.values())):
        axes.set_title(label)
    return figure, cells


def dot_panels(results: Results, names: list[str], scores: list[str]) -> tuple[Figure, list[Axes]]:
    """Return a panel for each score and test group, with a line for each name, from the top."""
    figure, cells = _group_panels(results, 0.9 + 0.36 * len(names), len(scores))
    for axes, (score, _) in zip(cells, product(scores, results.groups), strict=True):
        axes.set_yticks(range(len(names)), names)
        axes.set(ylim=(len(names) - 0.4, -0.6), xlabel=f"held-out {score}")
        axes.grid(axis="both")
    return figure, cells


@Entry(
    "figure_summary",
    "How the networks score on sentences that they have never seen",
    "The points are each network's mean {{ shown_names }} over seeds, with 95% intervals. The "
    "dashed line marks the perfect interpreter, which outputs each sentence's vector exactly. {{ "
    "headline.meaning }}",
    ["scores"],
)
def summary(results: Results) -> Figure:
    """Plot each network's mean held-out scores in each test group, beside the ceiling."""
    settings, shown = results.settings, results.shown
    names = settings.architectures
    conditions = list(results.conditions)
    figure, cells = dot_panels(results, [*map(settings.label, names)], [*map(str, shown)])
    lowest = 0.0
    for axes, (score, group) in zip(cells, product(shown, results.groups), strict=True):
        scores = score.where_defined(results.scores(group=group))
        means = over_seeds(scores, ["architecture", "objective"], score.column)
        lowest = np.nanmin(means[["mean", "lower"]].to_numpy(float), initial=lowest)
        for row in means.itertuples():
            rank = conditions.index(row.objective)
            shade = colour(settings, row.architecture)
            place = names.index(row.architecture) + 0.3 * (rank - (len(conditions) - 1) / 2)
            axes.errorbar(row.mean, place, xerr=row.margin, color=shade, marker=MARKERS[rank])
        axes.axvline(over_seeds(scores, ["group"], "perfect")["mean"].mean(), **CEILING)
    headline = results.headline
    cells[0].set_xlim(
        max(lowest, headline.lowest) - 0.025 * headline.highest, 1.04 * headline.highest
    )
    shapes = [
        Line2D([], [], color="#555", marker=MARKERS[rank], lw=0, label=results.phrase(condition))
        for rank, condition in enumerate(conditions)
    ]
    ceiling = Line2D([], [], **CEILING)
    legend(figure, [*shapes, ceiling] if len(shapes) > 1 else [ceiling])
    return figure


@Entry(
    "figure_learning_curve",
    "Learning curves",
    "The points are the mean {{ shown_names }} of networks that were trained on that share of the "
    "training sentences, with 95% intervals over seeds. Each line is named after the network with "
    "the largest share.",
    ["scores"],
    needs=["fractions"],
)
def learning_curve(results: Results) -> Figure:
    """Plot the held-out scores against the share of the training sentences that was used."""
    settings, shown = results.settings, results.shown
    figure, cells = _group_panels(results, 2.7, len(shown))
    fractions = {name: settings.training_config(name).fraction for name in settings.architectures}
    for axes, (score, group) in zip(cells, product(shown, results.groups), strict=True):
        means = over_seeds(results.scores(group=group), ["objective", "architecture"], score.column)
        means["fraction"] = means["architecture"].map(fractions)
        for names in learning_curves(settings):
            for rank, condition in enumerate(results.conditions):
                curve = select(means, objective=condition, architecture=names)
                curve = curve.sort_values("fraction")
                largest = names[-1]
                axes.errorbar(
                    curve["fraction"],
                    curve["mean"],
                    curve["margin"],
                    color=colour(settings, largest),
                    ls=LINES[rank % len(LINES)],
                    marker="o",
                    ms=4,
                    label=results.network_name(largest, condition),
                )
        axes.set_xlabel("training sentences")
        axes.set_xticks(sorted(set(fractions.values())))
        axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
    for axes, score in zip(cells[:: len(results.groups)], shown, strict=True):
        axes.set_ylabel(f"held-out {score.name}")
    (low, high), margin = cells[0].get_ylim(), 0.04 * shown[0].highest
    cells[0].set_ylim(max(low, shown[0].lowest - margin), min(high, shown[0].highest + margin))
    legend(figure, cells[0].containers)
    return figure


@Entry(
    "figure_course",
    "The course of training",
    "Each line is a mean over seeds. Its band reaches from the lowest model to the highest.",
    ["histories"],
    needs=["split 0"],
    any_split=True,
)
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
    epochs = epoch_label(results.curves())
    grid[0, 0].set(xlabel=epochs, ylabel="loss")
    logarithmic(grid[0, 0])
    grid[0, 1].set(xlabel=epochs, ylabel="comprehension score at the last word")
    legend(figure, list(grid[0, 0].lines))
    return figure

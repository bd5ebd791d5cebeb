"""Figures 3 to 9, 24 and 25 show the course of training."""

from itertools import cycle, product

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from situspace.report.report_item import Entry
from situspace.report.results import MODEL, Results, select
from situspace.report.style import LINES, colour, epoch_label, logarithmic, panels, wrapped_panels


def _curves(axes: Axes, history: pd.DataFrame, columns: dict[str, str], shade: str) -> None:
    """Plot each column's mean over models by epoch, with a band of one standard error."""
    styles = zip(cycle(LINES), cycle([shade, "#444", shade, "#444", "#444", shade, "#444", shade]))
    for (column, label), (line, line_colour) in zip(columns.items(), styles, strict=False):
        if column in history:
            values = history.groupby("epoch")[column]
            mean, error = values.mean(), values.sem().fillna(0)
            axes.plot(mean.index, mean, line, color=line_colour, lw=1.4, label=label)
            axes.fill_between(
                mean.index, mean - error, mean + error, color=line_colour, alpha=0.2, lw=0
            )
    axes.set_xlabel(epoch_label(history))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))


@Entry(
    "figure_training",
    "Training, {{ label(architecture) }}",
    "Each line is a mean over models, with a band of one standard error. The curve of a test group "
    "covers all its held-out sentences. The described score says how far a network comes to "
    "believe what a sentence says.",
    ["histories"],
    needs=["network {architecture}", "trained {architecture}"],
    each_network=True,
)
def trajectories(results: Results, architecture: str) -> Figure:
    """Plot one network's losses and scores by epoch, with a row of panels for each objective."""
    figure, grid = panels(len(results.conditions), 3, (3.9, 2.8), sharey="col")
    squared = results.settings.training_config(architecture).loss == "mse"
    contents = {
        "mean squared error" if squared else "cross-entropy": {
            "train_loss": "training",
            "validation_loss": "validation",
        },
        "described score": {"train_score": "training", "validation_score": "validation"},
        "held-out described score": {f"held_out_{g}": label for g, label in results.groups.items()},
    }
    for row, condition in zip(grid, results.conditions, strict=True):
        history = select(results.curves(), architecture=architecture, objective=condition)
        title = f"{results.label(architecture)} {results.phrase(condition)}"
        for axes, (quantity, columns) in zip(row, contents.items(), strict=True):
            _curves(axes, history, columns, colour(results.settings, architecture))
            axes.set(title=title, ylabel=quantity)
            axes.legend(handles=list(axes.lines), fontsize=8.5, ncols=2)
    logarithmic(grid[0, 0])
    for axes in grid[0, 1:]:
        # The first epochs' negative scores would flatten the rest.
        if all(np.asarray(line.get_ydata())[-1] > 0.1 for line in axes.lines):
            axes.set_ylim(bottom=0)
    return figure


def _by_configuration(
    results: Results, histories: pd.DataFrame, ylabel: str
) -> tuple[Figure, list[tuple[Axes, pd.DataFrame, str]]]:
    """Return a figure, and the panel, history and colour of each network and objective."""
    names = results.settings.trained_architectures
    rows = list(product([names[n : n + 4] for n in range(0, len(names), 4)], results.conditions))
    figure, grid = wrapped_panels([len(row) for row, _ in rows], (3, 1.9), sharex=True, sharey=True)
    figure.supxlabel("epoch", fontsize=10)
    figure.supylabel(ylabel, fontsize=10)
    cells = []
    networks = ((name, condition) for row, condition in rows for name in row)
    for axes, (name, condition) in zip(grid, networks, strict=True):
        axes.set_title(f"{results.label(name)} {results.phrase(condition)}")
        history = select(histories, architecture=name, objective=condition)
        cells.append((axes, history, colour(results.settings, name)))
    return figure, cells


@Entry(
    "figure_learning_rates",
    "Learning rates",
    "Each thin line is one model's learning rate, and the thick line is their median.",
    ["histories"],
)
def learning_rates(results: Results) -> Figure:
    """Plot each model's learning rate by epoch, and their median."""
    figure, cells = _by_configuration(results, results.curves(), "learning rate")
    figure.supxlabel(epoch_label(results.curves()), fontsize=10)
    for axes, history, shade in cells:
        for _, model in history.groupby(MODEL):
            axes.plot(model["epoch"], model["learning_rate"], color=shade, lw=0.5, alpha=0.35)
        axes.plot(history.groupby("epoch")["learning_rate"].median(), color=shade, lw=1.8)
    logarithmic(figure.axes[0])
    return figure


@Entry(
    "figure_epochs",
    "Chosen epochs",
    "The bars count the models by the epoch whose weights they keep.",
    ["histories"],
)
def best_epochs(results: Results) -> Figure:
    """Plot histograms of the epochs whose weights the models keep."""
    figure, cells = _by_configuration(results, results.table("histories"), "models")
    last = results.table("histories")["epoch"].max()
    bins = np.linspace(0.5, last + 0.5, min(last, 15) + 1).tolist()
    for axes, history, shade in cells:
        axes.hist(history["epoch"][history["best"]], bins, color=shade, edgecolor="white")
        axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    return figure

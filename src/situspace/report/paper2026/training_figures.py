"""Figures 3 to 9, 24 and 25 show the course of training."""

from collections.abc import Iterator
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from situspace.report.results import MODEL, Results, select
from situspace.report.style import LINES, colour, panels, styled


def epoch_label(history: pd.DataFrame) -> str:
    """Return the label of an axis of epochs, which says so if an archive has kept only some."""
    epochs = history.groupby("architecture")["epoch"]
    step = max((np.diff(np.unique(own)).max(initial=1) for _, own in epochs), default=1)
    return "epoch" if step == 1 else f"epoch (thinned to 1 in {step})"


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


def logarithmic(axes: Axes) -> None:
    """Give the axes a logarithmic y scale that is labelled with plain numbers."""
    axes.set_yscale("log")
    low, high = axes.get_ylim()
    plain = FuncFormatter(lambda value, _: f"{value:g}")
    axes.yaxis.set_major_formatter(plain)
    axes.yaxis.set_minor_formatter(plain if high < 10 * low else NullFormatter())


@styled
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
        title = f"{results.settings.label(architecture)} {results.phrase(condition)}"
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
) -> tuple[Figure, Iterator]:
    """Return a figure, and the panel, history and colour of each network and objective."""
    settings = results.settings
    architectures = settings.trained_architectures
    across = min(len(architectures), 4)
    bands = -(-len(architectures) // across)
    count = len(results.conditions)
    figure, grid = panels(bands * count, across, (3, 1.9), sharex=True, sharey=True)
    figure.supxlabel("epoch", fontsize=10)
    figure.supylabel(ylabel, fontsize=10)
    cells = []
    for index, name in enumerate(architectures):
        for offset, condition in enumerate(results.conditions):
            axes = grid[index // across * count + offset, index % across]
            axes.set_title(f"{settings.label(name)} {results.phrase(condition)}")
            history = select(histories, architecture=name, objective=condition)
            cells.append((axes, history, colour(settings, name)))
    for axes in grid.flat:
        axes.set_visible(bool(axes.get_title()))
        axes.tick_params(labelbottom=True)
    return figure, iter(cells)


@styled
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


@styled
def best_epochs(results: Results) -> Figure:
    """Plot histograms of the epochs whose weights the models keep."""
    figure, cells = _by_configuration(results, results.table("histories"), "models")
    last = results.table("histories")["epoch"].max()
    bins = np.linspace(0.5, last + 0.5, min(last, 15) + 1)
    for axes, history, shade in cells:
        axes.hist(history["epoch"][history["best"]], bins, color=shade, edgecolor="white")
        axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    return figure

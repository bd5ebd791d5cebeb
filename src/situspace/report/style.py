"""This module gives all figures the same colours and layout, and saves them."""

import colorsys
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, NullFormatter

from situspace.io.files import atomic
from situspace.report.fonts import families, one_warning_of_boxes
from situspace.study.settings import Settings

# The first seven are Okabe and Ito's colour-blind-safe colours, and the rest are from Paul Tol's
# muted scheme.
PALETTE = (
    *("#E69F00", "#009E73", "#0072B2", "#D55E00", "#CC79A7", "#56B4E9", "#D6C900"),
    *("#332288", "#882255", "#999933", "#88CCBB", "#777777"),
)
LINES = ("-", "--", ":", "-.")
DPI = 130
MARKERS = "os^Dv<>P"
P = ParamSpec("P")
T = TypeVar("T")

_STYLE: dict[Any, Any] = {
    "font.size": 10,
    "axes.titlesize": 10.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "hatch.linewidth": 0.9,
    "pdf.fonttype": 42,
    "text.parse_math": False,  # a $ in a user's label is a $
}


def styled(function: Callable[P, T]) -> Callable[P, T]:
    """Make a function plot in the project's style, whatever a matplotlibrc or a notebook set."""

    @wraps(function)
    def within(*arguments: P.args, **named: P.kwargs) -> T:
        with mpl.rc_context():
            mpl.rcdefaults()
            mpl.rcParams.update(_STYLE | {"font.family": families()})
            return function(*arguments, **named)

    return within


def colour(settings: Settings, architecture: str) -> str:
    """Return a network's colour, which no other network of the study has.

    One of the first twelve `networks` has the same colour in every study. The others take the
    colours that are left, and then further hues.
    """
    usual = dict(zip(settings.networks, PALETTE, strict=False))
    if architecture in usual:
        return usual[architecture]
    taken = {usual.get(name) for name in settings.architectures}
    free = [shade for shade in PALETTE if shade not in taken]
    rank = [name for name in settings.architectures if name not in usual].index(architecture)
    further = colorsys.hsv_to_rgb(0.382 * rank % 1, 0.9, 0.45 + 0.25 * (rank % 3))
    return free[rank] if rank < len(free) else to_hex(further)


def network_key(settings: Settings, architectures: Iterable[str]) -> list:
    return [Patch(color=colour(settings, a), label=settings.label(a)) for a in architectures]


def series_look(rank: int) -> dict[str, Any]:
    """Return the colour and the marker of a series that is no network."""
    return {"color": PALETTE[rank % len(PALETTE)], "marker": MARKERS[rank % len(MARKERS)]}


def logarithmic(axes: Axes) -> None:
    """Give the axes a logarithmic y scale that is labelled with plain numbers."""
    axes.set_yscale("log")
    low, high = axes.get_ylim()
    plain = FuncFormatter(lambda value, _: f"{value:g}")
    axes.yaxis.set_major_formatter(plain)
    axes.yaxis.set_minor_formatter(plain if high < 10 * low else NullFormatter())


def epoch_label(history: pd.DataFrame) -> str:
    """Return the label of an axis of epochs, which says so if an archive has kept only some."""
    epochs = history.groupby("architecture")["epoch"]
    step = max((np.diff(np.unique(own)).max(initial=1) for _, own in epochs), default=1)
    return "epoch" if step == 1 else f"epoch (thinned to 1 in {step})"


def panels(
    rows: int, columns: int, size: tuple[float, float], **shared: str | bool
) -> tuple[Figure, np.ndarray]:
    """Return a figure and its grid of axes. `size` is one panel's width and height in inches."""
    figure = Figure((max(columns * size[0], 6), rows * size[1] + 0.6), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **shared)  # type: ignore[call-overload]


def wrapped_panels(
    counts: Sequence[int], size: tuple[float, float], most_across: int = 4, **shared: bool
) -> tuple[Figure, list[Axes]]:
    """Return as many panels as the counts add up to. Each count starts a new row."""
    across = max(min(max(counts, default=0), most_across), 1)
    heights = [-(-count // across) for count in counts]
    figure, grid = panels(max(sum(heights), 1), across, size, **shared)
    blocks = np.split(grid, np.cumsum(heights, dtype=int))
    used = [axes for block, n in zip(blocks, counts, strict=False) for axes in block.flat[:n]]
    for axes in grid.flat:
        axes.set_visible(axes in used)
        axes.tick_params(labelbottom=True)
    return figure, used


def legend(figure: Figure, handles: list | None = None) -> None:
    """Put a legend below the figure, in even lines. By default it has each label of the panels."""
    drawn = (it for axes in figure.axes for it in axes.get_legend_handles_labels()[0])
    if not (handles := handles or [*{it.get_label(): it for it in drawn}.values()]):
        return
    columns = min(len(handles), int(figure.get_figwidth() / 1.7))
    lines = -(-len(handles) // columns)
    figure.legend(handles=handles, loc="outside lower center", ncols=-(-len(handles) // lines))


@styled
@one_warning_of_boxes()
def save_figure(figure: Figure, *paths: Path) -> None:
    """Save the figure to each path, in the format that the path's suffix names."""
    # Lay the figure out once. Otherwise savefig would do so, and draw twice, for each file.
    if layout := figure.get_layout_engine():
        layout.execute(figure)
        figure.set_layout_engine(None)
    for path in paths:
        kind = path.suffix[1:].lower()
        undated = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}.get(kind)
        with atomic(path) as scratch:
            figure.savefig(scratch, format=kind, dpi=DPI, metadata=undated)

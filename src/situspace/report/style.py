"""What the figures share: colours, panels and files."""

import warnings
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure

from situspace.io.files import atomic
from situspace.report.fonts import cover_scripts
from situspace.study.settings import Settings

# Okabe and Ito's colour-blind-safe seven, then colours from Paul Tol's muted scheme.
PALETTE = (
    *("#E69F00", "#009E73", "#0072B2", "#D55E00", "#CC79A7", "#56B4E9", "#D6C900"),
    *("#332288", "#882255", "#999933", "#88CCBB", "#777777"),
)
LINES = ("-", "--", ":", "-.")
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
    """Runs it with matplotlib's defaults and our style, whatever a matplotlibrc or notebook set."""

    @wraps(function)
    def within(*arguments: P.args, **named: P.kwargs) -> T:
        with mpl.rc_context():
            mpl.rcdefaults()
            mpl.rcParams.update(_STYLE)
            return function(*arguments, **named)

    return within


def colour(settings: Settings, architecture: str) -> str:
    """By place in the catalogue, so that a network keeps its colour from study to study."""
    return PALETTE[list(settings.networks).index(architecture) % len(PALETTE)]


def panels(
    rows: int, columns: int, size: tuple[float, float], **shared: str | bool
) -> tuple[Figure, np.ndarray]:
    figure = Figure((max(columns * size[0], 6), rows * size[1] + 0.6), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **shared)  # type: ignore[call-overload]


def legend(figure: Figure, handles: list) -> None:
    columns = min(len(handles), int(figure.get_figwidth() / 1.7))
    lines = -(-len(handles) // columns)
    figure.legend(handles=handles, loc="outside lower center", ncols=-(-len(handles) // lines))


@styled
def save_figure(figure: Figure, *paths: Path) -> None:
    with warnings.catch_warnings():
        cover_scripts(figure)
        warnings.filterwarnings("ignore", "Glyph .* missing from font")  # which that has said
        _save(figure, paths)


def _save(figure: Figure, paths: tuple[Path, ...]) -> None:
    # Laid out once: savefig would do it again, and draw twice, for each file.
    if layout := figure.get_layout_engine():
        layout.execute(figure)
        figure.set_layout_engine(None)
    for path in paths:
        kind = path.suffix[1:].lower()
        undated = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}.get(kind)
        with atomic(path) as scratch:
            figure.savefig(scratch, format=kind, dpi=130, metadata=undated)

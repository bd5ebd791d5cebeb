"""These functions check the names of the files that commands write, and print their results."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from typer import CallbackParam

from situspace.errors import SituspaceError

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def ending_in(*suffixes: str) -> Callable[..., str | None]:
    """Return an option's callback, which refuses a file name that has none of these suffixes."""
    listed = " or ".join(filter(None, [", ".join(suffixes[:-1]), suffixes[-1]]))

    def check(option: CallbackParam, name: str | None) -> str | None:
        if name and not name.lower().endswith(suffixes):
            raise SituspaceError(f"{option.opts[0]} {name}: the name should end in {listed}")
        return name

    return check


picture_name = ending_in(".png", ".pdf", ".svg")


def save_plot(figure: "Figure", *files: Path) -> None:
    from situspace.report.style import save_figure

    save_figure(figure, *files)
    print(f"Plot: {files[0]}")

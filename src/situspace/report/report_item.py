"""An entry declares a table or figure. In a given study, it becomes a report item."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from situspace.report.results import Results

Maker = TypeVar("Maker", bound=Callable[..., Any])


@dataclass(frozen=True)
class Entry:
    """An `Entry` decorates a function of `Results` that returns a `Table` or a matplotlib figure.

    The title and the caption are Jinja templates, which see the attributes of `Results`.
    """

    name: str  # also the Snakemake target; it begins with `table_` or `figure_`
    title: str
    caption: str
    reads: Sequence[str] | Callable[[Results], Sequence[str]] = ()  # the run's tables
    fits: Sequence[str] = ()  # the phases whose mixed models it reads
    needs: Sequence[str] = ()  # what requirements.py must find, besides the tables that it reads
    arguments: dict[str, Any] = field(default_factory=dict)  # for the function and the templates
    variants: dict[str, dict[str, Any]] = field(default_factory=dict)  # arguments by name's ending
    any_split: bool = False  # it shows split 0 too, though it reads scores or histories
    each_network: bool = False  # there is one for each network, which is its `architecture`

    def __call__(self, maker: Maker) -> Maker:
        for ending, arguments in (self.variants or {"": self.arguments}).items():
            name = self.name + ending
            if name in ENTRIES or not re.fullmatch(r"(table|figure)_\w+", name):
                raise ValueError(f"'{name}' must be a new name that begins with table_ or figure_")
            ENTRIES[name] = replace(self, name=name, arguments=arguments), maker
        return maker


ENTRIES: dict[str, tuple[Entry, Callable[..., Any]]] = {}


@dataclass(frozen=True)
class ReportItem:
    """A `ReportItem` describes one table or figure of one study."""

    name: str
    title: str
    caption: str
    maker: Callable[[Results], Any]
    inputs: list[Path]
    lacking: str  # why this study cannot have the item
    any_split: bool
    first: bool  # it stands among the main results of the appendix
    shown: bool = True  # it is made by default; any other item is made only as a target

    @property
    def kind(self) -> str:
        return self.name.split("_")[0]

    @property
    def heading(self) -> str:
        """Return the item's number in the paper, such as "Table 3", or "" if it has none."""
        numbered = re.fullmatch(r"[a-z]+_(\d+)", self.name)
        return f"{self.kind.title()} {int(numbered[1])}" if numbered else ""

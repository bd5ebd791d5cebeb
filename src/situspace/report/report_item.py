"""A report item is one table or figure, with its inputs and the function that makes it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from situspace.report.results import Results


@dataclass(frozen=True)
class ReportItem:
    """A `ReportItem` describes one table or figure.

    Its name is also its Snakemake target, and begins with `table_` or `figure_`.
    """

    name: str
    title: str
    caption: str
    maker: Callable[[Results], Any]  # returns a Table, or a matplotlib Figure
    inputs: list[Path] = field(default_factory=list)
    lacking: str = ""  # why this study cannot have the item
    first: bool = False  # it stands among the main results of the appendix
    any_split: bool = False  # it also shows split 0, which holds nothing out
    papers_only: bool = False  # only the paper's world has it on the page
    as_in_paper: bool = True  # it pools and tests as the paper's table of its name does
    general_name: str = ""  # the name under which other worlds show a numbered item
    networks: list[str] = field(default_factory=list)  # those whose measures it shows, if not all
    shown: bool = True  # it is made by default; any other item is made only as a target

    @property
    def kind(self) -> str:
        return self.name.split("_")[0]

    @property
    def heading(self) -> str:
        """Return the item's number in the paper, such as "Table 3", or "" if it has none."""
        numbered = re.fullmatch(r"[a-z]+_(\d+)", self.name)
        return f"{self.kind.title()} {int(numbered[1])}" if numbered else ""

    @property
    def maker_module(self) -> str:
        return getattr(self.maker, "func", self.maker).__module__

    def describe(self) -> dict[str, Any]:
        """Return all that decides what the item shows, apart from its inputs and its code."""
        maker = partial(self.maker)
        called = {"maker": [maker.func.__name__, maker.keywords], "inputs": None}
        return vars(self) | called

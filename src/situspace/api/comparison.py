"""Two studies side by side, cell by cell."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from situspace.analysis.claims import difference_interval
from situspace.analysis.summaries import over_seeds
from situspace.api.run import Run
from situspace.errors import SituspaceError, suggestion
from situspace.report.general.summary_figures import CEILING, group_panels, whiskers
from situspace.report.results import Results
from situspace.report.style import PALETTE, legend, styled
from situspace.report.table import Table
from situspace.report.wording import size_of
from situspace.study.definition import StudyDefinition
from situspace.study.stored_run import last_run

_CELL = ["group", "architecture", "objective"]


@dataclass(frozen=True)
class _Side:
    name: str
    study: StudyDefinition
    means: pd.DataFrame
    ceilings: pd.Series


def _side(name: str | Path, response: str) -> _Side:
    stored = last_run(name)
    study, scores = stored.study, Run(stored).scores().query("phase == 'test'")
    if scores.empty:
        raise SituspaceError(f"{name}: holds no sentences out, so it has no cells to compare")
    if response not in (known := scores.select_dtypes(float).columns):
        raise SituspaceError(
            f"{name}: its scores have no '{response}'{suggestion(response, known)}"
        )
    # By the rule itself, so that entity targets of two rules never count as one cell.
    scores = scores.assign(objective=scores["objective"].map(study.settings.objective_of))
    ceilings = over_seeds(scores, ["group"], "ceiling").set_index("group")["mean"]
    return _Side(str(name), study, over_seeds(scores, _CELL, response).set_index(_CELL), ceilings)


class Comparison:
    """Made by `compare`. `cells` has the held-out means of the cells that both studies have, and
    the second's minus the first's, with Welch's 95% interval. Seeds that share one of several
    spaces are averaged first."""

    def __init__(self, first: str | Path, second: str | Path, response: str) -> None:
        self._sides, self._response = (_side(first, response), _side(second, response)), response
        a, b = self._sides
        self._results = Results(a.study, [])
        cells = a.means.add_prefix("first_").join(b.means.add_prefix("second_"), how="inner")
        if cells.empty:
            raise SituspaceError(f"{first} and {second} share no group, network and objective")
        difference = cells["second_mean"] - cells["first_mean"]
        samples = ((cells[f"{n}_sd"], cells[f"{n}_replicates"]) for n in ("first", "second"))
        lower, upper = difference_interval(difference, *samples)
        cells = cells.assign(difference=difference, lower=lower, upper=upper).reset_index()
        order = {group: place for place, group in enumerate(self._results.groups)}
        self.cells = cells.sort_values(
            "group", key=lambda g: g.map(order), kind="stable", ignore_index=True
        )

    def _names(self) -> list[str]:
        settings, several = self._results.settings, self.cells["objective"].nunique() > 1
        phrases = {settings.objective_of(c): self._results.phrase(c) for c in settings.conditions}
        return [
            settings.label(row.architecture) + f" {phrases[row.objective]}" * several
            for row in self.cells.itertuples()
        ]

    def table(self) -> Table:
        a, b = self._sides
        rows = [
            {"Group": self._results.groups[row.group], "Network": name}
            | {f"A: {a.name}": row.first_mean, "± A": row.first_upper - row.first_mean}
            | {f"B: {b.name}": row.second_mean, "± B": row.second_upper - row.second_mean}
            | {"B − A": row.difference, "Lower": row.lower, "Upper": row.upper}
            for name, row in zip(self._names(), self.cells.itertuples(), strict=True)
        ]
        notes = [f"{side.name}: {size_of(side.study.settings)}" for side in self._sides]
        if alone := len(a.means) + len(b.means) - 2 * len(rows):
            notes.append(f"Cells that only one study has are left out: {alone}.")
        return Table(rows, 2, dict.fromkeys(("B − A", "Lower", "Upper"), "+.3f"), ".3f", notes)

    @styled
    def plot(self) -> Figure:
        cells = self.cells.assign(name=self._names())
        names, shades = list(cells["name"].unique()), (PALETTE[2], PALETTE[3])
        figure, grid = group_panels(self._results, 0.9 + 0.4 * len(names), sharex=True, sharey=True)
        for axes, group in zip(grid, self._results.groups, strict=True):
            own = cells[cells["group"] == group]
            for rank, (side, prefix) in enumerate(
                zip(self._sides, ("first_", "second_"), strict=True)
            ):
                means = own.filter(like=prefix).rename(
                    columns=lambda c, p=prefix: c.removeprefix(p)
                )
                places = own["name"].map(names.index) + 0.26 * (rank - 0.5)
                axes.errorbar(
                    means["mean"],
                    places,
                    xerr=whiskers(means),
                    color=shades[rank],
                    fmt="os"[rank],
                    ms=5,
                )
                if self._response == "advantage":
                    line = axes.axvline(side.ceilings.get(group, np.nan), **CEILING)
                    line.set_color(shades[rank])
            axes.set_yticks(range(len(names)), names)
            axes.set(
                ylim=(len(names) - 0.4, -0.6), xlabel=f"held-out {self._response.replace('_', ' ')}"
            )
            axes.grid(axis="both")
        key = [
            Line2D([], [], color=shades[rank], marker="os"[rank], lw=0, label=side.name)
            for rank, side in enumerate(self._sides)
        ]
        legend(figure, key + [Line2D([], [], **CEILING)] * (self._response == "advantage"))
        return figure


def compare(first: str | Path, second: str | Path, response: str = "advantage") -> Comparison:
    """Each study by its name, or by its folder under data/runs/."""
    return Comparison(first, second, response)

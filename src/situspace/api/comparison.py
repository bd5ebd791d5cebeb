"""This module compares the held-out scores of two studies."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from situspace.analysis.claims import difference_interval
from situspace.analysis.summaries import over_seeds
from situspace.api.left_out import left_out_note
from situspace.errors import SituspaceError, suggestion
from situspace.experiment.measures import headline_of
from situspace.report.general.summary_figures import CEILING, dot_panels
from situspace.report.results import Results
from situspace.report.style import legend, series_look, styled
from situspace.report.table import Table
from situspace.report.wording import size_of
from situspace.study.stored_run import StoredRun, last_run

_CELL = ["group", "architecture", "objective"]
_ALL_RIGHT = {"All right A": "first_all_right", "All right B": "second_all_right"}


def _held_out(name: str | Path, stored: StoredRun) -> pd.DataFrame:
    scores = stored.read(stored.paths.table("scores")).query("phase == 'test'")
    if scores.empty:
        raise SituspaceError(f"{name}: holds no sentences out, so it has no cells to compare")
    # Name entity targets after the rule that makes them, so that two rules never share a cell.
    return scores.assign(objective=scores["objective"].map(stored.study.settings.objective_of))


def _summary(
    name: str | Path, stored: StoredRun, scores: pd.DataFrame, response: str, needed: str
) -> tuple[pd.DataFrame, str]:
    """Return each cell's mean over the sentences that have the score `needed` too, and a note."""
    if response not in (known := scores.dropna(axis=1, how="all").select_dtypes(float).columns):
        raise SituspaceError(
            f"{name}: its scores have no '{response}'{suggestion(response, known)}"
        )
    settings, defined = stored.study.settings, scores.dropna(subset=[response, needed])
    means = over_seeds(defined, _CELL, response).set_index(_CELL)
    if response == "mcc":
        means["all_right"] = over_seeds(defined, _CELL, "all_right").set_index(_CELL)["mean"]
    ceilings = over_seeds(defined, ["group"], "ceiling").set_index("group")["mean"]
    notes = [size_of(settings)]
    if stored.is_current(left_out := stored.paths.table("left_out")):
        scored = len(scores.drop_duplicates(["space", "split", "sentence"]))
        notes.append(left_out_note(stored.read(left_out), scored, len(settings.tested_pairs)))
    if undefined := 1 - len(defined) / len(scores):
        notes.append(f"The means leave out the {undefined:.0%} of scores that have no `{needed}`.")
    return means.join(ceilings.rename("ceiling")), f"{name}: {' '.join(notes)}"


class Comparison:
    """A `Comparison` sets the held-out scores of two finished studies side by side.

    `compare` makes it. A cell is one combination of a test group, a network and an objective, and
    only the cells that both studies have are compared. If a study has several spaces, the seeds
    that share a space are averaged first.

    Attributes:
        cells: A table with a row for each `group`, `architecture` and `objective`. `first_mean` and
            `second_mean` are the two studies' held-out means, and `difference` is the second minus
            the first. `lower` and `upper` are the limits of Welch's 95% interval for it.
        response: The column of the scores that is compared.

    Example:
        This example compares the study `tiny` (see `Run`) with itself, so nothing differs.

        >>> comparison = situspace.compare("tiny", "tiny")
        >>> comparison.cells[["group", "architecture", "difference"]].head(1)
             group architecture  difference
        0  synonym          gru         0.0
    """

    def __init__(self, first: str | Path, second: str | Path, response: str | None) -> None:
        self._studies = names = first, second
        runs = [last_run(name) for name in names]
        scores = list(map(_held_out, names, runs))
        self.response = response or headline_of(scores[0].filter(scores[1].columns))
        # A study without `mcc` scores only the sentences that have a competitor, so both sides do.
        alike = ("mcc" in scores[0]) == ("mcc" in scores[1])
        (a, note_a), (b, note_b) = (
            _summary(name, run, table, self.response, self.response if alike else "advantage")
            for name, run, table in zip(names, runs, scores, strict=True)
        )
        self._results = Results(runs[0].study, {})
        cells = a.add_prefix("first_").join(b.add_prefix("second_"), how="inner")
        if cells.empty:
            raise SituspaceError(f"{first} and {second} share no group, network and objective")
        means = f"These are the means of `{self.response}` on the held-out sentences."
        self._notes = [means, note_a, note_b]
        if alone := len(a) + len(b) - 2 * len(cells):
            self._notes.append(f"Cells that only one study has are left out: {alone}.")
        difference = cells["second_mean"] - cells["first_mean"]
        samples = ((cells[f"{n}_sd"], cells[f"{n}_replicates"]) for n in ("first", "second"))
        lower, upper = difference_interval(difference, *samples)
        cells = cells.assign(difference=difference, lower=lower, upper=upper).reset_index()
        order = {group: place for place, group in enumerate(self._results.groups)}
        self.cells = cells.sort_values(
            "group", key=lambda g: g.map(order), kind="stable", ignore_index=True
        )

    def _names(self) -> list[str]:
        """Return the name of each cell's network, with its objective if there are several."""
        settings = self._results.settings
        if self.cells["objective"].nunique() == 1:
            return [settings.label(name) for name in self.cells["architecture"]]
        phrases = {settings.objective_of(c): self._results.phrase(c) for c in settings.conditions}
        return [
            f"{settings.label(row.architecture)} {phrases[row.objective]}"
            for row in self.cells.itertuples()
        ]

    def table(self) -> Table:
        """Return the comparison as the table that `situspace compare` prints.

        Returns:
            A table with a row for each cell. Its `columns` are the headings, its `rows` are
            dictionaries, and its `notes` give the size of each study. A "±" column holds half of
            the 95% interval of the mean before it. Beside `mcc` are the shares that are all right.

        Example:
            >>> situspace.compare("tiny", "tiny").table().columns
            ['Group', 'Network', 'A: tiny', '± A', 'B: tiny', '± B', 'B − A', 'Lower', 'Upper']
        """
        a, b = self._studies
        beside = _ALL_RIGHT if self.response == "mcc" else {}
        rows = [
            {"Group": self._results.groups[row.group], "Network": name}
            | {f"A: {a}": row.first_mean, "± A": row.first_margin}
            | {f"B: {b}": row.second_mean, "± B": row.second_margin}
            | {"B − A": row.difference, "Lower": row.lower, "Upper": row.upper}
            | {title: getattr(row, column) for title, column in beside.items()}
            for name, row in zip(self._names(), self.cells.itertuples(), strict=True)
        ]
        formats = dict.fromkeys(("B − A", "Lower", "Upper"), "+.3f") | dict.fromkeys(beside, ".0%")
        return Table(rows, 2, formats, ".3f", list(self._notes))

    @styled
    def plot(self) -> Figure:
        """Plot the two studies' means with their 95% intervals.

        Returns:
            A matplotlib figure with a panel for each test group. If the advantage is compared,
            dashed lines mark the perfect interpreter's. Call the figure's `savefig` to save it.

        Example:
            >>> figure = situspace.compare("tiny", "tiny").plot()
            >>> [panel.get_title() for panel in figure.axes]
            ['Synonym', 'Pairing']
        """
        cells = self.cells.assign(name=self._names())
        names = list(cells["name"].unique())
        figure, grid = dot_panels(self._results, names, [self.response.replace("_", " ")])
        for axes, group in zip(grid, self._results.groups, strict=True):
            own = cells[cells["group"] == group]
            for rank, (letter, side) in enumerate([("A", "first"), ("B", "second")]):
                look, label = series_look(rank + 2), f"{letter}: {self._studies[rank]}"
                means, margins = own[f"{side}_mean"], own[f"{side}_margin"]
                places = own["name"].map(names.index) + 0.26 * (rank - 0.5)
                axes.errorbar(means, places, xerr=margins, ls="", label=label, **look)
                if self.response == "advantage":
                    line = axes.axvline(own[f"{side}_ceiling"].mean(), **CEILING)
                    line.set(color=look["color"], label=f"{letter}: perfect interpreter")
        legend(figure)
        return figure


def compare(first: str | Path, second: str | Path, response: str | None = None) -> Comparison:
    """Compare the held-out scores of two studies that the workflow has run.

    Args:
        first: The name of a study, or the path of its folder under data/runs/.
        second: The name or the folder of the other study.
        response: The column of `Run.scores` to compare, such as "advantage". The default is the
            first of `mcc`, `all_right` and `advantage` that both studies have.

    Returns:
        A `Comparison` of every test group, network and objective that both studies have.

    Raises:
        SituspaceError: A study has no scores, holds no sentences out or lacks the column
            `response`, or the studies have no cell in common.

    Example:
        The study `tiny` (see `Run`) has two groups, two networks and two objectives.

        >>> len(situspace.compare("tiny", "tiny", response="shortfall").cells)
        8
    """
    return Comparison(first, second, response)

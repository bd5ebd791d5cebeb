"""These figures show an experiment's measures, at the critical word and word by word."""

import textwrap
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from situspace.analysis.item_contrasts import NETWORK, at_critical_word, measures_of
from situspace.analysis.summaries import over_seeds
from situspace.report.general.item_tables import probes_of, title_of
from situspace.report.report_item import Entry
from situspace.report.results import Results, select
from situspace.report.style import PALETTE, panels, series_look, wrapped_panels

MOST_ROWS = 24  # of panels; measures.parquet and the tables have everything
_OFFSET = "@offset"  # no probe can have this name
_CONDITIONS = (
    "Each point is a condition's mean at the critical word, with its 95% interval over seeds. Each "
    "tick is one model. Where the world's own probabilities are known, a diamond marks the exact "
    "surprisal."
)


def _experiments(results: Results, measures: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    """Return a title and the rows for each experiment of each network."""
    experiments, several = [], measures.groupby(NETWORK).ngroups > 1
    for key, rows in measures.groupby([*NETWORK, "experiment"], sort=False):
        network = results.network_name(*key[:3]) if several else ""
        experiments.append((", ".join(filter(None, [key[3], network])), rows))
    return experiments


def _conditions(results: Results, measures: pd.DataFrame) -> list[tuple[str, int, pd.DataFrame]]:
    """Return each condition's title, the index of its experiment, and its rows."""
    return [
        (": ".join(filter(None, [name, condition])), index, rows)
        for index, (name, experiment) in enumerate(_experiments(results, measures))
        for condition, rows in experiment.groupby("condition", sort=False)
    ]


def _say_what_is_left_out(figure: Figure, count: int) -> None:
    if count > MOST_ROWS:
        figure.suptitle(f"The first {MOST_ROWS} of {count}")


@Entry(
    "figure_conditions",
    "The conditions at the critical word{% if deciding %}, for “{{ label(deciding) }}”{% endif %}",
    _CONDITIONS,
    ["measures"],
)
@Entry(
    "figure_conditions_all",
    "The conditions at the critical word, for every network",
    _CONDITIONS,
    ["measures"],
    needs=["items", "networks", "deciding"],
    arguments={"every_network": True},
)
def conditions(results: Results, every_network: bool = False) -> Figure:
    """Plot each condition's mean of each network measure at the critical word."""
    table = results.table("measures")
    if results.deciding and not every_network:
        table = select(table, architecture=results.deciding)
    measures = measures_of(table, results.study.state_measures)
    critical = at_critical_word(table, [*measures, "exact_surprisal"])
    cells = _conditions(results, critical)
    figure, grid = panels(1, len(measures), (3.4, 0.6 + 0.27 * len(cells)), sharey=True)
    for axes, measure in zip(grid[0], measures, strict=True):
        for place, (_, index, rows) in enumerate(cells):
            shade = PALETTE[(2, 3)[index % 2]]
            mean = over_seeds(rows, ["condition"], measure)
            models = rows.groupby("seed")[measure].mean()
            axes.plot(models, [place] * len(models), "|", color=shade, alpha=0.35)
            axes.errorbar(mean["mean"], place, xerr=mean["margin"], color=shade, marker="o", ms=5)
            if measure == "online_surprisal":
                exact = rows["exact_surprisal"].mean(skipna=False)
                axes.plot(exact, place, marker="D", ms=6, mfc="none", color="#222")
        axes.set(xlabel=title_of(measure), ylim=(len(cells) - 0.4, -0.6))
        axes.set_yticks(range(len(cells)), [label for label, _, _ in cells])
    return figure


def _aligned(rows: pd.DataFrame) -> pd.DataFrame:
    """Add each word's offset from its item's first critical word."""
    first = rows[rows["critical"]].groupby("row")["position"].min()
    return rows.assign(**{_OFFSET: rows["position"] - rows["row"].map(first)})


def _label_words(axes: Axes, rows: pd.DataFrame) -> None:
    """Shade the critical words, and label the x axis with the words if all items line up."""
    words = rows.groupby(_OFFSET)["word"].unique()
    critical = rows.loc[rows["critical"], _OFFSET]
    axes.axvspan(-0.4, critical.max() + 0.4, color="#f1f1ee", lw=0, zorder=0)
    axes.set_xlim(words.index.min() - 0.5, words.index.max() + 0.5)
    if (rows["position"] - rows[_OFFSET]).nunique() > 1:  # no word belongs to one place
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.set_xlabel("words from the critical one")
        return
    join = ("/" if len(words) > 4 else "\n").join
    labels = [join([*variants[:2], "…"] if len(variants) > 3 else variants) for variants in words]
    slant: dict[str, Any] = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(words.index, labels, fontsize=8, **(slant if len(words) > 4 else {}))


def _line(axes: Axes, rows: pd.DataFrame, column: str, rank: int, label: str) -> None:
    means = over_seeds(rows, [_OFFSET], column).sort_values(_OFFSET)
    places = means[_OFFSET] + 0.05 * (-1) ** rank * ((rank + 1) // 2)  # so that none hides another
    axes.errorbar(
        places, means["mean"], means["margin"], ms=4, lw=1.3, label=label, **series_look(rank)
    )


@Entry(
    "figure_words",
    "Word by word",
    "Items are aligned at the critical word, which is shaded, and not at their start. Whiskers are "
    "95% intervals over seeds.",
    ["measures"],
)
def words(results: Results) -> Figure:
    """Plot each network measure word by word, with a line for each condition."""
    experiments = _experiments(results, results.table("measures"))
    measures = measures_of(results.table("measures"), results.study.state_measures)
    figure, grid = panels(min(len(experiments), MOST_ROWS), len(measures), (4.1, 2.5))
    _say_what_is_left_out(figure, len(experiments))
    for row, (name, experiment) in zip(grid, experiments, strict=False):
        experiment = _aligned(experiment)
        own = [measure for measure in measures if experiment[measure].notna().any()] or measures
        for axes in row[len(own) :]:
            axes.set_visible(False)
        for axes, measure in zip(row, own, strict=False):
            for rank, (condition, rows) in enumerate(experiment.groupby("condition", sort=False)):
                _line(axes, rows, measure, rank, condition)
            _label_words(axes, experiment)
            axes.set_ylabel(title_of(measure))
        row[0].set_title(name, loc="left")
        axes.legend(handles=axes.containers, fontsize=8.5, loc="upper left", bbox_to_anchor=(1, 1))
    return figure


@Entry(
    "figure_probes",
    "What is inferred at each word",
    "A probe is a formula whose inference score is followed through a sentence. It scores 1 where "
    "the network takes it to be entailed, −1 where it is ruled out, and 0 where belief in it has "
    "not changed.",
    ["measures"],
    needs=["probes"],
)
def probes(results: Results) -> Figure:
    """Plot each probe's inference score word by word, with a panel for each condition."""
    probed = [item.row for item in results.study.items if item.probes]
    cells = _conditions(results, _aligned(select(results.table("measures"), row=probed)))
    names = probes_of(results)
    figure, grid = wrapped_panels([min(len(cells), MOST_ROWS)], (6.2, 2.5), 2, sharey=True)
    _say_what_is_left_out(figure, len(cells))
    for axes, (title, _, rows) in zip(grid, cells, strict=False):
        for rank, probe in enumerate(name for name in names if rows[name].notna().any()):
            asked = [item.row for item in results.study.items if probe in item.probes]
            _line(axes, select(rows, row=asked), probe, rank, textwrap.fill(probe, 28))
        _label_words(axes, rows)
        axes.axhline(0, color="#888", lw=0.8)
        axes.set(ylabel="inference", ylim=(-1.05, 1.05))
        axes.set_title(title, loc="left")
        axes.legend(handles=axes.containers, fontsize=8, loc="upper left", bbox_to_anchor=(1, 1))
    return figure

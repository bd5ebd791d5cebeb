"""These figures are the histograms (Figures 20 to 23) and the comparison with the paper."""

from itertools import cycle

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from situspace.report.general.finding_tables import CLOSE, paired_means
from situspace.report.paper2026.captions import BY_OBSERVATION, COMPETITOR
from situspace.report.report_item import Entry
from situspace.report.results import Results, select
from situspace.report.style import MARKERS, colour, legend, network_key, panels


@Entry(
    "figure_competitors",
    "Competitors for each sentence{{ ', by phase' if by_phase }}",
    f"The bars count the evaluated sentences that have each number of competitors. {COMPETITOR}",
    ["sentences", "competitors"],
    needs=["fixed groups"],
    variants={"": {"by_phase": False}, "_by_phase": {"by_phase": True}},
)
def competitors(results: Results, by_phase: bool) -> Figure:
    """Plot histograms of the number of competitors that a sentence has, by split and group."""
    splits = results.settings.splits
    figure, grid = panels(len(splits), len(results.groups), (2.8, 2.2), sharex=True, sharey="col")
    shades = {"train": "#444", "test": "#aaa"} if by_phase else {"all": "#666"}
    labels = ["training", "held out"] if by_phase else None
    for row, split in zip(grid, splits, strict=True):
        counts = results.competitor_counts(split)
        bins = np.arange(0.5 if counts["count"].all() else -0.5, counts["count"].max() + 1)
        for axes, (group, label) in zip(row, results.groups.items(), strict=True):
            in_group = select(counts, group=group)
            parts = [select(in_group, phase=phase) for phase in shades] if by_phase else [in_group]
            columns = [part["count"] for part in parts]
            axes.hist(columns, bins, color=[*shades.values()], label=labels, rwidth=0.85)
            axes.set_title(f"{label}, split {split}")
            axes.xaxis.set_major_locator(MaxNLocator(9, integer=True))
            axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        row[0].set_ylabel("sentences")
    for axes in grid[-1]:
        axes.set_xlabel("competitors")
    legend(figure)
    return figure


@Entry(
    "figure_distributions",
    "{{ headline.title }} on {{ 'held-out' if phase == 'test' else 'training' }} sentences",
    BY_OBSERVATION,
    ["scores"],
    variants={"_test": {"phase": "test"}, "_train": {"phase": "train"}},
)
def distributions(results: Results, phase: str) -> Figure:
    """Plot histograms of each network's headline in one phase, by objective and group."""
    settings, score = results.settings, results.headline
    bins = np.linspace(score.lowest, score.highest, 41)
    figure, grid = panels(
        len(results.conditions), len(results.groups), (3, 2.5), sharex=True, sharey="col"
    )
    for row, condition in zip(grid, results.conditions, strict=True):
        for axes, (group, label) in zip(row, results.groups.items(), strict=True):
            for name in settings.architectures:
                scores = results.scores(phase, group=group, objective=condition, architecture=name)
                axes.hist(
                    scores[score.column],
                    bins,
                    histtype="step",
                    color=colour(settings, name),
                    lw=1.3,
                )
            axes.set_title(f"{label}, {results.phrase(condition)}")
        row[0].set_ylabel("observations")
    lowest = results.scores(phase)[score.column].to_numpy().min(initial=0)
    for axes in grid[-1]:
        axes.set(xlabel=score.name, xlim=(lowest - 0.1, score.highest + 0.05))
    legend(figure, network_key(settings, settings.architectures))
    return figure


@Entry(
    "figure_comparison",
    "This study against the paper",
    "Each point is the held-out advantage of one architecture in one test group, without or with "
    "entities. Whiskers are standard deviations over seeds. Within the grey band, this study and "
    "the paper differ by at most 0.1.",
    ["scores"],
    needs=["reference"],
)
def comparison(results: Results) -> Figure:
    """Plot each of this study's held-out means against the paper's."""
    pairs = paired_means(results)
    markers = dict(zip(results.groups, cycle(MARKERS)))
    figure, grid = panels(1, 1, (8, 5.4))
    axes = grid[0, 0]
    values = pairs[["mean", "paper_mean"]].to_numpy()
    ends = np.array([values.min() - CLOSE, values.max() + CLOSE])
    axes.fill_between(ends, ends - CLOSE, ends + CLOSE, color="#eee", lw=0)
    axes.plot(ends, ends, color="#999", lw=0.8)
    for row in pairs.fillna(0).itertuples():
        shade = colour(results.settings, row.architecture)
        look = {"marker": markers[row.group], "mfc": shade if row.entities else "white"}
        axes.errorbar(
            row.paper_mean, row.mean, row.sd, row.paper_sd, color=shade, lw=0.8, ms=6, **look
        )
    ceilings = pairs.groupby("group")[["paper_ceiling", "ceiling"]].mean()
    axes.plot(*ceilings.to_numpy().T, "x", color="black", ms=8, label="perfect interpreter")
    axes.set(xlabel="the paper's held-out advantage", ylabel="this study's")
    axes.grid(False)
    shapes = [
        Line2D([], [], color="#555", marker=markers[group], lw=0, label=label)
        for group, label in results.groups.items()
    ]
    hollow = Line2D([], [], color="#555", marker="o", mfc="white", lw=0, label="without entities")
    handles = [*network_key(results.settings, pairs["architecture"].unique()), *shapes, hollow]
    figure.legend(handles=handles + axes.get_legend_handles_labels()[0], loc="outside right center")
    return figure

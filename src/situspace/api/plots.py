"""This module plots inference scores, and a network's states as it reads a sentence."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from situspace.report.style import PALETTE, styled


@styled
def plot_trace(trace: pd.DataFrame, columns: list[str], inferences: bool) -> Figure:
    """Plot the chosen columns of a trace word by word, above its surprisal and entropy."""
    figure = Figure((max(7, 3.5 + 0.9 * len(trace)), 6.5), layout="constrained")
    top, middle, bottom = figure.subplots(3, sharex=True, height_ratios=(3, 1, 1))
    for index, name in enumerate(columns):
        top.plot(trace[name], marker="o", ms=4, color=PALETTE[index % len(PALETTE)], label=name)
    if inferences:
        top.set(ylabel="inference", ylim=(-1.03, 1.03))
    else:
        top.set(ylabel="P(atom | state)", ylim=(-0.03, 1.03))
    top.legend(handles=list(top.lines), loc="upper left", bbox_to_anchor=(1, 1))
    middle.bar(trace.index, trace["surprisal"], 0.5, color="#666")
    middle.set_ylabel("surprisal")
    bottom.plot(trace["entropy"], marker="o", ms=4, color="#444")
    bottom.set_ylabel("entropy")
    bottom.set_xticks(trace.index, ["(start)", *trace["word"][1:]])
    return figure


@styled
def plot_path(path: pd.DataFrame) -> Figure:
    """Plot the states as a line through the plane, and the probes as labelled squares."""
    figure = Figure((7.5, 6), layout="constrained")
    axes = figure.subplots()
    states = path[path["kind"] != "probe"]
    axes.plot(states["x"], states["y"], color=PALETTE[2], marker="o", ms=4, lw=1.2)
    probes = path[path["kind"] == "probe"]
    axes.plot(probes["x"], probes["y"], "s", color=PALETTE[3], ms=5)
    # Words that hardly move the state share a label, which keeps them legible.
    extent = max(path["x"].max() - path["x"].min(), path["y"].max() - path["y"].min())
    moved = states[["x", "y"]].diff().abs().max(axis=1) > 0.04 * extent
    labels = states.assign(label=states["label"].replace("", "(start)")).groupby(moved.cumsum())
    stops = labels.agg({"label": " ".join, "x": "last", "y": "last"})
    for rows, shade, lift in ((stops, PALETTE[2], 6), (probes, PALETTE[3], -13)):
        for row in rows.itertuples():
            axes.annotate(
                row.label,
                (row.x, row.y),
                (0, lift),
                textcoords="offset points",
                ha="center",
                color=shade,
                fontsize=9,
                bbox={"color": "white", "alpha": 0.8, "pad": 0.5},
            )
    axes.set(xlabel="first principal component", ylabel="second principal component")
    axes.set_aspect("equal", "datalim")
    axes.margins(0.15)
    axes.grid(False)
    return figure


@styled
def plot_patches(tables: dict[str, pd.DataFrame]) -> Figure:
    """Plot what each site and position recovers, with a heat map for each titled table."""
    words = next(iter(tables.values())).drop_duplicates("position")
    sites = max(table["site"].nunique() for table in tables.values())
    size = 1.2 + len(tables) * (1.4 + 0.9 * len(words)), 1.9 + 0.55 * sites
    figure = Figure(size, layout="constrained")
    labels = [
        row.base_word + ("" if row.base_word == row.source_word else f"\n→ {row.source_word}")
        for row in words.itertuples()
    ]
    for place, (title, table) in enumerate(tables.items(), 1):
        axes = figure.add_subplot(1, len(tables), place)
        shares = table.pivot_table("recovered", "site", "position", sort=False)
        image = axes.imshow(shares, "RdBu", vmin=-1, vmax=1, origin="lower", aspect="auto")
        for (y, x), share in np.ndenumerate(shares):
            shade = "white" if abs(share) > 0.6 else "black"
            axes.text(x, y, f"{share:z.2f}", ha="center", va="center", color=shade)
        axes.set_xticks(range(len(labels)), labels)
        axes.set_yticks(range(len(shares)), shares.index)
        axes.set_title(title)
        axes.grid(False)
    figure.colorbar(image, ax=figure.axes, label="share recovered", ticks=[-1, 0, 1])
    return figure


@styled
def plot_inferences(scores: pd.DataFrame) -> Figure:
    """Plot a square table of inference scores as a heat map."""
    side = min(3 + 0.15 * len(scores), 40)
    figure = Figure((side + 1.2, side), layout="constrained")
    axes = figure.subplots()
    image = axes.imshow(scores, cmap="RdBu", vmin=-1, vmax=1)
    axes.set_xticks(range(len(scores)), scores.columns, rotation=90, fontsize=8)
    axes.set_yticks(range(len(scores)), scores.index, fontsize=8)
    axes.set(xlabel="inferred", ylabel="given", facecolor="#bbb")
    axes.grid(False)
    figure.colorbar(image, label="inference score", shrink=0.6)
    return figure

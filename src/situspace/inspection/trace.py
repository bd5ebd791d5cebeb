"""What a network believes after each word (Venhuizen, Crocker & Brouwer 2019)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import entropy

from situspace.report.style import PALETTE
from situspace.space.vectors import Space, belief, comprehension
from situspace.training.checkpoint import Checkpoint
from situspace.world.formulas import Formula

MEASURES = ["word", "surprisal", "entropy", "described"]


def trace_sentence(
    checkpoint: Checkpoint, space: Space, atoms: Sequence[str], sentence: str, form: Formula
) -> pd.DataFrame:
    """A row for the start and for each word: the measures, then P(atom | state) for each atom.

    The network reads each prefix by itself, so attention cannot look ahead.
    """
    words = sentence.split()
    outputs = checkpoint.interpret([" ".join(words[:end]) for end in range(1, len(words) + 1)])
    states = np.vstack([np.ones(space.units), outputs[:, : space.units]])
    measures = {
        "word": ["", *words],
        "surprisal": [np.nan, *-np.log(belief(states[1:], states[:-1]))],
        "entropy": entropy(states, axis=1),
        "described": comprehension(space.vector(form), states),
    }
    return pd.DataFrame(measures | {atom: belief(space.vector(atom), states) for atom in atoms})


def most_changed(trace: pd.DataFrame, count: int) -> list[str]:
    beliefs = trace.iloc[:, len(MEASURES) :]
    return (beliefs.iloc[-1] - beliefs.iloc[0]).abs().nlargest(count).index.tolist()


def plot_trace(trace: pd.DataFrame, atoms: int) -> Figure:
    figure = Figure((max(7, 3.5 + 0.9 * len(trace)), 6.5), layout="constrained")
    top, middle, bottom = figure.subplots(3, sharex=True, height_ratios=(3, 1, 1))
    for index, atom in enumerate(most_changed(trace, atoms)):
        top.plot(trace[atom], marker="o", ms=4, color=PALETTE[index % len(PALETTE)], label=atom)
    top.set(ylabel="P(atom | state)", ylim=(-0.03, 1.03))
    top.legend(loc="upper left", bbox_to_anchor=(1, 1))
    middle.bar(trace.index, trace["surprisal"], 0.5, color="#666")
    middle.set_ylabel("surprisal")
    bottom.plot(trace["entropy"], marker="o", ms=4, color="#444")
    bottom.set_ylabel("entropy")
    bottom.set_xticks(trace.index, ["(start)", *trace["word"][1:]])
    return figure

"""This table gives the scores of readers in the whole world."""

from itertools import product
from typing import Any

from situspace.analysis.summaries import over_seeds
from situspace.report.report_item import Entry
from situspace.report.results import Results
from situspace.report.table import Table
from situspace.report.wording import size_of

_PHASES = {"test": "held out", "train": "trained"}
_TITLES = {
    "mcc": "Space: mcc",
    "all_right": "Space: all right",
    "world_mcc": "World: mcc",
    "world_all_right": "World: all right",
    "unseen_mcc": "Unseen: mcc",
    "unseen_all_right": "Unseen: all right",
}
_SAMPLE = (
    "The world's situations are not listed, so “World” and “Unseen” cover a fixed sample of them, "
    "with a true situation and a near miss for each sentence. A sentence that is all right in the "
    "sample may still be wrong elsewhere."
)


@Entry(
    "table_world",
    "Truth values in the whole world",
    "These networks read a situation, so they can be asked about any. “Space” covers the units of "
    "the space, “World” all the world's situations, and “Unseen” those that training never showed. "
    "Each situation counts once, however likely it is. “All right” is the share of sentences that "
    "are judged rightly in every one of them. An mcc leaves out a sentence that has the same "
    "truth value in all of them. ± is half of the 95% interval of the world's mcc.",
    ["scores"],
    needs=["readers"],
    any_split=True,
)
def world(results: Results) -> Table:
    """Tabulate each reader's scores in its space, in the world and in the unseen situations."""
    rows, readers = [], results.settings.readers
    groups = dict.fromkeys([*results.groups, *results.scores(None)["group"].unique()])
    for group, phase, name in product(groups, _PHASES, readers):
        if (scores := results.scores(phase, group=group, architecture=name)).empty:
            continue
        row: dict[str, Any] = {"Group": results.groups.get(group, group)}
        row |= {"Sentences": _PHASES[phase], "Network": results.label(name)}
        for column, title in _TITLES.items():
            defined = scores.dropna(subset=column)
            means = over_seeds(defined, ["group"], column).set_index("group").reindex([group])
            row[title] = means["mean"].item()
            if column == "world_mcc":
                row["±"] = means["margin"].item()
        rows.append(row)
    formats = {title: ".1%" for column, title in _TITLES.items() if column.endswith("right")}
    sampled = results.scores(None, architecture=readers)["world_sampled"].any()
    return Table(rows, 3, formats, ".3f", [*[_SAMPLE] * int(sampled), size_of(results.settings)])

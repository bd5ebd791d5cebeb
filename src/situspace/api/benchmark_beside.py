"""This module sets a model from elsewhere beside the networks of an archive."""

from collections.abc import Iterator
from functools import cache

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import stats

from situspace.analysis.summaries import over_seeds, replicate_of, t_margin
from situspace.api.benchmark import Benchmark
from situspace.api.benchmark_sources import open_archived
from situspace.errors import SituspaceError
from situspace.experiment.tasks import Task
from situspace.report.style import PALETTE, panels, styled
from situspace.report.table import Table
from situspace.training.trial import ModelKey

YOURS = "Your model"
_PART = ["split", "space"]
_PAIRED = "The differences are paired by space, or by drawn split if there is only one space."
_UNPAIRED = "All the runs share one space, so nothing pairs them, and the intervals are Welch's."
_LIMITS = (
    "All models are scored on the archive's held-out sentences, in the folders that you gave. "
    "± and the limits are those of 95% intervals, which need two replicates on each side, and "
    "which are not adjusted for the number of comparisons."
)


class Beside:
    """This class compares outputs for an export with the archived networks of the same tasks."""

    def __init__(self, name: str, benchmark: Benchmark) -> None:
        self._name, self._benchmark = name, benchmark
        self._archive, self._materials = open_archived(name)
        self._settings, self.score = self._materials.study.settings, self._materials.study.headline
        self._models: dict[tuple[int, int], list[ModelKey]] = {}
        self._tasks = cache(self._materials.task)
        for model in map(ModelKey.parse, self._archive.models):
            self._models.setdefault((model.split, self._settings.space_of(model)), []).append(model)

    def task(self, part: str) -> Task:
        """Return the archive's own task, which may score other sentences than the export's."""
        given = self._benchmark.task(part)
        known = (given.split, given.space) in self._models
        if not known or (task := self._tasks(given.split, given.space)).id != given.id:
            raise SituspaceError(
                f"--beside {self._name}: none of its networks had the training sentences and the "
                f"targets of this export's {part}. Train your model on what `situspace export "
                f"--benchmark --study {self._name}` writes."
            )
        return task

    def _archived(self, parts: pd.DataFrame) -> Iterator[pd.DataFrame]:
        """Yield the scores of each archived model of these splits and spaces."""
        pairs = list(parts.itertuples(index=False, name=None))
        rows = self._archive.rows("scores", [m for pair in pairs for m in self._models[pair]])
        several = len({model.objective for model in rows}) > 1
        for pair in pairs:
            evaluation = self._tasks(*pair).evaluation
            for model in self._models[pair]:
                known = model.architecture in self._settings.networks
                label = self._settings.label(model.architecture) if known else model.architecture
                label += f" ({model.objective})" * several
                scores = model.labelled(evaluation.complete(rows[model]), entities=False)
                yield scores.assign(space=pair[1], label=label)

    def compare(self, yours: pd.DataFrame) -> Table:
        """Tabulate each model's held-out score, and how far yours is above it."""
        archived = self._archived(yours[_PART].drop_duplicates())
        scores = pd.concat([yours.assign(label=YOURS, architecture="", objective=""), *archived])
        scores = scores[scores["phase"] == "test"].dropna(subset=self.score)
        # Seeds pair up only if they stand for a space or for a drawn split.
        paired = bool(self._settings.draws) or scores["space"].nunique() > 1
        rows = []
        for group, about in self._materials.study.groups.items():
            tested = scores[scores["group"] == group]
            runs = dict(list(tested.groupby(["architecture", "objective"])))
            means = over_seeds(tested, ["label", "architecture", "objective"], self.score)
            for mean in means.sort_values("mean", ascending=False).itertuples():
                row = {"Group": about.get("label") or group, "Model": mean.label}
                row |= {self.score: mean.mean, "±": mean.margin}
                if mean.architecture:
                    theirs = runs[mean.architecture, mean.objective]
                    row |= _difference(runs["", ""], theirs, self.score, paired)
                rows.append(row)
        return Table(rows, 2, notes=[_PAIRED if paired else _UNPAIRED, _LIMITS])


def _difference(yours: pd.DataFrame, theirs: pd.DataFrame, score: str, paired: bool) -> dict:
    """Compare two models' runs in the splits and spaces that both have."""
    runs = [
        rows.groupby([*_PART, "seed"])[score].mean().reset_index("seed") for rows in (yours, theirs)
    ]
    shared = runs[0].index.intersection(runs[1].index)
    runs = [own[own.index.isin(shared)] for own in runs]
    if paired:
        first, second = (own.groupby(_PART)[score].mean() for own in runs)
        cells = (first - second).reset_index()
        differences = cells.groupby(replicate_of(cells.assign(seed=cells["split"])))[score].mean()
        estimate, margin = differences.mean(), t_margin(differences.sem(), len(differences) - 1)
    else:
        first, second = (own.groupby("seed")[score].mean() for own in runs)
        estimate, margin = first.mean() - second.mean(), np.nan
        if min(len(first), len(second)) > 1:
            margin = (
                stats.ttest_ind(first, second, equal_var=False).confidence_interval().high
                - estimate
            )
    margin = margin if margin > 1e-9 else np.nan  # Runs that do not vary show no error.
    return {"Yours minus it": estimate, "Lower": estimate - margin, "Upper": estimate + margin}


@styled
def beside_figure(table: Table, score: str) -> Figure:
    """Plot the scores of each test, and below them the differences, with their intervals."""
    rows = pd.DataFrame(table.rows)
    names = rows.groupby("Model")[score].mean().sort_values(ascending=False).index.tolist()
    size = 3, 0.9 + 0.3 * len(names)
    figure, grid = panels(2, rows["Group"].nunique(), size, sharex="row", sharey=True)
    for (above, below), (group, own) in zip(grid.T, rows.groupby("Group", sort=False), strict=True):
        for row in own.to_dict("records"):
            place, shade = names.index(row["Model"]), PALETTE[3 if row["Model"] == YOURS else 2]
            above.errorbar(row[score], place, xerr=row["±"], color=shade, marker="o")
            lead = row.get("Yours minus it", np.nan)
            below.errorbar(
                lead, place, xerr=row.get("Upper", np.nan) - lead, color=shade, marker="o"
            )
        above.set(title=group, xlabel=f"held-out {score}", ylim=(len(names) - 0.4, -0.6))
        above.set_yticks(range(len(names)), names)
        below.set(xlabel="your model minus this one")
        below.axvline(0, color="#222", lw=1)
    return figure

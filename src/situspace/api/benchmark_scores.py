"""This module scores files of outputs against an exported benchmark, and averages the scores."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import pandas as pd

from situspace.analysis.outside_scores import Scorer
from situspace.analysis.summaries import over_seeds
from situspace.api.benchmark import Benchmark
from situspace.api.left_out import left_out_of
from situspace.errors import SituspaceError
from situspace.experiment.answers import LOGGED
from situspace.experiment.forms import FAULTS
from situspace.experiment.measures import headline_of
from situspace.experiment.outputs import SUFFIXES, Outputs, read_outputs, require_tie
from situspace.experiment.tasks import Task, part_name
from situspace.report.table import Table

_TITLES = {
    "mcc": "MCC",
    "all_right": "All right",
    "advantage": "Advantage",
    "ceiling": "Perfect",
    "world_mcc": "World MCC",
    "equivalent": "Equivalent",
    "faulty": "Faulty",
}


def open_parts(folder: Path) -> tuple[Benchmark, list[str]]:
    """Return the benchmark that the folder is or belongs to, and the parts that it stands for."""
    for benchmark in (Benchmark(folder), Benchmark(folder.absolute().parent)):
        if benchmark.manifest.is_file():
            if benchmark.contents.get("unfinished"):
                raise SituspaceError(f"{folder}: its export broke off; repeat that command")
            parts, whole = benchmark.contents["parts"], benchmark.folder == folder
            if chosen := [part for part in parts if whole or part == folder.absolute().name]:
                return benchmark, chosen
    raise SituspaceError(f"{folder}: not a folder that `situspace export --benchmark` wrote")


def files_of_outputs(names: list[str]) -> Iterator[Path]:
    for path in map(Path, names):
        # lm-evaluation-harness keeps its samples in a folder for each model, beside other files.
        logged = sorted([*path.glob(LOGGED), *path.glob(f"*/{LOGGED}")])
        plain = (p for p in path.glob("[!.]*") if not (logged and p.match("results_*.json")))
        found = sorted({*logged, *(p for p in plain if p.suffix.lower() in SUFFIXES)})
        if not (found or path.is_file()):
            raise SituspaceError(f"{path}: neither a file of outputs nor a folder that has some")
        yield from found or [path]


def _part_of(outputs: Outputs, parts: list[str]) -> str:
    """Return the part that a file is named after, or else the one that its rows name."""
    for text in (Path(outputs.name).name, outputs.part):
        if named := re.match(r"split\d+_space\d+", text):
            if named[0] not in parts:
                raise SituspaceError(
                    f"{outputs.name}: is for {named[0]}, which that folder does not hold"
                )
            return named[0]
    if parts[1:]:
        require_tie(outputs)
    return parts[0]


def score_files(
    benchmark: Benchmark, parts: list[str], files: list[Path], task_of: Callable[[str], Task]
) -> tuple[pd.DataFrame, Table]:
    """Return each sentence's scores, and their means over these runs of one kind of model."""
    scorer, task_of, tasks, runs = Scorer(), cache(task_of), {}, []
    for given in map(read_outputs, files):
        part = _part_of(given, parts)
        tasks[part] = task = task_of(part)
        benchmark.require_tie(given, task)
        rows = scorer.score(given, task)
        runs.append(rows.assign(split=task.split, space=task.space, file=given.name))
    scores = pd.concat(runs, ignore_index=True)
    scores["seed"] = scores["file"].map(_seeds(scores, benchmark.contents["drawn"]))
    table = _summary(scores, benchmark.contents)
    table.notes.append(left_out_of(tasks.values()))
    if absent := ", ".join(part for part in parts if part not in tasks):
        table.notes.append(f"No file was given for {absent}, which these scores do not cover.")
    return scores, table


def _seeds(scores: pd.DataFrame, drawn: bool) -> pd.Series:
    """Number the files. As in a study, a seed has a drawn split, or a model on each fixed one."""
    runs = scores.drop_duplicates("file").set_index("file")
    if drawn:
        return runs["split"] - 1
    _require_balance(runs)
    return runs.groupby(["split", "space"]).cumcount()


def _require_balance(runs: pd.DataFrame) -> None:
    """Refuse runs that cover the splits unequally, since the splits differ in difficulty."""
    for space, counts in pd.crosstab(runs["space"], runs["split"]).iterrows():
        if counts.nunique() > 1:
            fewest, most = (part_name(n, space) for n in (counts.idxmin(), counts.idxmax()))
            raise SituspaceError(
                f"{fewest} has {counts.min()} of the files and {most} has {counts.max()}, so the "
                "runs would be tested on different splits. Give as many for each, or score one "
                "split at a time."
            )


def _form_notes(scores: pd.DataFrame) -> Iterator[str]:
    shares = (f"{fault} {(scores['fault'] == fault).mean():.1%}" for fault in FAULTS)
    yield f"Faulty forms count as wrong. Among those held out: {', '.join(shares)}."
    if scores["world_sampled"].any():
        yield "The world is too large to list, so its MCC covers a sample of its situations."


def _summary(scores: pd.DataFrame, contents: dict) -> Table:
    """Average as a study does: within each file, and then over independent replicates."""
    scores = scores.assign(architecture="", objective="")
    if "fault" in scores:
        scores["faulty"] = scores["fault"].notna()
        scores = scores.astype({"faulty": float, "world_mcc": float})
    keys = ["phase", "group"]
    headline = headline_of(scores)
    means = {
        column: over_seeds(scores.dropna(subset=column), keys, column).set_index(keys)
        for column in _TITLES
        if column in scores and scores[column].notna().any()
        if column != "ceiling" or headline == "advantage"
    }
    rows, replicates = [], means[headline]["replicates"].max()
    for phase, title in (("test", "held out"), ("train", "training")):
        for group, label in contents["groups"].items():
            if (key := (phase, group)) in means[headline].index:
                mean, lower, upper = means[headline].loc[key, ["mean", "lower", "upper"]]
                row = {"Sentences": title, "Group": label, _TITLES[headline]: mean}
                row |= {"Lower": lower, "Upper": upper} if replicates > 1 else {}
                rows.append(row | {_TITLES[c]: m["mean"].get(key) for c, m in means.items()})
    table = Table(rows, 2, {"All right": ".0%", "Equivalent": ".1%", "Faulty": ".1%"})
    if "fault" in scores:
        table.notes += _form_notes(scores[scores["phase"] == "test"])
    if "advantage" in means and (undefined := scores["advantage"].isna().mean()):
        table.notes.append(
            f"The advantage leaves out the {undefined:.0%} of sentences that have no competitor."
        )
    if replicates > 1:
        unit = "draws" if contents["drawn"] else "runs"
        unit = "spaces" if scores["space"].nunique() > 1 else unit
        table.notes.append(
            f"These are means over {scores['file'].nunique()} files, which are taken to be runs of "
            f"one kind of model. The limits are those of the 95% interval over {replicates} {unit}."
        )
    return table

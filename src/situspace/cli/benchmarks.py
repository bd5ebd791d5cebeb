"""This module implements `export --benchmark` and `score`."""

import re
import shlex
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import pandas as pd

from situspace.analysis.outside_scores import Scorer
from situspace.analysis.summaries import over_seeds
from situspace.api.benchmark import Benchmark, export_benchmark
from situspace.api.left_out import left_out_of
from situspace.errors import SituspaceError, suggestion
from situspace.experiment.measures import headline_of
from situspace.experiment.outputs import SUFFIXES, Outputs, read_outputs, require_tie
from situspace.experiment.tasks import part_name
from situspace.io.files import read_table, write_text
from situspace.report.formats import to_csv
from situspace.report.table import Table, aligned
from situspace.space.vectors import Space
from situspace.study.archives import archived_study, open_archive
from situspace.study.choices import chosen_pairs
from situspace.study.config import load_study
from situspace.study.definition import StudyDefinition
from situspace.study.paths import RUNS, Paths, space_name
from situspace.study.stored_run import StoredRun, last_run, started_studies

_Vectors = Callable[[int], pd.DataFrame]
_TITLES = {"mcc": "MCC", "all_right": "All right", "advantage": "Advantage", "ceiling": "Perfect"}


def _archived_vectors(folder: Path, index: int) -> pd.DataFrame:
    if not (path := open_archive(folder).space_file(space_name(index))):
        raise SituspaceError(
            f"{folder}: does not hold its vectors, which are the authors'; export from its study's "
            "file, with `release` set"
        )
    return read_table(path)


def _study_of_archive(folder: Path) -> StudyDefinition:
    """Return the study with the headline that decided which of its sentences were scored."""
    study = archived_study(folder)
    if not Space(_archived_vectors(folder, 0)).binary:
        return study
    return replace(study, headline=open_archive(folder).headline(study.settings.models))


def _stored_vectors(run: StoredRun, index: int) -> pd.DataFrame:
    return run.read(run.paths.space(index))


def _source(name: str) -> tuple[StudyDefinition, _Vectors]:
    """Open a study's file, a run or an archive, and return it with a function for its vectors."""
    path = Path(name)
    if path.is_file():
        from situspace.api.study import Study  # torch is slow to import

        # The networks play no part in a benchmark, and their outputs may not exist yet.
        study = load_study([path], {"architectures": ["srn"]})
        return study, Study(study).vectors
    if any(Paths(folder, path).record.is_file() for folder in (RUNS / name, path)):
        return (run := last_run(name)).study, partial(_stored_vectors, run)
    for folder in (Paths.of(name).archive, path):
        if folder.is_dir():
            return _study_of_archive(folder), partial(_archived_vectors, folder)
    raise SituspaceError(
        f"'{name}' is not a study's file, an archive or a study that has been run"
        + suggestion(name, started_studies())
    )


def export(name: str, folder: str | None, split: int | None, space: int | None) -> None:
    """Write a study's splits as a benchmark, or only those with the given split and space."""
    study, vectors = _source(name)
    settings = study.settings
    if not (pairs := [pair for pair in chosen_pairs(settings, split, space) if pair[0]]):
        asked = "split 0" if split == 0 else f"the study '{settings.study}'"
        raise SituspaceError(f"{asked} holds no sentences out to test on")
    target = Path(folder or Paths.of(settings.study).report / "benchmark")
    parts = list(export_benchmark(study, vectors, pairs, target).contents["parts"])
    span = f"the folders {parts[0]} to {parts[-1]}" if parts[1:] else f"the folder {parts[0]}"
    print(f"Wrote {target}, with {span}. README.md describes them. To score a model:")
    print(f"  situspace score {shlex.quote(str(target / part_name(*pairs[0])))} OUTPUTS.parquet")


def _open(folder: Path) -> tuple[Benchmark, list[str]]:
    """Return the benchmark that the folder is or belongs to, and the parts that it stands for."""
    for benchmark in (Benchmark(folder), Benchmark(folder.absolute().parent)):
        if benchmark.manifest.is_file():
            if benchmark.contents.get("unfinished"):
                raise SituspaceError(f"{folder}: its export broke off; repeat that command")
            parts, whole = benchmark.contents["parts"], benchmark.folder == folder
            if chosen := [part for part in parts if whole or part == folder.absolute().name]:
                return benchmark, chosen
    raise SituspaceError(f"{folder}: not a folder that `situspace export --benchmark` wrote")


def _files(names: list[str]) -> Iterator[Path]:
    for path in map(Path, names):
        found = sorted(p for p in path.glob("[!.]*") if p.suffix.lower() in SUFFIXES)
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


def score(folder: str, outputs: list[str], target: str | None) -> None:
    """Print the scores of one model, or their mean over several runs of one kind of model."""
    benchmark, parts = _open(Path(folder))
    if target and not target.lower().endswith(".csv"):
        raise SituspaceError(f"--to {target}: the name should end in .csv")
    files = list(_files(outputs))
    if target and Path(target).exists() and any(map(Path(target).samefile, files)):
        raise SituspaceError(f"--to {target}: that would overwrite the outputs")
    scorer, task_of, tasks, runs = Scorer(), cache(benchmark.task), {}, []
    for given in map(read_outputs, files):
        part = _part_of(given, parts)
        tasks[part] = task = task_of(part)
        benchmark.require_tie(given, task)
        rows = scorer.score(given, task)
        runs.append(rows.assign(split=task.split, space=task.space, file=given.name))
    scores = pd.concat(runs, ignore_index=True)
    table = _summary(scores, benchmark.contents)
    table.notes.append(left_out_of(tasks.values()))
    if absent := ", ".join(part for part in parts if part not in tasks):
        table.notes.append(f"No file was given for {absent}, which these scores do not cover.")
    print(*aligned(table.columns, table.cells(), table.numeric()), *table.notes, sep="\n")
    if target:
        write_text(Path(target), to_csv(Table(scores.to_dict("records"), 0)))
        print(f"Each sentence's scores are in {target}.")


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


def _summary(scores: pd.DataFrame, contents: dict) -> Table:
    """Average as a study does: within each file, and then over independent replicates."""
    # As in a study, a seed has one model on each fixed split, or a drawn split of its own.
    runs = scores.drop_duplicates("file").set_index("file")
    seeds = runs.groupby(["split", "space"]).cumcount()
    seeds = runs["split"] if contents["drawn"] else seeds
    if not contents["drawn"]:
        _require_balance(runs)
    scores = scores.assign(architecture="", objective="", seed=scores["file"].map(seeds))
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
    table = Table(rows, 2, {"All right": ".0%"})
    if "advantage" in means and (undefined := scores["advantage"].isna().mean()):
        table.notes.append(
            f"The advantage leaves out the {undefined:.0%} of sentences that have no competitor."
        )
    if replicates == 1:
        return table
    unit = "spaces" if scores["space"].nunique() > 1 else "draws" if contents["drawn"] else "runs"
    note = (
        f"These are means over {len(runs)} files, which are taken to be runs of one kind of model. "
        f"The limits are those of the 95% interval over {replicates} {unit}."
    )
    return replace(table, notes=[note, *table.notes])

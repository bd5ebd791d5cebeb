"""This module implements `export --benchmark` and `score`."""

import re
import shlex
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from situspace.analysis.summaries import over_seeds
from situspace.api.benchmark import Benchmark, export_benchmark
from situspace.errors import SituspaceError, suggestion
from situspace.experiment.outputs import SUFFIXES
from situspace.io.digests import file_checksum
from situspace.io.files import read_table, write_text
from situspace.report.formats import to_csv
from situspace.report.table import Table, aligned
from situspace.study.archives import archived_study, open_archive
from situspace.study.config import load_study
from situspace.study.definition import StudyDefinition
from situspace.study.paths import RUNS, Paths, space_name
from situspace.study.stored_run import StoredRun, last_run, started_studies

_Vectors = Callable[[int], pd.DataFrame]


def _archived_vectors(folder: Path, index: int) -> pd.DataFrame:
    if not (path := open_archive(folder).space_file(space_name(index))):
        raise SituspaceError(
            f"{folder}: does not hold its vectors, which are the authors'; export from its study's "
            "file, with `release` set"
        )
    return read_table(path)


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
            return archived_study(folder), partial(_archived_vectors, folder)
    raise SituspaceError(
        f"'{name}' is not a study's file, an archive or a study that has been run"
        + suggestion(name, started_studies())
    )


def export(name: str, folder: str | None, split: int | None, space: int | None) -> None:
    """Write a study's splits as a benchmark, or only those with the given split and space."""
    study, vectors = _source(name)
    settings = study.settings
    if not settings.tested_pairs:
        raise SituspaceError(f"the study '{settings.study}' holds no sentences out to test on")
    pairs = [(i, n) for i, n in settings.tested_pairs if space in (None, i) and split in (None, n)]
    if not pairs:
        known = "; ".join(f"--split {n} --space {i}" for i, n in settings.tested_pairs[:4])
        more = "; …" if settings.tested_pairs[4:] else ""
        raise SituspaceError(
            f"no model of the study has that split and space; it has {known}{more}"
        )
    target = Path(folder or Paths.of(settings.study).report / "benchmark")
    parts = list(export_benchmark(study, vectors, pairs, target).contents["parts"])
    span = f"the folders {parts[0]} to {parts[-1]}" if parts[1:] else f"the folder {parts[0]}"
    print(f"Wrote {target}, with {span}. README.md describes them. To score a model:")
    print(f"  situspace score {shlex.quote(str(target / parts[0]))} OUTPUTS.parquet")


def _open(folder: Path) -> tuple[Benchmark, list[str]]:
    """Return the benchmark that the folder is or belongs to, and the parts that it stands for."""
    for benchmark in (Benchmark(folder), Benchmark(folder.absolute().parent)):
        if benchmark.manifest.is_file():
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


def _part_of(file: Path, parts: list[str]) -> str:
    """Return the part that a file is named after, or else the only one."""
    named = re.match(r"split\d+_space\d+", file.name)
    if named and named[0] not in parts:
        raise SituspaceError(f"{file}: is named after {named[0]}, which that folder does not hold")
    if not named and parts[1:]:
        raise SituspaceError(
            f"{file}: its name should begin with that of its folder in the export, such as "
            f"{parts[0]}; or give that folder in place of the whole export"
        )
    return named[0] if named else parts[0]


def score(folder: str, outputs: list[str], target: str | None) -> None:
    """Print the scores of one model, or their mean over several runs of one kind of model."""
    benchmark, parts = _open(Path(folder))
    if target and not target.lower().endswith(".csv"):
        raise SituspaceError(f"--to {target}: the name should end in .csv")
    files = {file: _part_of(file, parts) for file in _files(outputs)}
    if target and Path(target).exists() and any(map(Path(target).samefile, files)):
        raise SituspaceError(f"--to {target}: that would overwrite the outputs")
    first: dict[tuple[str, str], Path] = {}
    for file, part in files.items():
        if (earlier := first.setdefault((part, file_checksum(file)), file)) != file:
            raise SituspaceError(f"{file}: is a copy of {earlier}, and would count twice")
    scores = pd.concat(
        benchmark.score(part, file).assign(file=str(file)) for file, part in files.items()
    )
    table = _summary(scores, benchmark.contents)
    print(*aligned(table.columns, table.cells(), table.numeric()), *table.notes, sep="\n")
    if target:
        write_text(Path(target), to_csv(Table(scores.to_dict("records"), 0)))
        print(f"Each sentence's scores are in {target}.")


def _summary(scores: pd.DataFrame, contents: dict) -> Table:
    """Average as a study does: within each file, and then over independent replicates."""
    # As in a study, a seed has one model on each fixed split, or a drawn split of its own.
    runs = scores.drop_duplicates("file").set_index("file")
    seeds = runs.groupby(["split", "space"]).cumcount()
    seeds = runs["split"] if contents["drawn"] else seeds
    scores = scores.assign(architecture="", objective="", seed=scores["file"].map(seeds))
    keys = ["phase", "group"]
    means = {
        column: over_seeds(scores, keys, column).set_index(keys)
        for column in ("advantage", "ceiling", "all_right")
        if column in scores
    }
    rows, replicates = [], means["advantage"]["replicates"].max()
    for phase, title in (("test", "held out"), ("train", "training")):
        for group, label in contents["groups"].items():
            if (key := (phase, group)) in means["advantage"].index:
                mean, lower, upper = means["advantage"].loc[key, ["mean", "lower", "upper"]]
                row = {"Sentences": title, "Group": label, "Advantage": mean}
                row |= {"Lower": lower, "Upper": upper} if replicates > 1 else {}
                row |= {"Perfect": means["ceiling"].loc[key, "mean"]}
                if "all_right" in means:
                    row["All right"] = means["all_right"].loc[key, "mean"]
                rows.append(row)
    table = Table(rows, 2, {"All right": ".0%"})
    if replicates == 1:
        return table
    unit = "spaces" if scores["space"].nunique() > 1 else "draws" if contents["drawn"] else "runs"
    note = (
        f"These are means over {len(runs)} files, which are taken to be runs of one kind of model. "
        f"The limits are those of the 95% interval over {replicates} {unit}."
    )
    return replace(table, notes=[note])

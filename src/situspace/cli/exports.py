"""This module has the subcommands `export` and `score`."""

import shlex
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from situspace.cli.output import ending_in, picture_name, save_plot
from situspace.cli.runs import started
from situspace.errors import SituspaceError

_SETS = {"train": 250, "test": 100}
_MAX_SETS = 25_000
_OR_ALL = "with --benchmark, all"


def export(
    benchmark: Annotated[
        bool, Option("--benchmark", help="write JSON lines for a model of your own")
    ] = False,
    task: Annotated[
        Literal["vectors", "judge"],
        Option(
            help="with --benchmark: sentences with targets, or with situations to judge them in"
        ),
    ] = "vectors",
    sets: Annotated[
        int | None,
        Option(min=1, max=_MAX_SETS, help=f"sets of four test items; default: {_SETS['test']}"),
    ] = None,
    training_sets: Annotated[
        int | None, Option(min=0, max=_MAX_SETS, help=f"default: {_SETS['train']}")
    ] = None,
    study: Annotated[
        str | None,
        Option(help="default: the latest; with --benchmark, also a study's file or an archive"),
    ] = None,
    to: Annotated[
        str | None, Option(help="default: reports/STUDY/export, /benchmark or /judge")
    ] = None,
    split: Annotated[int | None, Option(help=f"default: the study's first; {_OR_ALL}")] = None,
    space: Annotated[int | None, Option(help=f"default: the split's first; {_OR_ALL}")] = None,
    entities: Annotated[bool, Option("--entities", help="include the entity vectors")] = False,
) -> None:
    """Write a benchmark, or files for dfs-tools and Mesh."""
    from situspace.api.run import Run
    from situspace.study.choices import chosen_pairs
    from situspace.study.stored_run import last_run

    study = study or started()[-1]
    if benchmark and entities:
        raise SituspaceError("--entities is for Mesh: a benchmark has truth conditions alone")
    given = {name: n for name, n in (("train", training_sets), ("test", sets)) if n is not None}
    if (given or task == "judge") and not (benchmark and task == "judge"):
        raise SituspaceError("items to judge need both --benchmark and --task judge")
    if benchmark:
        return _export_benchmark(
            study, to, split, space, _SETS | given if task == "judge" else None
        )
    stored = last_run(study)
    files = Run(stored).export(to or stored.paths.report / "export", split, entities, space)
    print(*files, sep="\n")
    settings = stored.study.settings
    if space is None and (count := len(settings.used_spaces)) > 1:
        first = chosen_pairs(settings, split or None)[0][1]
        print(f"This is space {first} of the study's {count}; --space chooses another.")


def _export_benchmark(
    name: str, to: str | None, split: int | None, space: int | None, sets: dict[str, int] | None
) -> None:
    from situspace.api.benchmark import export_benchmark
    from situspace.api.benchmark_sources import open_source
    from situspace.experiment.tasks import part_name
    from situspace.study.choices import chosen_pairs

    materials = open_source(name)
    study = materials.study
    if not (pairs := [pair for pair in chosen_pairs(study.settings, split, space) if pair[0]]):
        asked = "split 0" if split == 0 else f"the study '{study.settings.study}'"
        raise SituspaceError(f"{asked} holds no sentences out to test on")
    folder = Path(to or study.paths.report / ("judge" if sets else "benchmark"))
    parts = list(export_benchmark(materials, pairs, folder, sets).contents["parts"])
    span = f"the folders {parts[0]} to {parts[-1]}" if parts[1:] else f"the folder {parts[0]}"
    print(f"Wrote {folder}, with {span}. README.md describes them. To score a model:")
    given = "ANSWERS.csv" if sets else "OUTPUTS.parquet"
    print(f"  situspace score {shlex.quote(str(folder / part_name(*pairs[0])))} {given}")


def score(
    folder: Annotated[str, Argument(help="the export, or its folder for one split and space")],
    outputs: Annotated[
        list[str] | None, Argument(help="parquet, CSV or JSON lines files, or a folder")
    ] = None,
    beside: Annotated[
        str | None, Option(help="an archived study, whose networks are compared with your model")
    ] = None,
    plot: Annotated[
        str | None, Option(help="default: beside.png in the export", callback=picture_name)
    ] = None,
    readers: Annotated[
        str | None, Option(help="a study that has been run, whose readers answer the items too")
    ] = None,
    to: Annotated[
        str | None,
        Option(help="a .csv file for each sentence's or item's scores", callback=ending_in(".csv")),
    ] = None,
) -> None:
    """Score a model's outputs for an exported benchmark."""
    from situspace.api.benchmark_answers import score_answers
    from situspace.api.benchmark_beside import Beside, beside_figure
    from situspace.api.benchmark_scores import files_of_outputs, open_parts, score_files
    from situspace.io.files import write_text
    from situspace.report.formats import to_csv
    from situspace.report.table import Table

    benchmark, parts = open_parts(Path(folder))
    files, has_items = list(files_of_outputs(outputs or [])), benchmark.contents.get("judge")
    if readers and not has_items:
        raise SituspaceError(f"--readers: {folder} was not exported with --task judge")
    if (beside and has_items) or (plot and not beside):
        raise SituspaceError("--plot needs --beside, which needs an export without --task judge")
    if not (files or readers):
        raise SituspaceError("name a file of outputs, or a folder that has some")
    if to and Path(to).exists() and any(map(Path(to).samefile, files)):
        raise SituspaceError(f"--to {to}: that would overwrite the outputs")
    archived = Beside(beside, benchmark) if beside else None
    if has_items:
        scores, summary = score_answers(benchmark, parts, files, readers)
    else:
        scores, summary = score_files(benchmark, parts, files, (archived or benchmark).task)
    print(summary)
    if archived:
        table = archived.compare(scores)
        print(f"\nBeside {beside}:\n{table}")
        figure = beside_figure(table, archived.score)
        save_plot(figure, Path(plot or benchmark.folder / "beside.png"))
    if to:
        write_text(Path(to), to_csv(Table(scores.to_dict("records"), 0)))
        print(f"Each {'item' if has_items else 'sentence'}'s scores are in {to}.")

"""This module implements the subcommands `status`, `clean`, `export` and `compare`."""

from pathlib import Path

from situspace.errors import SituspaceError
from situspace.io import files
from situspace.study.choices import chosen_pairs
from situspace.study.cleanup import leftovers
from situspace.study.paths import RUNS
from situspace.study.progress import describe_progress
from situspace.study.stored_run import last_run, started_studies


def started() -> list[str]:
    """Return the studies that have been started here, the latest last, or fail if there is none."""
    if names := started_studies():
        return names
    raise SituspaceError(f"no study has been started in this folder: {RUNS}/ has none")


def status(study: str | None) -> None:
    """Print how far training has come in one study, or in all of them."""
    for name in [study] if study else started():
        run = last_run(name)
        print(describe_progress(run.study, run.record["to_train"]))


def clean(study: str | None, remove: bool) -> None:
    """List the files that a study's last settings do not use, and delete them if asked to."""
    found: list[tuple[Path, str]] = []
    for name in [study] if study else started():
        if (run := last_run(name)).has_stamps:
            found += leftovers(run.paths, run.record)
        else:
            print(f"{name}: left as it is; run it once, so that its files get their identities")
    if remove and found and any(Path(".snakemake/locks").glob("*")):
        raise SituspaceError("a workflow is running here, or was killed: wait, or use --unlock")
    size = sum(f.stat().st_size for path, _ in found for f in (path, *path.rglob("*")))
    for path, kind in found:
        print(f"{path}: {kind}")
        if remove:
            files.remove(path)
    if not found:
        print("Everything is current.")
    elif remove:
        print(f"Removed {size / 1e6:.1f} MB.")
    else:
        print(f"--remove would free {size / 1e6:.1f} MB.")


def export(
    study: str | None,
    folder: str | None,
    split: int | None,
    entities: bool,
    space: int | None,
    benchmark: bool,
) -> None:
    """Write a study as a benchmark, or its samples, vectors and sentences for Mesh."""
    from situspace.api.run import open_run  # imported here, so that `status` starts quickly
    from situspace.cli import benchmarks

    study = study or started()[-1]
    if benchmark and entities:
        raise SituspaceError("--entities is for Mesh: a benchmark has truth conditions alone")
    if benchmark:
        benchmarks.export(study, folder, split, space)
        return
    opened = last_run(study).study
    target = folder or opened.paths.report / "export"
    print(*open_run(study).export(target, split, entities, space), sep="\n")
    settings = opened.settings
    if space is None and (count := len(settings.used_spaces)) > 1:
        first = chosen_pairs(settings, split or None)[0][1]
        print(f"This is space {first} of the study's {count}; --space chooses another.")


def compare(first: str, second: str, response: str | None, folder: str | None) -> None:
    """Print the comparison of two studies, and write it as a CSV file and as a plot."""
    from situspace.api.comparison import Comparison
    from situspace.io.files import write_text
    from situspace.report.formats import to_csv
    from situspace.report.style import save_figure
    from situspace.report.table import aligned

    comparison = Comparison(first, second, response)
    table = comparison.table()
    names = [last_run(name).study.settings.study for name in (first, second)]
    print(*aligned(table.columns, table.cells(), table.numeric()), "", *table.notes, sep="\n")
    target = Path(folder or last_run(first).paths.report / "comparisons")
    stem = "_".join([*names, comparison.response])
    csv, png, pdf = (target / f"{stem}.{suffix}" for suffix in ("csv", "png", "pdf"))
    write_text(csv, to_csv(table))
    save_figure(comparison.plot(), png, pdf)
    print(f"Table: {csv}\nPlot: {png}")

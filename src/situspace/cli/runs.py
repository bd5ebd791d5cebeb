"""This module has the subcommands `status`, `clean` and `compare`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import situspace
from situspace.cli.output import save_plot
from situspace.errors import SituspaceError

Study = Annotated[str | None, Argument(help="default: every study that has been started")]


def started() -> list[str]:
    """Return the studies that have been started here, the latest last, or fail if there is none."""
    from situspace.study.paths import RUNS
    from situspace.study.stored_run import started_studies

    if names := started_studies():
        return names
    raise SituspaceError(f"no study has been started in this folder: {RUNS}/ has none")


def status(study: Study = None) -> None:
    """Show how far training has come."""
    from situspace.study.progress import describe_progress
    from situspace.study.stored_run import last_run

    for name in [study] if study else started():
        run = last_run(name)
        print(describe_progress(run.study, run.record["to_train"]))


def clean(
    study: Study = None, remove: Annotated[bool, Option("--remove", help="delete it")] = False
) -> None:
    """List what the last settings of a study have no use for."""
    from situspace.io import files
    from situspace.study.cleanup import leftovers
    from situspace.study.stored_run import last_run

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


def compare(
    first: Annotated[str, Argument(help="a study")],
    second: Annotated[str, Argument(help="another")],
    response: Annotated[
        str | None, Option(help="a column of the scores (default: their headline)")
    ] = None,
    to: Annotated[str | None, Option(help="default: reports/FIRST/comparisons")] = None,
) -> None:
    """Set two studies side by side."""
    from situspace.io.files import write_text
    from situspace.report.formats import to_csv
    from situspace.study.stored_run import last_run

    comparison = situspace.compare(first, second, response)
    table = comparison.table()
    print(table)
    studies = [last_run(name).study for name in (first, second)]
    folder = Path(to or studies[0].paths.report / "comparisons")
    stem = "_".join([*(study.settings.study for study in studies), comparison.response])
    csv, png, pdf = (folder / f"{stem}.{suffix}" for suffix in ("csv", "png", "pdf"))
    write_text(csv, to_csv(table))
    print(f"Table: {csv}")
    save_plot(comparison.plot(), png, pdf)

"""`status`, `clean`, `export` and `compare`."""

from pathlib import Path

from situspace.errors import SituspaceError
from situspace.io import files
from situspace.study.cleanup import leftovers
from situspace.study.paths import RUNS
from situspace.study.progress import describe_progress
from situspace.study.stored_run import last_run, started_studies


def started() -> list[str]:
    if names := started_studies():
        return names
    raise SituspaceError(f"no study has been started in this folder: {RUNS}/ has none")


def status(study: str | None) -> None:
    for name in [study] if study else started():
        run = last_run(name)
        print(describe_progress(run.study, run.record["to_train"]))


def clean(study: str | None, remove: bool) -> None:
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
    else:
        print(
            f"Removed {size / 1e6:.1f} MB."
            if remove
            else f"--remove would free {size / 1e6:.1f} MB."
        )


def export(
    study: str | None, folder: str | None, split: int | None, entities: bool, space: int | None
) -> None:
    from situspace.api.run import open_run  # `status` should answer at once

    study = study or started()[-1]
    opened = last_run(study).study
    target = folder or opened.paths.report / "export"
    print(*open_run(study).export(target, split, entities, space or 0), sep="\n")
    if space is None and (count := len(opened.settings.used_spaces)) > 1:
        print(f"This is space 0 of the study's {count}; --space chooses another.")


def compare(first: str, second: str, response: str, folder: str | None) -> None:
    from situspace.api.comparison import Comparison
    from situspace.io.files import write_text
    from situspace.report.formats import to_csv
    from situspace.report.style import save_figure
    from situspace.report.table import aligned

    comparison = Comparison(first, second, response)
    table, names = (
        comparison.table(),
        [last_run(name).study.settings.study for name in (first, second)],
    )
    print(*aligned(table.columns, table.cells(), table.numeric()), "", *table.notes, sep="\n")
    stem = Path(folder or last_run(first).paths.report / "comparisons") / "_".join(
        [*names, response]
    )
    csv, png, pdf = (stem.with_name(f"{stem.name}.{end}") for end in ("csv", "png", "pdf"))
    write_text(csv, to_csv(table))
    save_figure(comparison.plot(), png, pdf)
    print(f"Table: {csv}\nPlot: {png}")

"""`status`, `clean`, `trace` and `export`."""

import re
from pathlib import Path

from situspace.errors import SituspaceError
from situspace.study.paths import RUNS, Paths
from situspace.study.progress import describe_progress
from situspace.study.study import last_run, started_studies


def _started() -> list[str]:
    if names := started_studies():
        return names
    raise SituspaceError(f"no study has been started in this folder: {RUNS}/ has none")


def status(study: str | None) -> None:
    for name in [study] if study else _started():
        opened, record = last_run(name)
        print(describe_progress(opened, record["to_train"]))


def clean(study: str | None, remove: bool) -> None:
    from situspace.study import tidying

    found: list[tuple[Path, str]] = []
    for name in [study] if study else _started():
        opened, record = last_run(name)
        if record["format_version"] == 1:
            print(f"{name}: left as it is; run it once, so that its files get their identities")
        else:
            found += tidying.leftovers(opened.paths, record)
    if remove and found and any(Path(".snakemake/locks").glob("*")):
        raise SituspaceError("a workflow is running here, or was killed: wait, or use --unlock")
    size = sum(f.stat().st_size for path, _ in found for f in (path, *path.rglob("*")))
    for path, kind in found:
        print(f"{path}: {kind}")
        if remove:
            tidying.remove(path)
    if not found:
        print("Everything is current.")
    else:
        print(
            f"Removed {size / 1e6:.1f} MB."
            if remove
            else f"--remove would free {size / 1e6:.1f} MB."
        )


def trace(model: str, words: list[str], study: str | None, atoms: int, plot: str | None) -> None:
    from situspace.inspection.run import open_run  # `status` should answer at once
    from situspace.inspection.trace import MEASURES, most_changed, plot_trace
    from situspace.report.style import save_figure

    if plot and Path(plot).suffix.lower() not in (".png", ".pdf", ".svg"):
        raise SituspaceError(f"--plot {plot}: the name should end in .png, .pdf or .svg")
    folder = Path(model.removesuffix("checkpoint.pt"))
    if folder.is_dir():
        model, study = folder.resolve().name, str(folder.resolve().parents[1])
    elif not study:
        having = [name for name in _started() if Paths.of(name).model(model).is_dir()]
        study = (having or _started())[-1]
    table = open_run(study).trace(model, " ".join(words))
    shown = table[[*MEASURES, *most_changed(table, max(atoms, 1))]]
    print(shown.to_string(index=False, float_format="{:z.2f}".format, na_rep=""))
    name = re.sub(r"[^\w-]", "_", "_".join(table["word"]))[:100]
    path = Path(plot or last_run(study)[0].paths.report / "traces" / f"{model}{name}.png")
    save_figure(plot_trace(table, max(atoms, 1)), path)
    print(f"Plot: {path}")


def export(study: str | None, folder: str | None, split: int, entities: bool) -> None:
    from situspace.inspection.run import open_run

    study = study or _started()[-1]
    target = folder or last_run(study)[0].paths.report / "export"
    print(*open_run(study).export(target, split, entities), sep="\n")

"""`status`, `trace` and `export`."""

import re
from pathlib import Path

from situspace.errors import SituspaceError
from situspace.storage import read_json
from situspace.study.paths import RUNS, Paths
from situspace.study.progress import describe_progress
from situspace.study.study import open_study, started_studies


def _started() -> list[str]:
    if names := started_studies():
        return names
    raise SituspaceError(f"no study has been started in this folder: {RUNS}/ has none")


def status(study: str | None) -> None:
    for name in [study] if study else _started():
        opened = open_study(name)
        print(describe_progress(opened, read_json(opened.paths.run / "run.json")["to_train"]))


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
    path = Path(plot or open_study(study).paths.report / "traces" / f"{model}{name}.png")
    save_figure(plot_trace(table, max(atoms, 1)), path)
    print(f"Plot: {path}")


def export(study: str | None, folder: str | None, split: int, entities: bool) -> None:
    from situspace.inspection.run import open_run

    study = study or _started()[-1]
    target = folder or open_study(study).paths.report / "export"
    print(*open_run(study).export(target, split, entities), sep="\n")

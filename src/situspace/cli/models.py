"""This module implements the subcommands that look inside trained networks."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from situspace.api.plots import plot_patches, plot_path, plot_trace
from situspace.api.run import open_run
from situspace.api.trace import TRACE_COLUMNS, most_changed
from situspace.cli.runs import started
from situspace.cli.spaces import check_picture
from situspace.errors import SituspaceError
from situspace.io.documents import read_text
from situspace.io.files import atomic, read_json
from situspace.report.style import save_figure
from situspace.study.paths import Paths
from situspace.study.stored_run import last_run


def _has_weights(paths: Paths, model: str) -> bool:
    identity = read_json(paths.record).get("trials", {}).get(model, {}).get("identity")
    return paths.model(model).is_dir() or bool(identity and (paths.store / identity).is_dir())


def _find(model: str, study: str | None) -> tuple[str, str]:
    """Return the model's name and its study, which is by default the latest that has it."""
    folder = Path(model.removesuffix("checkpoint.pt"))
    if folder.is_dir():
        return folder.resolve().name, str(folder.resolve().parents[1])
    if study:
        return model, study
    studies = [name for name in started() if _has_weights(Paths.of(name), model)]
    if len(studies) > 1:
        print(f"From the latest study with this model, {studies[-1]}; --study names another.")
    return model, (studies or started())[-1]


def _picture(study: str, kind: str, model: str, words: Iterable[str]) -> Path:
    """Return the default path of a plot, which is in the study's report folder."""
    name = re.sub(r"[^\w-]", "_", "_".join(words))[:100]
    return last_run(study).paths.report / kind / f"{model}{name}.png"


def trace(
    model: str, words: list[str], study: str | None, atoms: int, probes: list[str], plot: str | None
) -> None:
    """Print and plot what a network believes after each word."""
    check_picture(plot)
    model, study = _find(model, study)
    table = open_run(study).trace(model, " ".join(words), probes)
    columns = list(table)[len(TRACE_COLUMNS) :] if probes else most_changed(table, max(atoms, 1))
    titles = {name: f"{'inference' if probes else 'P'}({name})" for name in columns}
    shown = table[[*TRACE_COLUMNS, *columns]].rename(columns=titles)
    print(shown.to_string(index=False, float_format="{:z.2f}".format, na_rep=""))
    picture = Path(plot or _picture(study, "traces", model, table["word"]))
    save_figure(plot_trace(table, columns, bool(probes)), picture)
    print(f"Plot: {picture}")


def path(
    model: str, words: list[str], study: str | None, probes: list[str], plot: str | None
) -> None:
    """Print and plot the network's states on their first two principal components."""
    check_picture(plot)
    model, study = _find(model, study)
    table = open_run(study).path(model, " ".join(words), probes)
    print(table.to_string(index=False, float_format="{:z.2f}".format))
    picture = Path(plot or _picture(study, "paths", model, table.query("kind != 'probe'")["label"]))
    save_figure(plot_path(table), picture)
    print(f"Plot: {picture}")


def states(
    model: str, sentences: list[str], study: str | None, file: str | None, target: str, layer: str
) -> None:
    """Write the network's hidden states for some sentences to a .npy file."""
    if not target.endswith(".npy"):
        raise SituspaceError(f"--to {target}: the name should end in .npy")
    lines = filter(str.strip, read_text(Path(file)).split("\n")) if file else ()
    model, study = _find(model, study)
    chosen = int(layer) if re.fullmatch(r"-?\d+", layer) else layer
    array = open_run(study).hidden_states(model, [*sentences, *lines], chosen)
    with atomic(Path(target)) as scratch, scratch.open("wb") as stream:
        np.save(stream, array)
    print(f"{target}: sentences × words × width = {' × '.join(map(str, array.shape))}")


def patch(
    model: str, base: str, source: str, beside: list[str], study: str | None, plot: str | None
) -> None:
    """Print and plot how much of the source's output each of its states recovers in the base."""
    check_picture(plot)
    model, study = _find(model, study)
    run = open_run(study)
    tables = {name: run.patch(name, base, source) for name in (model, *beside)}
    for name, table in tables.items():
        print(f"{name}: the two outputs are {table['difference'][0]:.3g} apart.")
        shown = table.drop(columns="difference")
        print(shown.to_string(index=False, float_format="{:z.2f}".format), end="\n\n")
    words = tables[model].drop_duplicates("position")
    names = ["", *words["base_word"], "from", *words["source_word"]]
    picture = Path(plot or _picture(study, "patches", model, names))
    save_figure(plot_patches(tables), picture)
    print(f"Plot: {picture}")


def explore(models: list[str], study: str | None, target: str | None) -> None:
    """Write the explorer for some of a study's models."""
    if target and not target.endswith(".html"):
        raise SituspaceError(f"--to {target}: the name should end in .html")
    study = _find(models[0], study)[1] if models else study or started()[-1]
    page = Path(target or last_run(study).paths.explorer)
    open_run(study).explore(page, [_find(model, study)[0] for model in models])
    print(f"Open {page} in a browser. It has {page.stat().st_size / 1e3:,.0f} kB.")

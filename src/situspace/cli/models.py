"""This module has the subcommands that look inside trained networks."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import situspace
from situspace.cli.output import ending_in, picture_name, save_plot
from situspace.cli.runs import started

if TYPE_CHECKING:
    import pandas as pd

Model = Annotated[str, Argument(help="a name such as gru_truth_split1_seed0, or its folder")]
Words = Annotated[list[str], Argument(help="a sentence or its beginning")]
Probes = Annotated[list[str] | None, Option("--probe", help="a formula to follow; repeatable")]
Study = Annotated[str | None, Option(help="default: the latest study that has this model")]
Plot = Annotated[
    str | None,
    Option(help="a .png, .pdf or .svg (default: under reports/STUDY/)", callback=picture_name),
]


def _has_weights(study: str, model: str) -> bool:
    from situspace.io.files import read_json
    from situspace.study.paths import Paths

    paths = Paths.of(study)
    identity = read_json(paths.record).get("trials", {}).get(model, {}).get("identity")
    return paths.model(model).is_dir() or bool(identity and (paths.store / identity).is_dir())


def _find(model: str, study: str | None) -> tuple[str, str]:
    """Return the model's name and its study, which is by default the latest that has it."""
    folder = Path(model.removesuffix("checkpoint.pt"))
    if folder.is_dir():
        return folder.resolve().name, str(folder.resolve().parents[1])
    if study:
        return model, study
    studies = [name for name in started() if _has_weights(name, model)]
    if len(studies) > 1:
        print(f"From the latest study with this model, {studies[-1]}; --study names another.")
    return model, (studies or started())[-1]


def _picture(study: str, kind: str, model: str, words: Iterable[str]) -> Path:
    """Return the default path of a plot, which is in the study's report folder."""
    from situspace.study.stored_run import last_run

    name = re.sub(r"[^\w-]", "_", "_".join(words))[:100]
    return last_run(study).paths.report / kind / f"{model}{name}.png"


def _rounded(table: "pd.DataFrame") -> str:
    return table.to_string(index=False, float_format="{:z.2f}".format, na_rep="")


def trace(
    model: Model,
    sentence: Words,
    probes: Probes = None,
    atoms: Annotated[int, Option(help="how many to show")] = 5,
    plot: Plot = None,
    study: Study = None,
) -> None:
    """Show what a network believes, word by word."""
    from situspace.api.plots import plot_trace
    from situspace.api.trace import TRACE_COLUMNS, most_changed

    model, study = _find(model, study)
    table = situspace.open_run(study).trace(model, " ".join(sentence), probes or ())
    columns = list(table)[len(TRACE_COLUMNS) :] if probes else most_changed(table, max(atoms, 1))
    titles = {name: f"{'inference' if probes else 'P'}({name})" for name in columns}
    print(_rounded(table[[*TRACE_COLUMNS, *columns]].rename(columns=titles)))
    picture = Path(plot or _picture(study, "traces", model, table["word"]))
    save_plot(plot_trace(table, columns, bool(probes)), picture)


def path(
    model: Model, sentence: Words, probes: Probes = None, plot: Plot = None, study: Study = None
) -> None:
    """Plot a sentence's path through the space."""
    from situspace.api.plots import plot_path

    model, study = _find(model, study)
    table = situspace.open_run(study).path(model, " ".join(sentence), probes or ())
    print(_rounded(table))
    picture = Path(plot or _picture(study, "paths", model, table.query("kind != 'probe'")["label"]))
    save_plot(plot_path(table), picture)


def states(
    model: Model,
    sentences: Annotated[list[str] | None, Argument(help="each in quotes")] = None,
    file: Annotated[str | None, Option(help="with a sentence on each line")] = None,
    to: Annotated[str, Option(help="a .npy file", callback=ending_in(".npy"))] = "states.npy",
    layer: Annotated[str, Option(help="a number or a name; -1 is the top one")] = "-1",
    study: Study = None,
) -> None:
    """Write a network's hidden states."""
    import numpy as np

    from situspace.io.documents import read_text
    from situspace.io.files import atomic

    lines = filter(str.strip, read_text(Path(file)).split("\n")) if file else ()
    model, study = _find(model, study)
    chosen = int(layer) if re.fullmatch(r"-?\d+", layer) else layer
    array = situspace.open_run(study).hidden_states(model, [*(sentences or ()), *lines], chosen)
    with atomic(Path(to)) as scratch, scratch.open("wb") as stream:
        np.save(stream, array)
    print(f"{to}: sentences × words × width = {' × '.join(map(str, array.shape))}")


def patch(
    model: Model,
    base: Annotated[str, Argument(help="the sentence that the network reads, in quotes")],
    source: Annotated[str, Argument(help="one with as many words, whose states are put in")],
    beside: Annotated[list[str] | None, Option(help="a model to show too; repeatable")] = None,
    plot: Plot = None,
    study: Study = None,
) -> None:
    """Put one sentence's states into another's run, and show what each recovers."""
    from situspace.api.plots import plot_patches

    model, study = _find(model, study)
    run = situspace.open_run(study)
    tables = {name: run.patch(name, base, source) for name in (model, *(beside or ()))}
    for name, table in tables.items():
        print(f"{name}: the two outputs are {table['difference'][0]:.3g} apart.")
        print(_rounded(table.drop(columns="difference")), end="\n\n")
    words = tables[model].drop_duplicates("position")
    names = ["", *words["base_word"], "from", *words["source_word"]]
    save_plot(plot_patches(tables), Path(plot or _picture(study, "patches", model, names)))


def counterexample(
    model: Model,
    sentence: Annotated[list[str], Argument(help="a whole sentence")],
    study: Study = None,
) -> None:
    """Show a situation that a reader misjudges."""
    model, study = _find(model, study)
    found = situspace.open_run(study).counterexample(model, " ".join(sentence))
    wrong = f"{found.misjudged:,}" if found.misjudged else "none"
    among = "in a sample of the world" if found.sampled else "of the world"
    print(f"The network misjudges {wrong} of the {found.searched:,} situations {among}.")
    if found.facts is not None:
        truth, answer = ("true", "false") if found.true else ("false", "true")
        print(f"Here the sentence is {truth}, but the network says {answer} ({found.output:.2f}):")
        print(*(f"  {fact}" for fact in found.facts or ["(no fact)"]), sep="\n")
        print("All other atoms are false. None of these misjudged situations has fewer facts.")
    if found.sampled:
        print("Only a sample was searched, so the network may misjudge other situations.")


def explore(
    models: Annotated[list[str] | None, Argument(help="default: up to four networks")] = None,
    to: Annotated[
        str | None, Option(help="default: reports/STUDY/explore.html", callback=ending_in(".html"))
    ] = None,
    study: Study = None,
) -> None:
    """Write a page for exploring networks' beliefs."""
    from situspace.study.stored_run import last_run

    study = _find(models[0], study)[1] if models else study or started()[-1]
    page = Path(to or last_run(study).paths.explorer)
    situspace.open_run(study).explore(page, [_find(model, study)[0] for model in models or ()])
    print(f"Open {page} in a browser. It has {page.stat().st_size / 1e3:,.0f} kB.")

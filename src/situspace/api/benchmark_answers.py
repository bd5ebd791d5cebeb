"""This module scores prompted models, parsers and readers on the items of one export."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from situspace.analysis.summaries import clustered_share
from situspace.api.benchmark import Benchmark
from situspace.errors import SituspaceError
from situspace.experiment.answers import CHOICES, LOGGED, aligned_answers, answers_of
from situspace.experiment.interpreter import Judge
from situspace.experiment.outputs import (
    checked_forms,
    outputs_of,
    read_rows,
    require_task,
    with_plain_names,
)
from situspace.experiment.tasks import Task, part_name
from situspace.io.files import read_table
from situspace.report.table import Table
from situspace.space.vectors import Space
from situspace.study.stored_run import last_run
from situspace.world.model import World, build_world


def score_answers(
    benchmark: Benchmark, parts: list[str], files: list[Path], readers: str | None
) -> tuple[pd.DataFrame, Table]:
    """Return each model's answer to each item, and a table in which each file is one model."""
    items = read_table(benchmark.table("items"))
    items = items[items["part"].isin(parts)]
    answered = [
        _of_file(path, benchmark, items).assign(model=name) for path, name in _names(files).items()
    ]
    answered += _of_readers(readers, benchmark, items) if readers else []
    answers = pd.concat(answered, ignore_index=True)
    answers["right"] = (answers["answer"] == answers["label"]).astype(int)
    return answers.drop(columns="facts"), _summary(answers, benchmark.contents["groups"])


def _names(files: list[Path]) -> dict[Path, str]:
    """Name logged samples after their model's folder, unless that leaves two runs with one name."""
    runs = {path: (path.parent.name, path.name.rpartition("_")[0]) for path in files}
    counts = Counter(runs.values())
    return {
        path: run[0] if path.match(LOGGED) and run[0] and counts[run] == 1 else str(path)
        for path, run in runs.items()
    }


def _of_file(path: Path, benchmark: Benchmark, items: pd.DataFrame) -> pd.DataFrame:
    table, places = read_rows(path, "answer", "sentence")
    table = with_plain_names(table, str(path))
    if "form" not in table or "answer" in table:
        kind, answers = answers_of(table, places, str(path))
        return aligned_answers(answers, items, str(path)).assign(kind=kind)
    outputs = outputs_of(table, str(path), places)
    if not outputs.has_forms:
        raise SituspaceError(f"{path}: has vectors, which cannot be asked about a situation")
    known = items["part"].unique().tolist()
    part = outputs.part if outputs.part in known else known[0]
    require_task(outputs, task := benchmark.task(part))
    forms, asked = checked_forms(outputs, task), items[items["part"] == part]
    for sentence in asked.loc[~asked["sentence"].isin(forms.verdicts.index), "sentence"]:
        raise SituspaceError(f'{path}: has no form for "{sentence}", which the items ask about')
    assert task.world
    is_sound = asked["sentence"].map(forms.verdicts["fault"]).isna()
    said = np.where(is_sound, _ask(forms, asked, task.world.world), np.nan)
    return asked.assign(answer=said, kind="parser")


def _of_readers(study: str, benchmark: Benchmark, items: pd.DataFrame) -> list[pd.DataFrame]:
    """Ask each of a run's readers the items of its own split and space."""
    from situspace.api.run import Run

    stored, answered = last_run(study), []
    settings, world = stored.study.settings, build_world(stored.study.files)
    tables = [stored.read(stored.paths.table(name)) for name in ("sentences", "competitors")]
    for model in (model for model in settings.models if model.architecture in settings.readers):
        part = part_name(model.split, space := settings.space_of(model))
        if len(asked := items[items["part"] == part]):
            vectors = Space(stored.read(stored.paths.space(space)))
            own, theirs = (
                Task(tables[0], tables[1], vectors, model.split, space),
                benchmark.task(part),
            )
            if own.id != theirs.id or not theirs.world or theirs.world.world.atoms != world.atoms:
                raise SituspaceError(
                    f"--readers {study}: its {part} held out other sentences than this export's, "
                    "or had other targets; export that study"
                )
            said = _ask(Run(stored)._checkpoint(str(model)), asked, world)
            answered.append(asked.assign(answer=said, model=str(model), kind="reader"))
    if not answered:
        raise SituspaceError(
            f"--readers {study}: it has no network with `readout: situations` for these items"
        )
    return answered


def _ask(judge: Judge, items: pd.DataFrame, world: World) -> np.ndarray:
    """Return 1 for each item that the judge takes to be true, and else 0."""
    said = []
    for start in range(0, len(items), 256):
        block = items[start : start + 256]
        situations = np.array([np.isin(world.atoms, facts) for facts in block["facts"]])
        said.append(judge.judge(block["sentence"].tolist(), situations).diagonal() > 0.5)
    return np.concatenate(said).astype(float)


def _summary(answers: pd.DataFrame, labels: dict[str, str]) -> Table:
    rows, notes, several = [], [], answers["part"].nunique() > 1
    for (part, group), own in answers.groupby(["part", "group"]):
        if always := " & ".join(sorted(set.intersection(*map(set, own["facts"])))):
            notes.append(
                f"Every situation of {labels[group]} in {part} has {always}, so its items cannot "
                "show whether a model takes the sentences to say that."
            )
    for (model, kind, part), own in answers.groupby(["model", "kind", "part"], sort=False):
        named = {"Model": model, "Kind": kind} | ({"Folder": part} if several else {})
        rows.append(named | {"Group": "all"} | _shares(own))
        for group, label in labels.items():
            if 0 < len(of_group := own[own["group"] == group]) < len(own):
                rows.append(named | {"Group": label} | _shares(of_group))
        if len(said := own["answer"].dropna().unique()) == 1:
            notes.append(f"{model} ({kind}) gives only the answer “{CHOICES[int(said[0])]}”.")
    notes.append(
        "Guessing gets 50% of the items, and 6% of the sets of four. A missing answer counts as "
        "wrong. The intervals are over sets, for these models and these held-out sentences."
    )
    return Table(rows, 3 + several, default_format=".1%", notes=notes)


def _shares(answers: pd.DataFrame) -> dict[str, object]:
    sets = answers.groupby("set")["right"].mean()
    row: dict[str, object] = {"Sets": len(sets)}
    for title, shares, size in (("Accuracy", sets, 4), ("Sets right", sets == 1, 1)):
        share, lower, upper = clustered_share(shares.to_numpy(float), size)
        row |= {title: share, f"{title}: 95%": f"{lower:.0%} to {upper:.0%}"}
    return row | {"No answer": float(answers["answer"].isna().mean())}

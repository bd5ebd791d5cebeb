"""Joins all models' scores or histories, whether they were trained here or archived."""

import numpy as np
import pandas as pd

from situspace.analysis.scoring import Evaluation
from situspace.errors import SituspaceError
from situspace.space.vectors import Space
from situspace.storage import read_table, write_table
from situspace.study.archive import MODEL_KEYS, Archive
from situspace.study.study import Study

_CEILINGS = {
    "described": "ceiling_described",
    "competing": "ceiling_competing",
    "advantage": "ceiling",
}


def run(study: Study, kind: str) -> None:
    settings = study.settings
    archive = Archive(settings.archive) if settings.archive else None
    archived = [model for model in settings.models if archive and model in archive.models]
    name = "scores.parquet" if kind == "scores" else "history.parquet"
    parts = [archive.rows(kind, archived)] if archive and archived else []
    parts += [
        read_table(study.paths.model(model) / name).assign(**model._asdict())
        for model in settings.models
        if model not in archived
    ]
    table = pd.DataFrame(settings.models).merge(pd.concat(parts), on=MODEL_KEYS)
    write_table(study.paths.table(kind), _complete(study, table) if kind == "scores" else table)


def _complete(study: Study, scores: pd.DataFrame) -> pd.DataFrame:
    """Adds what follows from the sentence and the space, which an archive does not store."""
    settings, paths = study.settings, study.paths
    sentences, competitors = (read_table(paths.table(t)) for t in ("sentences", "competitors"))
    ideal = []
    for index in settings.used_spaces:
        evaluation = Evaluation(sentences, competitors, Space(read_table(paths.space(index))))
        probability = evaluation.targets.mean(axis=1)
        unstable = np.minimum(probability, 1 - probability) < 1 / evaluation.targets.shape[1]
        facts = {"space": index, "probability": probability, "unstable": unstable}
        for split in settings.splits:
            ideal.append(evaluation.score(evaluation.targets, split).assign(split=split, **facts))
    if len(scores) != len(settings.models) * len(ideal[0]):
        raise SituspaceError("the models were scored on other sentences than this world evaluates")
    table = (
        scores[[*MODEL_KEYS, "sentence", "described", "competing"]]
        .assign(space=scores["seed"] % settings.spaces)
        .merge(pd.concat(ideal).rename(columns=_CEILINGS), on=["space", "split", "sentence"])
    )
    table["advantage"] = table["described"] - table["competing"]
    table["shortfall"] = table["ceiling"] - table["advantage"]
    first = [*MODEL_KEYS, "group", "phase", "sentence", "modifiers", *_CEILINGS]
    return table[[*first, *table.columns.drop(first)]]

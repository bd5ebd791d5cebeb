"""Scores one trained model."""

import pandas as pd
import torch

from situspace.analysis.scoring import Evaluation
from situspace.space.vectors import Space
from situspace.storage import read_table, write_table
from situspace.study.settings import Model
from situspace.study.study import Study
from situspace.training.checkpoint import load_checkpoint


def run(study: Study, *names: str) -> None:
    torch.set_num_threads(1)
    settings, paths = study.settings, study.paths
    sentences, competitors = (read_table(paths.table(t)) for t in ("sentences", "competitors"))
    for model in map(Model.parse, names):
        space = Space(read_table(paths.space(settings.space_of(model))))
        evaluation = Evaluation(sentences, competitors, space)
        module = settings.networks[model.architecture].module
        checkpoint = load_checkpoint(paths.model(model) / "checkpoint.pt", [module])
        scores = evaluation.score(checkpoint.interpret(evaluation.sentences), model.split)
        write_table(
            paths.model(model) / "scores.parquet", pd.DataFrame([model]).join(scores, how="cross")
        )

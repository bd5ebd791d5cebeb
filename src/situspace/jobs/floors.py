"""Scores the interpreters that set the floors, in each space and split."""

import numpy as np
import pandas as pd

from situspace.analysis.floors import bag_of_words
from situspace.analysis.scoring import Evaluation
from situspace.space.vectors import Space
from situspace.storage import read_table, write_table
from situspace.study.study import Study


def run(study: Study) -> None:
    settings, paths, parts = study.settings, study.paths, []
    sentences, competitors = (read_table(paths.table(t)) for t in ("sentences", "competitors"))
    for index in settings.used_spaces:
        space = Space(read_table(paths.space(index)))
        evaluation = Evaluation(sentences, competitors, space)
        for split in settings.splits:
            interpreters = {
                "constant_prior": np.ones_like(evaluation.targets),
                "bag_of_words": bag_of_words(sentences, split, space, evaluation.sentences),
            }
            parts += [
                evaluation.score(outputs, split).assign(interpreter=name, space=index, split=split)
                for name, outputs in interpreters.items()
            ]
    write_table(paths.table("floors"), pd.concat(parts))

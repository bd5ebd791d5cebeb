"""This module times one whole model of Venhuizen, Crocker & Brouwer (2019) for `bench`."""

import time

import numpy as np

from situspace.api.study import Study
from situspace.io.locations import ROOT
from situspace.report.general.summary_tables import paper_score
from situspace.study.config import load_study

_STUDY = ROOT / "data" / "studies" / "dss2019.yaml"


def word_by_word_line() -> str:
    """Train the model, and return a line that gives its CPU time and its score."""
    loaded = load_study([_STUDY], {"items": None, "seeds": 1})
    study = Study(loaded)
    start = time.process_time()
    study.vectors()
    prepared = time.process_time()
    model = study.train(study.trials[0])
    trained = time.process_time()
    scores = model.scores().merge(study.sentences()[["sentence", "frequency"]])
    score = np.average(scores["described"], weights=scores["frequency"])
    return (
        f"One model of dss2019: {prepared - start:.1f} CPU-seconds for its space and "
        f"{trained - prepared:.1f} for training, to a score of {score:.3f} "
        f"(the paper's: {paper_score(loaded.references)})"
    )

"""This trains one model of a scored study in this process, with its saved state in the run."""

from functools import partial

from situspace.space.vectors import Space
from situspace.study.config import load_study
from situspace.study.identities import Identities
from situspace.study.progress import record_progress
from situspace.training.embedding import embed_corpus
from situspace.training.fit import fit
from situspace.training.resuming import StateFiles


def train_directly(scored, model, **settings):
    """Return the bytes of the model's weights and history, and the history."""
    study = load_study([scored / "tiny.yaml"], settings)
    trial, corpus, state = (
        Identities(study).trials[model],
        scored.table("corpus"),
        study.paths.state,
    )
    seconds, report = study.settings.training.save_seconds, partial(record_progress, state, trial)
    files = StateFiles(state, trial, "data", "code", seconds, False, report)
    embedded = embed_corpus(trial, corpus, lambda *_: None) if trial.structure.model else None
    fitted = fit(trial, corpus, Space(scored.table("space")), files, embedded)
    weights = {name: w.numpy().tobytes() for name, w in fitted.checkpoint.weights.items()}
    return (weights, fitted.history.to_csv()), fitted.history

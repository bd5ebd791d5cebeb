"""These jobs join the tables of all the models, whether trained here or archived."""

from functools import cache, partial

import pandas as pd

from situspace.analysis.item_warnings import item_warnings
from situspace.analysis.learning import judge_learning, learning_warnings, perfect_training_score
from situspace.experiment.evaluation import Evaluation
from situspace.experiment.exact_measures import ExactMeasures
from situspace.io.files import read_metadata, read_table
from situspace.store.stamps import Record
from situspace.study.stages import matched_prefixes
from situspace.training.data_checksum import DataChecksum
from situspace.training.trial import MODEL_KEYS, Trial
from situspace.workflow.job import Job, log

_PROVENANCE = ("code", "commit", "engine", "material", "training_mcc")


def _rows(job: Job, file: str, kind: str, trials: list[Trial]) -> dict[str, pd.DataFrame]:
    """Return each model's own table, or else its rows in the archive."""
    rows = {}
    for model, path in job.of_models(file).items():
        rows[model] = read_table(path)
        job.warnings += read_metadata(path).get("warnings", [])
    archived = [trial.key for trial in trials if str(trial) not in job.plan.models]
    if archived and job.study.archive:
        rows |= {str(key): table for key, table in job.study.archive.rows(kind, archived).items()}
    return rows


def _facts(job: Job) -> dict[str, Record]:
    """Return how each model was made, and how well it fits its training sentences."""
    archived = job.study.archive.models if job.study.archive else {}
    facts = {name: archived.get(name, {}) for name in job.plan.trials}
    facts |= {name: {"code": "elsewhere"} for name in job.plan.models}
    scores = job.of_models("scores.parquet")
    for name, path in job.of_models("history.parquet").items():
        fitted = read_metadata(scores[name]).get("training_mcc") if name in scores else None
        facts[name] = read_metadata(path) | {"training_mcc": fitted}
    return {name: {key: known.get(key) for key in _PROVENANCE} for name, known in facts.items()}


def histories(job: Job) -> None:
    # A network that ran elsewhere has no history.
    trials = [trial for trial in job.plan.trials.values() if not trial.structure.outputs]
    rows, facts = _rows(job, "history.parquet", "histories", trials), _facts(job)
    labelled, corpus = [trial.labelled(rows[str(trial)]) for trial in trials], job.read("corpus")
    perfect = cache(lambda space, split: perfect_training_score(corpus, job.spaces[space], split))
    judged = pd.DataFrame(
        judge_learning(
            trial,
            rows[str(trial)],
            perfect(trial.space_index, trial.key.split),
            facts[str(trial)]["training_mcc"] if job.study.headline == "mcc" else None,
        )
        for trial in trials
    )
    for warning in learning_warnings(judged) if trials else ():
        log.warning("%s", warning)
    table = pd.concat(labelled) if trials else pd.DataFrame(columns=MODEL_KEYS)
    unlearnt = judged["model"][~judged["learnt"]].tolist() if trials else []
    job.write("histories", table, unlearnt=unlearnt, models=facts)


def scores(job: Job) -> None:
    trials, sentences = list(job.plan.trials.values()), job.read("sentences")
    rows, data = _rows(job, "scores.parquet", "scores", trials), DataChecksum(sentences)
    evaluation = cache(partial(Evaluation, sentences, job.read("competitors")))
    for name, trial in job.plan.trials.items():
        if name not in job.plan.models and job.study.archive:
            if checksum := job.study.archive.models[name].get("material"):
                data.require(trial, job.vectors[trial.space_index], checksum, "unset `archive`")
            own = evaluation(job.spaces[trial.space_index], trial.key.split)
            rows[name] = trial.labelled(own.complete(rows[name], trial.unused(sentences)))
    joined = pd.concat(rows[str(trial)].assign(space=trial.space_index) for trial in trials)
    # Beside archived models that have no `mcc`, that of the others would compare with nothing.
    dropped = [] if job.study.headline == "mcc" else ["mcc"]
    job.write("scores", joined.drop(columns=dropped, errors="ignore"))


def measures(job: Job) -> None:
    trials, corpus, space = list(job.plan.trials.values()), job.read("corpus"), job.settings.space
    rows = _rows(job, "measures.parquet", "measures", trials)
    exact = ExactMeasures(job.study.items, corpus, job.world, job.distribution)
    completed = ((t, exact.complete(rows[str(t)], t.trained_on(corpus))) for t in trials)
    unlearnt = read_metadata(job.table("histories"))["unlearnt"]
    labelled = (
        trial.labelled(part).assign(space=trial.space_index, learnt=str(trial) not in unlearnt)
        for trial, part in completed
    )
    table = pd.concat(labelled, ignore_index=True)
    chosen = space.kind == "situations" and not (space.source or job.settings.release)
    # A space that was matched to the items has already said what it could not keep.
    unmatched = chosen and not matched_prefixes(job.study, job.world)
    for warning in item_warnings(table, len(job.vectors[0]) if unmatched else None):
        log.warning("%s", warning)
    job.write("measures", table)

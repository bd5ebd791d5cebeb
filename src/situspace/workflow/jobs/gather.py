"""These jobs join the tables of all the models, whether trained here or archived."""

import logging
from functools import cache, partial
from pathlib import Path

import pandas as pd

from situspace.analysis.item_warnings import item_warnings
from situspace.analysis.learning import judge_learning, learning_warnings, perfect_training_score
from situspace.experiment.evaluation import Evaluation
from situspace.experiment.exact_measures import ExactMeasures
from situspace.io.files import read_metadata, read_table
from situspace.space.design import read_distribution
from situspace.space.vectors import Space
from situspace.store.stamps import Stamp
from situspace.study.archives import open_source_archive
from situspace.study.definition import StudyDefinition
from situspace.study.stages import matched_prefixes
from situspace.training.data_checksum import DataChecksum
from situspace.training.trial import MODEL_KEYS, ModelKey, Trial
from situspace.world.model import build_world

log = logging.getLogger(__name__)
_PROVENANCE = ("code", "commit", "engine", "material", "training_mcc")


def join_histories(
    trials: list[Trial],
    study: StudyDefinition,
    archived: list[str],
    parts: list[Path],
    scored: list[Path],
    corpus: Path,
    spaces: list[Path],
    histories: Path,
    stamp: Stamp,
) -> None:
    rows = {ModelKey.parse(path.parent.name): read_table(path) for path in parts}
    facts = {path.parent.name: read_metadata(path) for path in parts}
    for path in (path for path in scored if path.parent.name in facts):
        facts[path.parent.name]["training_mcc"] = read_metadata(path).get("training_mcc")
    # A network that ran elsewhere has no history.
    outside = [str(trial) for trial in trials if trial.structure.outputs]
    facts |= {name: {"code": "elsewhere"} for name in outside}
    trials = [trial for trial in trials if not trial.structure.outputs]
    if archived and (source := open_source_archive(study)):
        rows |= source.rows("histories", [ModelKey.parse(n) for n in archived if n not in outside])
        facts |= {name: source.models[name] for name in archived}
    labelled = [trial.labelled(rows[trial.key]) for trial in trials]
    table = pd.concat(labelled) if labelled else pd.DataFrame(columns=MODEL_KEYS)
    sentences, opened = read_table(corpus), [Space(read_table(path)) for path in spaces]
    perfect = cache(lambda space, split: perfect_training_score(sentences, opened[space], split))
    judged = pd.DataFrame(
        judge_learning(
            trial,
            rows[trial.key],
            perfect(trial.space_index, trial.key.split),
            facts[str(trial)].get("training_mcc") if study.headline == "mcc" else None,
        )
        for trial in trials
    )
    for warning in learning_warnings(judged) if trials else ():
        log.warning("%s", warning)
    stamp.write_table(
        histories,
        table,
        unlearnt=judged["model"][~judged["learnt"]].tolist() if trials else [],
        models={
            name: {key: known.get(key) for key in _PROVENANCE} for name, known in facts.items()
        },
    )


def join_scores(
    trials: list[Trial],
    study: StudyDefinition,
    archived: list[str],
    parts: list[Path],
    spaces: list[Path],
    sentences: Path,
    competitors: Path,
    scores: Path,
    stamp: Stamp,
) -> None:
    rows = {path.parent.name: read_table(path) for path in parts}
    if archived and (source := open_source_archive(study)):
        table, competitor_table = read_table(sentences), read_table(competitors)
        vectors, data = [read_table(path) for path in spaces], DataChecksum(table)
        opened = [Space(columns) for columns in vectors]
        evaluation = cache(partial(Evaluation, table, competitor_table))
        measured = source.rows("scores", [ModelKey.parse(name) for name in archived])
        for trial in (trial for trial in trials if trial.key in measured):
            if checksum := source.models[str(trial)].get("material"):
                data.require(trial, vectors[trial.space_index], checksum, "unset `archive`")
            completed = evaluation(opened[trial.space_index], trial.key.split).complete(
                measured[trial.key], trial.unused(table)
            )
            rows[str(trial)] = trial.labelled(completed)
    joined = pd.concat(rows[str(trial)].assign(space=trial.space_index) for trial in trials)
    # Beside archived models that have no `mcc`, that of the others would compare with nothing.
    dropped = [] if study.headline == "mcc" else ["mcc"]
    stamp.write_table(scores, joined.drop(columns=dropped, errors="ignore"))


def join_measures(
    trials: list[Trial],
    study: StudyDefinition,
    archived: list[str],
    parts: list[Path],
    spaces: list[Path],
    corpus: Path,
    situations: Path,
    samples: Path,
    histories: Path,
    measures: Path,
    stamp: Stamp,
) -> None:
    rows = {ModelKey.parse(path.parent.name): read_table(path) for path in parts}
    if archived and (source := open_source_archive(study)):
        rows |= source.rows("measures", [ModelKey.parse(name) for name in archived])
    world, sentences = build_world(study.files), read_table(corpus)
    exact = ExactMeasures(
        study.items, sentences, world, read_distribution(world, situations, samples)
    )
    completed = ((t, exact.complete(rows[t.key], t.trained_on(sentences))) for t in trials)
    unlearnt = read_metadata(histories)["unlearnt"]
    labelled = (
        trial.labelled(part).assign(space=trial.space_index, learnt=str(trial) not in unlearnt)
        for trial, part in completed
    )
    table = pd.concat(labelled, ignore_index=True)
    space = study.settings.space
    chosen = space.kind == "situations" and not (space.source or study.settings.release)
    # A space that was matched to the items has already said what it could not keep.
    units = len(read_table(spaces[0])) if chosen and not matched_prefixes(study, world) else None
    for warning in item_warnings(table, units):
        log.warning("%s", warning)
    stamp.write_table(measures, table)

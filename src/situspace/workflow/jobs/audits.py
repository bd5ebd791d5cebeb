"""These jobs audit the spaces and the held-out sentences."""

import pandas as pd

from situspace.analysis.leakage import audit_leakage, audit_novelty
from situspace.errors import SituspaceError
from situspace.experiment.evaluation import LOST, SATURATED, Evaluation
from situspace.language.competitors import NO_COMPETITOR
from situspace.space.design import statement_table, statement_warnings
from situspace.space.fidelity import CURE, fidelity_table, table_warnings
from situspace.workflow.job import Job, log


def fidelity(job: Job) -> None:
    sentences, known = job.read("sentences"), job.distribution
    found = fidelity_table(job.world, sentences, job.spaces, known.situations, known.weights)
    for warning in table_warnings(found, job.spaces, sentences):
        log.warning("%s", warning)
    if job.world.statements:
        for warning in statement_warnings(stated := statement_table(job.world, known, job.spaces)):
            log.warning("%s", warning)
        job.write("probabilities", stated)
    job.write("fidelity", found)


def left_out(job: Job) -> None:
    tables, parts, scored = (job.read("sentences"), job.read("competitors")), [], 0
    for space, split in job.settings.tested_pairs:
        evaluation = Evaluation(*tables, job.spaces[space], split)
        if not evaluation.held_out.any():
            reasons = "; ".join(evaluation.left_out()["reason"].unique())
            raise SituspaceError(
                f"split {split}: no held-out sentence can be scored in space {space} ({reasons})"
            )
        parts.append(evaluation.left_out().assign(space=space, split=split))
        scored += evaluation.held_out.sum()
    table = pd.concat(parts)[["space", "split", "group", "sentence", "reason"]]
    avoidable = table["reason"].isin([NO_COMPETITOR, LOST, SATURATED]).sum()
    if avoidable > scored and job.study.headline == "advantage":
        share = 100 * avoidable / (avoidable + scored)
        log.warning("%.0f%% of the test sentences get no score in this space. %s", share, CURE)
    job.write("left_out", table)


def leakage(job: Job) -> None:
    job.write("leakage", audit_leakage(job.read("corpus"), job.world, job.settings.tested_splits))


def novelty(job: Job) -> None:
    tables = job.read("leakage"), job.read("corpus")
    job.write("novelty", audit_novelty(*tables, job.spaces, job.settings.tested_pairs))

"""This job scores the baselines, in each space and split, or takes their scores from an archive."""

from situspace.analysis.baselines import baseline_identities, score_baselines
from situspace.workflow.job import Job


def floors(job: Job) -> None:
    tables, archive = (job.read("sentences"), job.read("competitors")), job.study.archive
    pairs, seed = job.settings.tested_pairs, job.settings.seed
    identities = baseline_identities(*tables, job.vectors, pairs, seed)
    known = archive.baselines() if archive and not job.settings.retrain else {}
    stored = {pair: known[own] for pair, own in identities.items() if own in known}
    table = score_baselines(*tables, job.spaces, pairs, seed, stored)
    keys = zip(table["space"], table["split"], strict=True)
    job.write("floors", table.assign(identity=[identities[pair] for pair in keys]))

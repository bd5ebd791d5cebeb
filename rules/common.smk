# `job("train {model}")` names a step, and calls run() in src/situspace/workflow/jobs/train.py.
# Each output is stamped with its identity, and a job runs again when the stamp is not the one that
# the settings call for. So source and config files are never inputs, and inputs are `ancient`:
# their times do not count. The input `started` is what makes an outdated step run.

import re

from situspace.analysis.mixed_models import COLUMNS, PHASES
from situspace.workflow import resources as sizes

job, started, table = launch.job, launch.started, plan.paths.table
RUN, REPORT = plan.paths.run, plan.paths.report
LOGS = RUN / "logs"
PAGE = REPORT / "index.html"


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


def space_of(wildcards):
    return plan.paths.space(plan.trials[wildcards.model].space_index)


def shelf_of(wildcards):
    return str(plan.paths.store / plan.trials[wildcards.model].identity)


def reported(kind, suffix):
    """An item's files, with one of them marked for `snakemake --report`."""
    details = {
        "caption": "caption.rst",
        "category": f"{kind.title()}s",
        "labels": lambda wildcards: {"item": wildcards.item, "title": launch.report.items[wildcards.item].title},
    }
    files = launch.report.files(kind, "{item}")
    return [report(str(path), **details) if path.suffix == suffix else path for path in files]


def statistics_files(response):
    return [plan.paths.statistics(name, response) for name in COLUMNS if plan.settings.tested_splits]


if sizes.gpu_request(plan):
    launch.limit_gpu_jobs()

# From a world's rules to the paper's tables. `snakemake targets` lists what can be asked for.
#
# The settings and the world's files are read once, into a plan. Each rule writes into `stage[...]`,
# a folder that is named after all that decides its results, so a result that exists is current.
# Those folders change with the settings. rules/copies.smk gives the results names that do not, such
# as RUN / "scores.parquet". A rule of your own reads those, as docs/architecture.md shows.

import re
import sys
from pathlib import Path

# A checkout runs without being installed.
if (source := Path(str(workflow.current_basedir)) / "src").is_dir():
    sys.path.insert(0, str(source))

from situspace.io.startup import start_quickly

start_quickly()

from situspace.workflow.launch import Launch
from situspace.workflow.resources import growing, of_batch, sampling_memory

# This reads the settings, and stops at once if they have faults.
launch = Launch(workflow, config)
plan, study, settings = launch.plan, launch.plan.study, launch.plan.study.settings
stage, job = plan.folders, launch.job  # job("world.samples") calls that function of workflow/jobs/
RUN, REPORT = study.paths.run, study.paths.report
STAGES, LOGS = study.paths.stages, study.paths.logs


include: "rules/world.smk"
include: "rules/language.smk"
include: "rules/space.smk"
include: "rules/audit.smk"
include: "rules/models.smk"
include: "rules/statistics.smk"
include: "rules/items.smk"
include: "rules/report.smk"
include: "rules/copies.smk"
include: "rules/targets.smk"


rule all:
    default_target: not launch.is_module
    input:
        STAGES / "all.done",


launch.open()  # Now that the rules have named their results, the plan is handed to the jobs.


onstart:
    launch.start()


onsuccess:
    launch.end(succeeded=True)


onerror:
    launch.end(succeeded=False)

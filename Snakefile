"""From a world's rules to the paper's tables. `snakemake targets` lists what can be asked for."""

import sys
from pathlib import Path

# A checkout runs without being installed.
if (source := Path(str(workflow.current_basedir)) / "src").is_dir():
    sys.path.insert(0, str(source))

from situspace.io.startup import start_quickly

start_quickly()

from situspace.workflow.launch import Launch

# This reads the settings, stops at once if they have faults, and finds what is out of date.
launch = Launch(workflow, config)
plan = launch.plan


onstart:
    launch.start()


onsuccess:
    launch.finish()


onerror:
    launch.fail()


include: "rules/common.smk"
include: "rules/world.smk"
include: "rules/space.smk"
include: "rules/language.smk"
include: "rules/models.smk"
include: "rules/audit.smk"
include: "rules/report.smk"


if plan.settings.tested_splits:

    include: "rules/statistics.smk"


if plan.settings.tested_splits and plan.study.headline == "advantage":

    include: "rules/shortfall.smk"


if plan.study.items:

    include: "rules/items.smk"


if plan.settings.human:

    include: "rules/people.smk"


rule all:
    input:
        target("all"),
    default_target: True

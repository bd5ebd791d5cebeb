"""From a world's rules to the paper's tables. `snakemake targets` lists what can be asked for."""

import sys
from pathlib import Path

# A checkout runs without being installed.
if (source := Path(workflow.basedir) / "src").is_dir():
    sys.path.insert(0, str(source))

from situspace.startup import collect_rarely, without_scipy_stats

collect_rarely()
with without_scipy_stats():
    from situspace.workflow.launch import plan_study, start_run

# Reads workflow_config.yaml, --configfile and --config, and stops at once if they have faults.
plan = plan_study(workflow)


onstart:
    start_run(plan, workflow.resource_settings.cores if workflow.local_exec else None)


include: "rules/common.smk"
include: "rules/world.smk"
include: "rules/space.smk"
include: "rules/language.smk"
include: "rules/models.smk"
include: "rules/audit.smk"
include: "rules/statistics.smk"
include: "rules/report.smk"


rule all:
    input:
        rules.page.output,
        rules.statistics.output,
        rules.shortfall_statistics.output,
        contents.everything,
    default_target: True


onsuccess:
    if Path(rules.page.output[0]).exists():
        print(f"The report is {rules.page.output[0]}", file=sys.stderr)

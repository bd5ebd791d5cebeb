# Every job is `{JOB} LOG MODULE ARGUMENTS`, which calls run() in src/situspace/jobs/MODULE.py.
# Source and config files are never inputs. A rule's `recipe` is a digest of the code and settings
# that decide its result, so a comment reruns nothing, and a change in an imported module does.

import re

from situspace.workflow import sizes

JOB = plan.command
RUN, REPORT = plan.paths.run, plan.paths.report
LOGS = RUN / "logs"
table = plan.paths.table


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


wildcard_constraints:
    model=r"[^/]+_(?:truth|entities)_split\d+_seed\d+",
    space=r"space(?:_\d+)?",


if sizes.gpu_request(plan) and workflow.local_exec and "gpu_jobs" not in workflow.global_resources:
    workflow.register_resource("gpu_jobs", plan.settings.training.jobs_per_gpu)

# Each rule runs a step, such as "space {space}". The steps are listed, with the files that they read
# and write, in src/situspace/workflow/pipeline.py, and their code is in workflow/jobs/.
#
#   inputs(step)    the step's inputs. It reruns when its outputs' stamps are not those that the
#                   settings call for, and never because of a file's time.
#   outputs(step)   its outputs
#   job(step)       the shell command that runs it
#   target(name)    the files that a target stands for

import functools
import re

from situspace.workflow import resources as needs
from situspace.workflow.batches import STAGES
from situspace.workflow.resources import growing

inputs, outputs, job, target = launch.inputs, launch.outputs, launch.job, launch.target
paths = plan.paths
LOGS = paths.logs


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


def wildcard_values(rule_name):
    """Return a pattern for the values that the plan gives to a rule's last wildcard."""
    steps = (name.split() for name in plan.steps)
    return one_of({words[-1] for words in steps if words[0] == rule_name})


def reported(kind, suffix):
    """Return an item's files, with one of them marked for `snakemake --report`."""
    details = {
        "caption": "caption.rst",
        "category": f"{kind.title()}s",
        "labels": lambda wildcards: {"item": wildcards.item, "title": plan.items[wildcards.item].title},
    }
    files = paths.item_files(kind, "{item}")
    return [report(str(path), **details) if path.suffix == suffix else path for path in files]

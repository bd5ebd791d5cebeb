"""This works around two faults of Snakemake's SLURM plugin, and refuses its job arrays.

Nothing else changes the internals of either package. pyproject.toml holds the plugin below its next
minor version.
"""

import logging
import shlex
import sys
from typing import Any

from situspace.errors import SituspaceError


def prepare(workflow: Any) -> None:
    if getattr(workflow.executor_settings, "array_jobs", None):
        raise SituspaceError(
            "--slurm-array-jobs: a job array can hang, and gives all its tasks the time and memory "
            "of its first. Leave the option out: each job already takes a batch of models."
        )
    if getattr(workflow.executor_settings, "status_command", None) == "squeue":
        executor = workflow.scheduler._executor
        follow_the_queue(sys.modules[type(executor).__module__], executor)
        report_refused_groups(executor)


class _Queue(dict[str, str]):
    """This maps each job to its state, which is UNKNOWN for a job that the queue does not list."""

    def __contains__(self, job: object) -> bool:
        return True

    def __missing__(self, job: str) -> str:
        return "UNKNOWN"


def follow_the_queue(plugin: Any, executor: Any) -> None:
    """Make the SLURM plugin ask `squeue` for every job, on each of its clusters.

    By itself, the plugin waits for ever for a job that `squeue` has forgotten, and drops all its
    jobs when a query fails. It takes an UNKNOWN job as ended. Snakemake then looks for the job's
    outputs, and tries again if they are missing.
    """
    query = plugin.query_job_status
    # Always squeue: where it forgets early, the plugin would turn to sacct, which may not work.
    squeue = plugin.query_job_status_squeue(executor.run_uuid) + " --all"

    async def states(_: str, logger: logging.Logger) -> tuple[dict[str, str], float]:
        # --clusters needs slurmdbd, so only the clusters that jobs have named get it.
        clusters = sorted(map(str, executor._submitted_job_clusters.copy()))
        commands = [squeue, *(f"{squeue} --clusters {shlex.quote(name)}" for name in clusters)]
        queue, total_seconds = _Queue(), 0.0
        for command in commands:
            found, seconds = await query(command, logger)
            if found is None:
                return {}, 0
            queue.update(found)
            total_seconds += seconds
        return queue, total_seconds

    plugin.query_job_status = states


def report_refused_groups(executor: Any) -> None:
    """Add the reason why `sbatch` refused a group to the log record, as `refusal`.

    Snakemake logs the executor's message for a single job, but drops it for a group.
    """
    print_job_error = executor.print_job_error

    def with_refusal(submission: Any, msg: str | None = None, **details: Any) -> None:
        if submission.job.is_group() and submission.external_jobid is None:
            details["refusal"] = msg
        print_job_error(submission, msg, **details)

    executor.print_job_error = with_refusal

"""Keeps the SLURM plugin from losing a job, or waiting for one that has left the queue.

The plugin waits for ever for a job that `squeue` has forgotten, and drops all its jobs when a query
fails. Here a forgotten job is UNKNOWN, which it takes as ended. Snakemake then looks for the job's
outputs, which are written atomically, and tries again if they are missing.
"""

import logging
import shlex
from typing import Any


class _Queue(dict[str, str]):
    """Maps each job to its state, which is UNKNOWN for a job that the queue does not list."""

    def __contains__(self, job: object) -> bool:
        return True

    def __missing__(self, job: str) -> str:
        return "UNKNOWN"


def follow_the_queue(plugin: Any, executor: Any) -> None:
    """Makes the plugin ask `squeue` for every job and array task, on each cluster that it uses."""
    query = plugin.query_job_status
    # Always squeue: where it forgets early, the plugin would turn to sacct, which may not work.
    # Without --array, the waiting tasks of an array share one line, and would count as forgotten.
    squeue = plugin.query_job_status_squeue(executor.run_uuid) + " --all --array"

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
    """Adds the reason why `sbatch` refused a group to the log record, as `refusal`.

    Snakemake logs the executor's message for a single job, but drops it for a group.
    """
    print_job_error = executor.print_job_error

    def with_refusal(submission: Any, msg: str | None = None, **details: Any) -> None:
        if submission.job.is_group() and submission.external_jobid is None:
            details["refusal"] = msg
        print_job_error(submission, msg, **details)

    executor.print_job_error = with_refusal

"""Keeps the SLURM plugin from losing a job, or waiting for one that has left the queue.

The plugin waits for ever for a job that `squeue` has forgotten, and drops all its jobs when a query
fails. Here a forgotten job is UNKNOWN, which it takes as ended. Snakemake then looks for the job's
outputs, which are written atomically, and tries again if they are missing.
"""

import logging
from typing import Any


class _Queue(dict[str, str]):
    """Has a state for every job."""

    def __contains__(self, job: object) -> bool:
        return True

    def __missing__(self, job: str) -> str:
        return "UNKNOWN"


def follow_the_queue(plugin: Any, run: str) -> None:
    """`run` is the name that the plugin gives to all of this workflow's jobs."""
    query = plugin.query_job_status
    # Always squeue: where it forgets early, the plugin would turn to sacct, which may not work.
    command = plugin.query_job_status_squeue(run) + " --all"

    async def states(_: str, logger: logging.Logger) -> tuple[dict[str, str], float]:
        found, seconds = await query(command, logger)
        return ({}, 0) if found is None else (_Queue(found), seconds)

    plugin.query_job_status = states

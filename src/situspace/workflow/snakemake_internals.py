"""This file holds every use of what Snakemake and its SLURM plugin do not document.

tests/test_snakemake.py checks that each attribute that is named here exists, and pyproject.toml
holds both packages below the next minor version.
"""

import logging
import shlex
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from snakemake.common import NOTHING_TO_BE_DONE_MSG
from snakemake.scheduling.job_scheduler import _ERROR_MSG_FINAL

# Snakemake gives these two lines no event of their own.
NOTHING_TO_DO, EXITING = NOTHING_TO_BE_DONE_MSG, _ERROR_MSG_FINAL


def _replace(owner: object, attribute: str, value: object) -> None:
    """Set an attribute that must exist: assigning to a renamed one would do nothing, in silence."""
    getattr(owner, attribute)
    setattr(owner, attribute, value)


class Snakemake:
    """This is the running workflow, as far as situspace needs it."""

    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        self.is_module = not self._workflow.modifier.is_main_snakefile()
        self.has_prefix = bool(self._workflow.modifier.path_modifier.prefix)
        self.is_cluster_job = not self._workflow.is_main_process

    @property
    def configuration(self) -> tuple[list[Path], dict[str, Any]]:
        """Return the config files and the settings of the command line or the profile."""
        return self._workflow.overwrite_configfiles, self._workflow.config_settings.config

    @property
    def is_building_graph(self) -> bool:
        return self._workflow.dag is not None

    @property
    def targets(self) -> list[str]:
        return [str(target) for target in self._workflow.dag_settings.targets]

    @property
    def local_cores(self) -> int | None:
        """Return the value of --cores, or None if the jobs run on a cluster."""
        return self._workflow.resource_settings.cores if self._workflow.local_exec else None

    @property
    def slots(self) -> int:
        """Return how many jobs can run at once."""
        return self.local_cores or self._workflow.resource_settings.nodes or 1

    @property
    def is_dry_run(self) -> bool:
        return bool(self._workflow.dryrun)

    @property
    def planned_outputs(self) -> set[Path]:
        jobs = self._workflow.dag.needrun_jobs(exclude_finished=False)
        return {Path(file) for job in jobs for file in job.output}

    def expect_files_of(self, rule: str) -> None:
        """Silence the warning that a rule's outputs have appeared before its job began."""
        warning = f"{rule} were not present when the DAG was created"
        self._workflow.logger_manager.logger.addFilter(lambda r: warning not in r.getMessage())

    def is_forced(self, files: list[Path]) -> bool:
        """Tell whether the user has forced these files, or the rule that makes them."""
        return any(str(path) in self._workflow.dag.forcefiles for path in files) or any(
            rule.is_producer(str(files[0])) for rule in self._workflow.dag.forcerules
        )

    def force(self, path: Path) -> None:
        self._workflow.dag.forcefiles.add(str(path))

    def ignore_its_own_records(self) -> None:
        """Let the stamps decide what reruns. Outputs are written atomically, so none is partial."""
        _replace(self._workflow.dag_settings, "force_incomplete", True)
        _replace(self._workflow.dag_settings, "rerun_triggers", frozenset())

    def ignore_changed_inputs(self, folder: Path) -> None:
        """Do not rerun a job that writes into this folder only because it has other inputs."""
        changed = self._workflow.persistence.input_changed

        def elsewhere(job: Any, *arguments: Any) -> Any:
            inside = any(Path(file).is_relative_to(folder) for file in job.output)
            return [] if inside else changed(job, *arguments)

        _replace(self._workflow.persistence, "input_changed", elsewhere)

    def limit_locally(self, resource: str, amount: int) -> None:
        if self._workflow.local_exec and resource not in self._workflow.global_resources:
            self._workflow.register_resource(resource, amount)

    def terminal_handler(self) -> logging.Handler | None:
        """Return the handler of the terminal, unless the user has asked for Snakemake's lines."""
        if (
            self._workflow.execution_settings is None
            or self._workflow.execution_settings.no_hooks
            or self.is_dry_run
            or self._workflow.touch
            or self._workflow.output_settings.verbose
            or self._workflow.output_settings.printshellcmds
            or self._workflow.output_settings.quiet
        ):
            return None
        handlers = self._workflow.logger_manager.logger.handlers
        return next((h for h in handlers if h.name == "DefaultStreamHandler"), None)

    def prepare_scheduler(self) -> None:
        # Snakemake sets a timer whenever it wakes, so each job would add a chain of timers.
        timer = SingleTimer(self._workflow.scheduler._open_jobs.release)
        _replace(self._workflow.scheduler, "_schedule_reevalutation", timer.set)
        if self._workflow.scheduling_settings.scheduler == "ilp":
            # These jobs are all alike, and that solver does not run on Apple silicon.
            greedy = self._workflow.scheduler.job_selector_greedy
            _replace(self._workflow.scheduler, "_job_selector", greedy)
        if getattr(self._workflow.executor_settings, "status_command", None) == "squeue":
            executor = self._workflow.scheduler._executor
            follow_the_queue(sys.modules[type(executor).__module__], executor)
            report_refused_groups(executor)


class SingleTimer:
    """This timer calls `action` after a delay. Setting it again cancels the earlier delay."""

    def __init__(self, action: Callable[[], None]) -> None:
        self._action = action
        self._timer = threading.Timer(0, action)

    def set(self, seconds: float) -> None:
        self._timer.cancel()
        self._timer = threading.Timer(seconds, self._action)
        self._timer.start()


class _Queue(dict[str, str]):
    """This maps each job to its state, which is UNKNOWN for a job that the queue does not list."""

    def __contains__(self, job: object) -> bool:
        return True

    def __missing__(self, job: str) -> str:
        return "UNKNOWN"


def follow_the_queue(plugin: Any, executor: Any) -> None:
    """Make the SLURM plugin ask `squeue` for every job and array task, on each of its clusters.

    By itself, the plugin waits for ever for a job that `squeue` has forgotten, and drops all its
    jobs when a query fails. It takes an UNKNOWN job as ended. Snakemake then looks for the job's
    outputs, and tries again if they are missing.
    """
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

    _replace(plugin, "query_job_status", states)


def report_refused_groups(executor: Any) -> None:
    """Add the reason why `sbatch` refused a group to the log record, as `refusal`.

    Snakemake logs the executor's message for a single job, but drops it for a group.
    """
    print_job_error = executor.print_job_error

    def with_refusal(submission: Any, msg: str | None = None, **details: Any) -> None:
        if submission.job.is_group() and submission.external_jobid is None:
            details["refusal"] = msg
        print_job_error(submission, msg, **details)

    _replace(executor, "print_job_error", with_refusal)

"""Joins a study to a running Snakemake. This leans on its insides, so that rules need not."""

import os
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

from snakemake.io import ancient

from situspace.errors import SituspaceError
from situspace.io.digests import digest
from situspace.io.files import read_json
from situspace.io.locations import PACKAGE
from situspace.study.archives import open_destination
from situspace.study.config import load_study
from situspace.study.definition import StudyDefinition
from situspace.study.provenance import other_code_notes
from situspace.workflow import lifeline, server
from situspace.workflow.arguments import command_line_config
from situspace.workflow.display import Display
from situspace.workflow.job_specs import is_in_force, run_record, write_orders
from situspace.workflow.plan import Plan
from situspace.workflow.report_plan import ReportPlan
from situspace.workflow.reuse import Stock
from situspace.workflow.runner import QUIET
from situspace.workflow.slurm import follow_the_queue, report_refused_groups
from situspace.workflow.steps import Freshness, Step

Wildcards = Any
_ENVIRONMENT = {
    # Jobs run this copy of the package, installed or not.
    "PYTHONPATH": os.pathsep.join(
        filter(None, [str(PACKAGE.parent), os.environ.get("PYTHONPATH")])
    ),
    "PYTHONUTF8": "1",
    "MPLBACKEND": "agg",  # a notebook names a backend of its own
}
_THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


def stop(message: str) -> NoReturn:
    """Ends Snakemake with the message alone: any exception would be shown with a traceback."""
    print(f"Error: {message}", file=sys.stderr, flush=True)
    os._exit(1)


@contextmanager
def _stopping() -> Iterator[None]:
    try:
        yield
    except (SituspaceError, OSError) as error:
        stop(str(error))


class Launch:
    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        self._workflow, self._begun = workflow, False
        self._is_module = not workflow.modifier.is_main_snakefile()
        # A variable and not an argument, so that a job's command stays the same from run to run.
        self._variable = "SITUSPACE_ORDERS"
        if self._is_module:
            self._variable += "_" + digest(str(config.get("study"))).upper()
        self._display: Display | None = None
        self._freshness: Freshness | None = None
        with _stopping():
            # A cluster job reads the Snakefile again, perhaps after the user has edited the config.
            if not workflow.is_main_process and self._variable in os.environ:
                for variable in (server.VARIABLE, lifeline.VARIABLE):  # it runs on its own node
                    os.environ.pop(variable, None)
                orders = read_json(Path(os.environ[self._variable]))
                self._lay_out(Plan(StudyDefinition.from_snapshot(orders["study"])))
                self.shelved: list[str] = orders["shelved"]
            else:
                self._decide(self._read_study(config))

    def _read_study(self, config: Mapping[str, Any]) -> StudyDefinition:
        if not self._is_module:
            settings = self._workflow.config_settings
            return load_study(
                *command_line_config(self._workflow.overwrite_configfiles, settings.config)
            )
        if self._workflow.modifier.path_modifier.prefix:
            raise SituspaceError("a `prefix` cannot move this module's files; `study` names them")
        return load_study([], config)

    def _lay_out(self, plan: Plan) -> None:
        self.plan, self.report = plan, ReportPlan(plan)

    def _decide(self, study: StudyDefinition) -> None:
        self._lay_out(plan := Plan(study))
        plan.check()
        self._steps = plan.steps | self.report.steps
        self._freshness = Freshness(self._steps.values())
        stock, self._record = Stock(plan, self._freshness), run_record(plan, self._steps)
        self.shelved, self._in_force = stock.shelved, is_in_force(plan, self._record)
        for note in other_code_notes(stock.code.values(), plan.training_code):
            print(f"Note: {note}", file=sys.stderr)

    def _begin(self, freshness: Freshness) -> None:
        """What must wait until Snakemake builds its graph: only then are its options known."""
        if self._begun:
            return
        self._begun, dag = True, self._workflow.dag
        forced = [
            name
            for name, step in self._steps.items()
            if any(str(path) in dag.forcefiles for path in step.outputs)
            or any(rule.is_producer(str(step.outputs[0])) for rule in dag.forcerules)
        ]
        for name in forced:
            freshness.reject(self._steps[name])
        decisions = {"shelved": self.shelved, "forced": forced}
        orders = write_orders(self.plan, self._steps, self._record, **decisions)
        os.environ[self._variable] = str(orders)
        if not self._is_module:
            # As --rerun-incomplete: outputs are written atomically, and training resumes.
            self._workflow.dag_settings.force_incomplete = True
            # The stamps decide, and not what .snakemake/ remembers.
            self._workflow.dag_settings.rerun_triggers = frozenset()
            self._take_over_the_terminal()

    def _take_over_the_terminal(self) -> None:
        workflow, output = self._workflow, self._workflow.output_settings
        if workflow.execution_settings is None or workflow.dryrun or workflow.touch:
            return
        if (
            output.verbose
            or output.printshellcmds
            or output.quiet
            or workflow.execution_settings.no_hooks
        ):
            return
        targets = [str(target) for target in workflow.dag_settings.targets]
        for handler in workflow.logger_manager.logger.handlers:
            if handler.name == "DefaultStreamHandler":
                self._display = Display(self.plan, self.report, self._record, targets)
                handler.addFilter(self._display)
                os.environ[QUIET] = "1"

    def needs(self, name: str) -> list[Path]:
        with _stopping():
            return self.report.needs(name)

    def target(self, name: str) -> list[Path]:
        with _stopping():
            return self.report.target(name)

    def job(self, template: str) -> Callable[[Wildcards], str]:
        """The start of the command of the step that `template` and the wildcards name."""
        variables = " ".join(f"{key}={shlex.quote(value)}" for key, value in _ENVIRONMENT.items())
        python = shlex.join([sys.executable, "-m", "situspace.workflow.jobs"])
        start = f'{variables} {python} "${self._variable}"'

        def command(wildcards: Wildcards) -> str:
            if self._freshness is not None and self._workflow.dag is not None:
                self._begin(self._freshness)
            return f"{start} {shlex.join(template.format(**wildcards).split())}"

        return command

    def started(self, template: str) -> Callable[[Wildcards], Any]:
        """The input by which a step runs exactly when it is due: the output of the rule `start`.

        Snakemake asks for it as it adds the job to its graph. For a step that is due, `start` is
        forced, and takes the step along; for any other the input is ancient. Forcing the step
        itself would not do, for Snakemake ignores that below a job that runs.
        """

        def config(wildcards: Wildcards) -> Any:
            path, step = str(self.plan.paths.config), template.format(**wildcards)
            if self._freshness is None or self._workflow.dag is None:
                return ancient(path)
            with _stopping():
                self._begin(self._freshness)
                due = step not in self._steps or self._is_due(self._steps[step], self._freshness)
            if due or not self._in_force:
                self._workflow.dag.forcefiles.add(path)
            return path if due else ancient(path)

        return config

    def archived(self, wildcards: Wildcards) -> list[Path]:
        """Return the scores to archive. Stop before any job if the archive would refuse them."""
        with _stopping():
            open_destination(self.plan.study, self.plan.identities)
        return [self.plan.paths.table("scores")]

    def _is_due(self, step: Step, freshness: Freshness) -> bool:
        """A model that was deleted to save room is made again only if something needs it."""
        if freshness.is_current(step):
            return False
        asked = {Path(target).absolute() for target in self._workflow.dag_settings.targets}
        if any(path.exists() or path.absolute() in asked for path in step.outputs):
            return True
        is_model = step.outputs[0].is_relative_to(self.plan.paths.run / "models")
        gathering = "gather_measures" if step.job == "measure" else "gather_scores"
        covered = freshness.is_current(self._steps[gathering])
        return not (is_model and covered) or self.plan.settings.retrain

    def limit_gpu_jobs(self) -> None:
        """On this machine only: a cluster's scheduler hands out its own GPUs."""
        if self._workflow.local_exec and "gpu_jobs" not in self._workflow.global_resources:
            self._workflow.register_resource("gpu_jobs", self.plan.settings.training.jobs_per_gpu)

    def start(self) -> None:
        self._lifeline = lifeline.hold()
        self._server = server.start_server(_ENVIRONMENT | dict.fromkeys(_THREAD_LIMITS, "1"))
        cores = self._workflow.resource_settings.cores if self._workflow.local_exec else None
        available = (
            len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        )
        if cores and available and cores > available:
            print(f"Note: --cores {cores} on {available} cores is no faster.", file=sys.stderr)
        if self._workflow.scheduling_settings.scheduler == "ilp":
            # These jobs are all alike, and that solver does not run on Apple silicon.
            scheduler = self._workflow.scheduler
            scheduler._job_selector = scheduler.job_selector_greedy
        if getattr(self._workflow.executor_settings, "status_command", None) == "squeue":
            executor = self._workflow.scheduler._executor
            follow_the_queue(sys.modules[type(executor).__module__], executor)
            report_refused_groups(executor)
        if self._display:
            self._display.start(self._workflow.local_exec)

    def finish(self) -> None:
        if self._display:
            self._display.finish()
        else:
            for warning in self.plan.study.notes:
                print(f"Warning: {warning}", file=sys.stderr)

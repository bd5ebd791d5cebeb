"""This joins a study's plan to a running Snakemake, and gives the rules their helpers."""

import os
import re
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from snakemake.io import ancient
from snakemake.utils import available_cpu_count

from situspace.errors import SituspaceError
from situspace.io.digests import digest
from situspace.io.locations import PACKAGE
from situspace.study.config import load_study
from situspace.study.definition import StudyDefinition
from situspace.workflow import lifeline, server
from situspace.workflow.arguments import command_line_config
from situspace.workflow.display import Display
from situspace.workflow.job_specs import JobSpecs, read_job_specs
from situspace.workflow.plan import Plan
from situspace.workflow.reuse import Reuse
from situspace.workflow.runner import QUIET
from situspace.workflow.snakemake_internals import Snakemake

InputFunction = Callable[[Any], list[Any]]
_ENVIRONMENT = {
    # Jobs run this copy of the package, installed or not.
    "PYTHONPATH": os.pathsep.join(filter(None, [str(PACKAGE.parent), os.getenv("PYTHONPATH")])),
    "PYTHONUTF8": "1",
    "MPLBACKEND": "agg",  # a notebook names a backend of its own
}
_THREAD_LIMITS = [f"{name}_NUM_THREADS" for name in ("OMP", "OPENBLAS", "MKL")]
_THREAD_LIMITS += ["VECLIB_MAXIMUM_THREADS"]


@contextmanager
def _stopping_at_faults() -> Iterator[None]:
    """End Snakemake with the message alone, since it shows any exception with a traceback."""
    try:
        yield
    except (SituspaceError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr, flush=True)
        os._exit(1)


class Launch:
    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        self.snakemake, self._begun = Snakemake(workflow), False
        # A variable and not an argument, so that a job's command stays the same from run to run.
        self._variable = "SITUSPACE_JOBS"
        if self.snakemake.is_module:
            self._variable += "_" + digest(str(config.get("study"))).upper()
        self._display: Display | None = None
        self._reuse: Reuse | None = None
        with _stopping_at_faults():
            # A cluster job reads the Snakefile again, perhaps after the user has edited the config.
            if self.snakemake.is_cluster_job and self._variable in os.environ:
                for variable in (server.VARIABLE, lifeline.VARIABLE):  # it runs on its own node
                    os.environ.pop(variable, None)
                specs = read_job_specs(Path(os.environ[self._variable]))
                self.plan, self.stored = Plan(specs.study), specs.stored
                self.plan.steps = {name: specs.step(name) for name in specs.steps}
            else:
                self.plan = Plan(self._read_study(config))
                self.plan.check()
                self._reuse = Reuse(self.plan)
                self.stored = self._reuse.stored
                for note in self._reuse.notes:
                    print(f"Note: {note}", file=sys.stderr)

    def _read_study(self, config: Mapping[str, Any]) -> StudyDefinition:
        if not self.snakemake.is_module:
            return load_study(*command_line_config(*self.snakemake.configuration))
        if self.snakemake.has_prefix:
            raise SituspaceError("a `prefix` cannot move this module's files; `study` names them")
        return load_study([], config)

    def _begin(self, reuse: Reuse) -> None:
        """Do what must wait until Snakemake builds its graph: only then are its options known."""
        self._begun, plan = True, self.plan
        forced = [n for n, step in plan.results.items() if self.snakemake.is_forced(step.writes)]
        for name in forced:
            reuse.reject(plan.steps[name])
        specs = JobSpecs(plan.study, plan.record, plan.steps, self.stored, forced)
        os.environ[self._variable] = str(specs.write())
        if not self.snakemake.is_module:
            self.snakemake.ignore_its_own_records()
            if terminal := self.snakemake.terminal_handler():
                self._display = Display(plan, self.snakemake.targets)
                terminal.addFilter(self._display)
                os.environ[QUIET] = "1"

    def inputs(self, step: str, only_start: bool = False) -> InputFunction:
        """Return an input function that makes Snakemake run this step exactly when it is due.

        The step's own inputs are `ancient`, so that their times do not count. It also waits for the
        rule `start`. If the step is due, `start` is forced, and takes the step along. Forcing the
        step itself would not do, because Snakemake ignores that below a job that runs.
        """

        def files(wildcards: Any) -> list[Any]:
            name, config = step.format(**wildcards), self.plan.paths.config
            with _stopping_at_faults():
                wanted, due = self.plan.require(name), False
                if self._reuse and self.snakemake.is_building_graph:
                    if not self._begun:
                        self._begin(self._reuse)
                    targets = {Path(target).absolute() for target in self.snakemake.targets}
                    due = name != "start" and self._reuse.is_due(name, targets)
                    if due or not self._reuse.is_in_force:
                        self.snakemake.force(config)
            needed = [] if only_start else [*wanted.reads, *wanted.after]
            started = [] if name == "start" else [config if due else ancient(config)]
            return [*map(ancient, needed), *started]

        return files

    def outputs(self, step: str) -> list[Path]:
        return self.plan.steps[step].writes

    def job(self, step: str) -> str:
        """Return the shell command that runs this step."""
        variables = " ".join(f"{key}={shlex.quote(value)}" for key, value in _ENVIRONMENT.items())
        python = shlex.join([sys.executable, "-m", "situspace.workflow.jobs"])
        start = re.sub(r"[{}]", r"\g<0>\g<0>", f'{variables} {python} "${self._variable}"')
        # The words of a step's name are joined again, so each is quoted by itself.
        name = "' '".join(re.sub(r"\{(\w+)\}", r"{wildcards.\1:q}", step).split())
        return f"{start} {{log:q}} {name}"

    def target(self, name: str) -> InputFunction:
        def files(wildcards: Any) -> list[Any]:
            with _stopping_at_faults():
                return self.plan.target(name)

        return files

    def start(self) -> None:
        self._lifeline = lifeline.hold()
        self._server = server.start_server(_ENVIRONMENT | dict.fromkeys(_THREAD_LIMITS, "1"))
        self.snakemake.prepare_scheduler()
        cores, available = self.snakemake.local_cores, available_cpu_count()
        if cores and cores > available:
            print(f"Note: --cores {cores} on {available} cores is no faster.", file=sys.stderr)
        if self._display:
            self._display.start(local=bool(cores))

    def finish(self) -> None:
        if self._display:
            self._display.finish()
        else:
            for warning in self.plan.study.notes:
                print(f"Warning: {warning}", file=sys.stderr)

    def fail(self) -> None:
        if self._display:
            self._display.fail()

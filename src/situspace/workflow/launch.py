"""This joins a study's plan to a running Snakemake, and gives the rules their helpers."""

import atexit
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
from situspace.workflow.batches import STAGES, Batches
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
        self.snakemake = Snakemake(workflow)
        # A variable and not an argument, so that a job's command stays the same from run to run.
        self._variable = "SITUSPACE_JOBS"
        if self.snakemake.is_module:
            self._variable += "_" + digest(str(config.get("study"))).upper()
        self._display: Display | None = None
        self._reuse: Reuse | None = None
        self._batches: Batches | None = None
        with _stopping_at_faults():
            # A cluster job reads the Snakefile again, perhaps after the user has edited the config.
            if self.snakemake.is_cluster_job and self._variable in os.environ:
                for variable in (server.VARIABLE, lifeline.VARIABLE):  # it runs on its own node
                    os.environ.pop(variable, None)
                specs = read_job_specs(Path(os.environ[self._variable]))
                self.plan = Plan(specs.study)
                self.plan.steps = {name: specs.step(name) for name in specs.steps}
            else:
                self.plan = Plan(self._read_study(config))
                self.plan.check()
                self._reuse = Reuse(self.plan)
                for note in self._reuse.notes:
                    print(f"Note: {note}", file=sys.stderr)

    def _read_study(self, config: Mapping[str, Any]) -> StudyDefinition:
        if not self.snakemake.is_module:
            return load_study(*command_line_config(*self.snakemake.configuration))
        if self.snakemake.has_prefix:
            raise SituspaceError("a `prefix` cannot move this module's files; `study` names them")
        return load_study([], config)

    def _begin(self, reuse: Reuse) -> Batches:
        """Do what must wait until Snakemake builds its graph: only then are its options known."""
        plan, snakemake = self.plan, self.snakemake
        stages = [s for s in STAGES if snakemake.is_forced([plan.paths.marker(s, "any")])]
        forced = [
            name
            for name, step in plan.results.items()
            if name.split()[0] in stages or snakemake.is_forced(step.writes)
        ]
        reuse.force(forced)
        targets = {Path(target).absolute() for target in snakemake.targets}
        batches = Batches(plan, reuse, targets, snakemake.slots, not snakemake.local_cores)
        if snakemake.is_dry_run:
            atexit.register(self._count_models)
        else:
            specs = JobSpecs(plan.study, plan.record, plan.steps, forced)
            os.environ[self._variable] = str(specs.write())
        snakemake.expect_files_of("model_file")
        if snakemake.is_module:  # the other workflow's rules still need Snakemake's records
            snakemake.ignore_changed_inputs(plan.paths.run)
        else:
            snakemake.ignore_its_own_records()
            if terminal := snakemake.terminal_handler():
                self._display = Display(plan, snakemake.targets)
                terminal.addFilter(self._display)
                os.environ[QUIET] = "1"
        return batches

    def _count_models(self) -> None:
        """End a dry run with the number of models, which its table of jobs does not give."""
        files, steps = self.snakemake.planned_outputs, self.plan.steps
        jobs = [s for n, s in steps.items() if n.startswith("train ") and s.writes[0] in files]
        if count := sum(len(step.arguments.get("models", ())) for step in jobs):
            print(f"Models to train: {count:,}", file=sys.stderr)

    def _needing(self, name: str, files: list[Path]) -> list[Any]:
        """Return inputs that make Snakemake run a step exactly when it is due.

        The step's own `files` are `ancient`, so that their times do not count. It also waits for
        the rule `start`. If the step is due, `start` is forced, and takes the step along. Forcing
        the step itself would not do, because Snakemake ignores that below a job that runs.
        """
        config, due = self.plan.paths.config, False
        if self._reuse and self.snakemake.is_building_graph:
            self._batches = self._batches or self._begin(self._reuse)
            files = self._batches.stand_ins(files)
            due = name != "start" and self._batches.is_due(name)
            if due or not self._reuse.is_in_force:
                self.snakemake.force(config)
        started = [] if name == "start" else [config if due else ancient(config)]
        return [*map(ancient, files), *started]

    def inputs(self, step: str) -> InputFunction:
        def files(wildcards: Any) -> list[Any]:
            with _stopping_at_faults():
                wanted = self.plan.require(name := step.format(**wildcards))
                return self._needing(name, [*wanted.reads, *wanted.after])

        return files

    def model_file(self, wildcards: Any) -> list[Any]:
        with _stopping_at_faults():
            return self._needing(
                "model_file", [self.plan.paths.model(wildcards.model) / wildcards.file]
            )

    def outputs(self, step: str) -> list[Path]:
        return self.plan.steps[step].writes

    def job(self, step: str) -> str:
        """Return the shell command that runs this step."""
        variables = " ".join(f"{key}={shlex.quote(value)}" for key, value in _ENVIRONMENT.items())
        python = shlex.join([sys.executable, "-m", "situspace.workflow.jobs"])
        start = re.sub(r"[{}]", r"\g<0>\g<0>", f'{variables} {python} "${self._variable}"')
        # The words of a step's name are joined again, so each is quoted by itself.
        name = "' '".join(re.sub(r"\{(\w+)\}", r"{wildcards.\1}", step).replace("}", ":q}").split())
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

"""This runs a study's steps in the test's own process, in place of Snakemake.

It takes the same command line, and follows the same plan and the same decisions about what is due.
tests/test_snakemake.py holds its choice of jobs, and its results, to those of Snakemake itself.
"""

import argparse
import io
import logging
import sys
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from situspace import SituspaceError
from situspace.study.config import load_study
from situspace.workflow.arguments import command_line_config
from situspace.workflow.batches import Batches
from situspace.workflow.job_specs import JobSpecs, read_job_specs
from situspace.workflow.plan import Plan
from situspace.workflow.reuse import Reuse
from situspace.workflow.runner import run_step

PARSER = argparse.ArgumentParser()
PARSER.add_argument("targets", nargs="*")
for flag in ("--configfile", "--config", "--forcerun"):
    PARSER.add_argument(flag, nargs="+", action="extend", default=[])
for flag in ("--cores", "--profile"):
    PARSER.add_argument(flag)
for flag in ("--forceall", "--keep-going"):
    PARSER.add_argument(flag, action="store_true")


class Workflow:
    def __init__(self, words):
        options = PARSER.parse_args(words)
        keys = dict.fromkeys(pair.split("=")[0].split(".")[0] for pair in options.config)
        files = [Path(name) for name in options.configfile]
        self.plan = plan = Plan(load_study(*command_line_config(files, keys, words)))
        plan.check()
        self.reuse, self.targets = Reuse(plan), options.targets or ["all"]
        self.forced = [
            name for name in plan.results if options.forceall or name.split()[0] in options.forcerun
        ]
        self.reuse.force(self.forced)
        asked = {Path(target).absolute() for target in self.targets}
        self.batches = Batches(plan, self.reuse, asked, slots=1, queued=False)
        self._makers = {path: name for name, step in plan.steps.items() for path in step.writes}
        self.jobs = self._jobs()
        self.steps = [step for job in self.jobs for step in self._steps_of(job)]

    def _steps_of(self, job):
        models = self.plan.steps[job].arguments.get("models", {job: [job]})
        return [step for steps in models.values() for step in steps]

    def _inputs(self, name):
        step = self.plan.require(name)
        return self.batches.stand_ins([*step.reads, *step.after])

    def _jobs(self):
        """Return the jobs that Snakemake would run, each after those that it needs."""
        reached = {}

        def visit(name):
            if name not in reached:
                for path in self._inputs(name):
                    visit(self._makers[path])
                reached[name] = None

        files, rules = [], [target for target in self.targets if target in self.plan.steps]
        for target in (target for target in self.targets if target not in rules):
            files += [Path(target)] if "/" in target else self.plan.target(target)
        files += [path for rule in rules for path in self.plan.steps[rule].writes]
        files = self.batches.stand_ins(files)
        for name in [*map(self._makers.get, files), *rules]:
            visit(name)
        jobs = set(filter(self.batches.is_due, reached))
        # A missing file is made if a job needs it, and then all that read it run too.
        while True:
            needed = {*files, *(path for name in jobs for path in self._inputs(name))}
            more = {self._makers[path] for path in needed if not path.exists()} | {
                name
                for name in reached
                if any(self._makers[p] in jobs and not p.exists() for p in self._inputs(name))
            }
            if more <= jobs:
                break
            jobs |= more
        ordered = [name for name in reached if name in jobs]
        return ["start", *ordered] if jobs or not self.reuse.is_in_force else []

    def counts(self):
        """Return how many steps of each kind there are. A stored model is only restored."""
        restored = {f"train {model}" for model in self.reuse.stored}
        return Counter("restore" if name in restored else name.split()[0] for name in self.steps)

    def specs(self):
        specs = JobSpecs(self.plan.study, self.plan.record, self.plan.steps, self.forced)
        return read_job_specs(specs.write().absolute())

    def run(self):
        specs = self.specs()
        for name in self.steps:
            for path in self.plan.steps[name].writes:
                path.unlink(missing_ok=True)
            run_step(specs, name)


@contextmanager
def _logged():
    log, handler = logging.getLogger("situspace"), logging.StreamHandler(io.StringIO())
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        yield handler.stream
    finally:
        log.removeHandler(handler)
        log.setLevel(logging.NOTSET)


def run(words):
    """Return whether the run failed, and all that it and its jobs said."""
    with _logged() as output:
        try:
            workflow = Workflow(words)
            print(*workflow.reuse.notes, file=output)
            workflow.run()
        except SituspaceError as error:
            return True, f"{output.getvalue()}Error: {error}"
        return False, output.getvalue()


if __name__ == "__main__":  # for a test that adds code to the package, or hides a library
    failed, said = run(sys.argv[1:])
    print(said)
    sys.exit(failed)

"""Whatever edits, mishaps and failures came before, a run gives what a fresh one gives."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
import pytest
import yaml
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from helpers import CASES, ROOT, Folder
from situspace import SituspaceError, open_run, open_study
from situspace.workflow import job
from warm_launch import snakemake_here

# Each edit swaps a text for another, so that doing it twice goes back.
EDITS = {
    "epochs": ("tiny.yaml", "epochs: 3, batch", "epochs: 5, batch"),
    "units": ("tiny.yaml", "units: 20", "units: 24"),
    "split": ("tiny.yaml", "splits: [1]", "splits: [2]"),
    "entities": ("tiny.yaml", "entities: [false]", "entities: [true]"),
    "soft constraint": ("own/world.yaml", "cooking): 2", "cooking): 5"),
    "competitors": ("own/tests.yaml", "[action, place]", "[action]"),
    "word": ("own/grammar.fcfg", "'someone'", "'somebody'"),
}
LOSSES = [".snakemake", "data/runs/tiny/models", "data/runs/tiny/space.parquet"]
LOSSES += ["data/runs/tiny/corpus.parquet", "data/runs/tiny/state", "data/runs/tiny/config.yaml"]
LOSSES += ["data/runs/tiny/stages", "data/runs/tiny/stages/train", "data/runs/tiny/stages/space"]
edits = st.lists(st.sampled_from(list(EDITS)), min_size=1, max_size=2)


class Workflow(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.scratch = tempfile.TemporaryDirectory()
        self.folder = Folder(Path(self.scratch.name) / "0")
        shutil.copytree(CASES / "workflow", self.folder.path)
        shutil.copytree(ROOT / "data/worlds/template", self.folder / "own")
        self.folder.edit("tiny.yaml", "template", "own")
        self.folder.edit("tiny.yaml", "seeds: 2", "seeds: 1")
        self.done = set()  # the identities of the models that have been trained

    def teardown(self):
        self.scratch.cleanup()

    def make(self, folder, *arguments, **options):
        folder.make(*arguments, **options)

    def edit(self, names):
        for file, old, new in map(EDITS.get, names):
            back = old not in (self.folder / file).read_text()
            self.folder.edit(file, *((new, old) if back else (old, new)))

    def fresh(self, config):
        with contextlib.chdir(self.folder.path):
            study = open_study(config)
            return study.trials[0].identity, study.train(study.trials[0]).scores()

    @initialize()
    def run(self):
        identity, expected = self.fresh("tiny.yaml")
        before = {path.parent.name: made for path, made in self.folder.trained().items()}
        self.make(self.folder, "scores")
        pd.testing.assert_frame_equal(
            open_run(self.folder.run).scores(), expected, check_exact=True
        )
        after = {path.parent.name: made for path, made in self.folder.trained().items()}
        self.done.add(identity)
        assert before.items() <= after.items() and self.done <= after.keys()

    @rule(names=edits, lost=st.sets(st.sampled_from(LOSSES), max_size=2), moved=st.booleans())
    def edit_lose_files_and_run(self, names, lost, moved):
        self.edit(names)
        for path in (self.folder / name for name in lost):
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        if moved:
            self.folder = self.folder.copy_to(Path(f"{self.folder.path}0"))
            for number, path in enumerate(sorted(self.folder.run.rglob("*"))):
                os.utime(path, (when := 1e9 + number * 7919 % 1000, when))  # as some copies do
        self.run()

    @rule(names=edits)
    def fail_and_run(self, names):
        self.edit(names)
        config = yaml.safe_load((self.folder / "tiny.yaml").read_text())
        broken = {"module": "bag.py:Bag", "family": "custom", "options": {"fault": "raise"}}
        changed = {"study": "tiny", "networks": {"gru": broken}}
        self.folder.write("broken.yaml", yaml.safe_dump(config | changed))
        self.make(Folder(self.folder.path, "broken.yaml"), "scores", "--keep-going", fails=True)
        with pytest.raises(SituspaceError):
            open_run(self.folder.run).scores()
        self.run()

    @rule(
        names=edits, jobs=st.integers(1, 6), then=st.lists(st.sampled_from(list(EDITS)), max_size=1)
    )
    def kill_and_run(self, names, jobs, then):
        self.edit(names)
        self.interrupt(jobs)
        self.edit(then)
        self.run()

    def interrupt(self, jobs):
        """Let so many jobs run, and fail the next one once it has lost its outputs."""
        run_job, left = job.run_job, iter(range(jobs))
        with pytest.MonkeyPatch.context() as patch, contextlib.chdir(self.folder.path):
            patch.setattr(
                job, "run_job", lambda w: sys.exit(1) if next(left, None) is None else run_job(w)
            )
            snakemake_here(self.folder.command("scores")[3:])


class RealWorkflow(Workflow):
    """This runs Snakemake itself, and kills it."""

    def make(self, folder, *arguments, **options):
        folder.launch(*arguments, "--rerun-incomplete", **options)

    def interrupt(self, jobs):
        logs = self.folder.run / "logs"
        shutil.rmtree(logs)
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        command = self.folder.command("scores")
        with subprocess.Popen(
            command, cwd=self.folder.path, start_new_session=True, **quiet
        ) as process:
            while process.poll() is None and len(list(logs.rglob("*.log"))) < jobs:
                time.sleep(0.01)
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        shutil.rmtree(self.folder / ".snakemake/locks", ignore_errors=True)  # as --unlock does


@pytest.mark.parametrize(
    ("machine", "examples"), [(Workflow, 2), pytest.param(RealWorkflow, 12, marks=pytest.mark.long)]
)
def test_a_run_reached_by_edits_equals_a_fresh_one(machine, examples):
    limits = settings(
        max_examples=examples,
        stateful_step_count=4 if examples == 2 else 6,
        deadline=None,
        derandomize=True,
        database=None,
        phases=[Phase.generate],  # shrinking would take an hour
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(machine, settings=limits)

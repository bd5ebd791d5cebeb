"""These helpers run the workflow in scratch folders."""

import contextlib
import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from itertools import takewhile
from pathlib import Path

import pandas as pd

import in_process
from situspace.world.files import WorldFiles
from situspace.world.model import build_world

ROOT = Path(__file__).resolve().parents[1]
CASES = ROOT / "tests" / "cases"
SHARED = Path(os.environ.get("SITUSPACE_SHARED", ROOT.parent / "shared"))
TINY = """\
extends: paper
study: tiny
world: template
sampling: {chains: 4, steps: 20000, burn_in: 1000}
space: {units: 60}
networks:
  gru: {width: 32}
  rope: {width: 16, heads: 2, label: "R<b>&_$%#"}
architectures: [gru, rope]
splits: 1
seeds: 2
training: {epochs: 40, batch_size: 16}
statistics: {selection: false}
"""


def job_counts(output):
    """Read a dry run's table of jobs, without the rules that are only targets."""
    counts = dict(re.findall(r"^(\w+) +(\d+)$", output, re.MULTILINE))
    targets = r"total|all|scores|model_file|(table|figure)_.*"
    return Counter({rule: int(n) for rule, n in counts.items() if not re.fullmatch(targets, rule)})


def model_bytes(run):
    return {path.relative_to(run): path.read_bytes() for path in run.glob("models/*/*")}


def checksum(lines):
    return hashlib.sha256("\n".join(sorted(lines)).encode()).hexdigest()


def errors(output):
    return (
        "\n".join(line for line in output.splitlines() if "Error" in line)[:1000] or output[-500:]
    )


class Folder:
    def __init__(self, path, config="tiny.yaml"):
        self.path, self.config = path, config
        self.run = path / "data/runs/tiny"

    def __truediv__(self, name):
        return self.path / name

    def write(self, name, text):
        (self / name).parent.mkdir(parents=True, exist_ok=True)
        (self / name).write_text(text, encoding="utf-8")
        return self / name

    def edit(self, name, old, new):
        text = (self / name).read_text(encoding="utf-8")
        assert old in text
        self.write(name, text.replace(old, new, 1))

    def copy_to(self, path):
        shutil.copytree(self.path, path)
        return Folder(path, self.config)

    def command(self, *arguments):
        home = self.path if (self / "Snakefile").exists() else ROOT
        start = [sys.executable, "-m", "snakemake", "--snakefile", str(home / "Snakefile")]
        return [*start, "--configfile", self.config, "--scheduler=greedy", "--cores=1", *arguments]

    def launch(self, *arguments, fails=False, **environment):
        """Run Snakemake itself, which takes seconds to start."""
        return self._call(self.command(*arguments), fails, environment)

    def make_apart(self, *arguments, fails=False, **environment):
        """Do as `make` does, but in a new process."""
        script = [sys.executable, in_process.__file__, *arguments, "--configfile", self.config]
        return self._call(script, fails, environment)

    def _call(self, command, fails, environment):
        result = subprocess.run(
            command,
            cwd=self.path,
            env=os.environ | {"PYTHONPATH": "", "PYTHONDONTWRITEBYTECODE": ""} | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        assert bool(result.returncode) == fails, errors(result.stdout)
        assert "Traceback" not in result.stdout, result.stdout[-2000:]
        return result.stdout

    def make(self, *arguments, fails=False):
        """Run the workflow in this process, and return what it says."""
        with contextlib.chdir(self.path):
            failed, output = in_process.run(self._words(arguments))
        assert failed == fails, errors(output)
        return output

    def planned(self, *arguments):
        """Return how many steps of each kind a run would take."""
        return self._workflow(arguments).counts()

    def jobs(self, *arguments):
        """Return how many jobs of each rule would hold those steps."""
        return Counter(job.split()[0] for job in self._workflow(arguments).jobs)

    def _workflow(self, arguments):
        with contextlib.chdir(self.path):
            return in_process.Workflow(self._words(arguments))

    def _words(self, arguments):
        targets = [*takewhile(lambda word: not word.startswith("-"), arguments)]
        own = ["--configfile", self.config] if self.config else []
        return [*targets, *own, *arguments[len(targets) :]]

    def table(self, name):
        return pd.read_parquet(self.run / f"{name}.parquet")

    def trained(self):
        """Changes whenever a model is trained, even to the same weights."""
        return {
            path: path.stat().st_mtime_ns for path in self.run.glob("store/[!.]*/checkpoint.pt")
        }


def copy_checkout(path):
    for name in ("src", "R", "rules", "slurm", "data/worlds", "data/studies"):
        shutil.copytree(ROOT / name, path / name, dirs_exist_ok=True)
    for name in ("Snakefile", "workflow_config.yaml"):
        shutil.copy(ROOT / name, path)
    folder = Folder(path)
    folder.write("tiny.yaml", TINY)
    return folder


def world_of(text):
    return build_world(WorldFiles({"world.yaml": [("world.yaml", text)]}))


def write_world(folder, name="own", base="template", **edits):
    """A copy of a shipped world. Each edit is `world=(old, new)`, `grammar=…` or `tests=…`."""
    shutil.copytree(ROOT / "data/worlds" / base, folder / name)
    for file, (old, new) in edits.items():
        folder.edit(f"{name}/{file}.{'fcfg' if file == 'grammar' else 'yaml'}", old, new)
    return folder / name


def papers_cell_means():
    means = pd.read_csv(ROOT / "data/worlds/frank2009/reference/cell_means.csv")
    return means.assign(objective=means["entities"].map({False: "truth", True: "entities"}))

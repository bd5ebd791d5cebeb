"""These helpers run the workflow in scratch folders."""

import contextlib
import hashlib
import os
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from itertools import takewhile
from pathlib import Path

import pandas as pd

from situspace.world.files import WorldFiles
from situspace.world.model import build_world
from warm_launch import snakemake_here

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
    """Read a dry run's table of jobs, without the targets and the rules that only copy."""
    counts = dict(re.findall(r"^(\w+) +(\d+)$", output, re.MULTILINE))
    targets = r"total|all|scores|measures|methods|statistics|(copy|table|figure)_.*"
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
        targets = [*takewhile(lambda word: not word.startswith("-"), arguments)]
        start = [
            sys.executable,
            "-m",
            "snakemake",
            *targets,
            "--snakefile",
            str(home / "Snakefile"),
        ]
        own = ["--configfile", self.config] if self.config else []
        return [*start, *own, "--scheduler=greedy", "--cores=1", *arguments[len(targets) :]]

    def launch(self, *arguments, fails=False, **environment):
        """Start Snakemake as a user does, which takes seconds."""
        result = subprocess.run(
            self.command(*arguments),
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
        """Run Snakemake from this process, and return what it and the logs of its jobs say."""
        start = time.time() - 0.02  # a file's clock is coarse
        with contextlib.chdir(self.path):
            failed, output = snakemake_here(self.command(*arguments)[3:])
        assert failed == fails and "Traceback" not in output, output[-3000:]
        logs = self.path.glob("data/runs/*/logs/**/*.log")
        return output + "".join(
            log.read_text("utf-8") for log in logs if log.stat().st_mtime > start
        )

    def planned(self, *arguments):
        """Return a dry run's count of jobs for each rule, but for `train` its count of models."""
        output = self.make(*arguments, "--dry-run")
        counts, models = job_counts(output), re.search(r"Models to train: (\d+)", output)
        counts["train"] = int(models[1]) if models else 0
        return +counts

    def jobs(self, *arguments):
        return job_counts(self.make(*arguments, "--dry-run"))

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

"""A small study through the profile, on a real one-node cluster."""

import json
import os
import shutil
import subprocess
import sys
import time

import pandas as pd
import pytest

from helpers import ROOT, TINY, copy_checkout

MODEL = "gru_truth_split1_seed0"
SMALLER = (
    "--config",
    "architectures=gru",
    "entities=false",
    "training={epochs: 1500, save_seconds: 0.2}",
)
# The plugin's own pace is meant for busy clusters.
ON_CLUSTER = (
    *(ROOT / "tests/slurm_cluster.sh", sys.executable, "-m", "snakemake", "scores", "-p"),
    *("--slurm-init-seconds-before-status-checks", "2", "--seconds-between-status-checks", "2"),
    *("--profile", "slurm", "--configfile", "tiny.yaml"),
)
# Shows no job that has ended, and fails at every third call.
FORGETFUL = """#!/bin/sh
echo >> "$0.calls"; [ $(($(wc -l < "$0.calls") % 3)) != 0 ] || exit 1
exec {} "$@" --states=PENDING,RUNNING
"""
pytestmark = pytest.mark.xdist_group("cluster")


@pytest.mark.slurm
def test_jobs_that_leave_the_queue_unseen_are_neither_lost_nor_waited_for(tmp_path):
    remote = copy_checkout(tmp_path / "on cluster")
    remote.write("bin/squeue", FORGETFUL.format(shutil.which("squeue"))).chmod(0o755)
    command = [*(word for word in ON_CLUSTER if word != "-p"), "--slurm-status-attempts", "1"]
    command += ["--config", "architectures=gru", "entities=false"]
    path = {"PATH": f"{remote / 'bin'}:{os.environ['PATH']}"}
    subprocess.run(command, cwd=remote.path, env=os.environ | path, check=True, timeout=600)
    assert remote.table("scores")["seed"].nunique() == 2


@pytest.mark.slurm
def test_a_cancelled_job_is_resumed_and_the_scores_are_the_local_ones(tmp_path, folder):
    remote = copy_checkout(tmp_path / "on cluster")
    command = [*ON_CLUSTER, *SMALLER]
    progress, log = remote.run / f"state/{MODEL}.json", tmp_path / "snakemake.log"
    with log.open("w") as file, subprocess.Popen(command, cwd=remote.path, stderr=file) as process:
        while not (progress.exists() and json.loads(progress.read_text())["epochs"]):
            assert process.poll() is None, log.read_text()
            time.sleep(0.05)
        queue = subprocess.check_output(["squeue", "--noheader", "--format", "%i %k"], text=True)
        job = next(line.split()[0] for line in queue.splitlines() if MODEL in line)
        subprocess.run(["scancel", job], check=True)
    assert process.returncode == 0, log.read_text()
    assert "CANCELLED" in log.read_text()
    assert "Going on from epoch" in (remote.run / f"logs/train/{MODEL}.log").read_text()

    folder.write("tiny.yaml", TINY)
    folder.snakemake("scores", *SMALLER)
    assert pd.read_parquet(remote.run / "scores.parquet").equals(
        pd.read_parquet(folder.run / "scores.parquet")
    )

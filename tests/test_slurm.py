"""The SLURM plugin with a made-up queue, and small studies on a real one-node cluster."""

import asyncio
import json
import os
import random
import shutil
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest

from helpers import ROOT, copy_checkout, model_bytes
from situspace.workflow.slurm import follow_the_queue

SMALLER = (
    "--config",
    "architectures=gru",
    "entities=false",
    "seeds=4",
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
# Answers as squeue does, for a waiting job here and a job on the cluster `far`.
TWO_CLUSTERS = """#!/bin/sh
case "$*" in
  *"--clusters far") echo "CLUSTER: far"; echo "9|RUNNING";;
  *--clusters*) exit 1;;
  *) echo "5|PENDING";;
esac
"""
pytestmark = pytest.mark.xdist_group("cluster")


def test_waiting_jobs_and_other_clusters_jobs_are_not_taken_for_finished(folder, monkeypatch):
    queries = pytest.importorskip("snakemake_executor_plugin_slurm.job_status_query")
    folder.write("squeue", TWO_CLUSTERS).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder.path))
    plugin = SimpleNamespace(**vars(queries))
    executor = SimpleNamespace(run_uuid="run", _submitted_job_clusters=set())
    follow_the_queue(plugin, executor)

    def states():
        return asyncio.run(plugin.query_job_status("", None))[0]

    assert states()["5"] == "PENDING" and states()["9"] == "UNKNOWN"
    executor._submitted_job_clusters.add("far")
    assert states() == {"5": "PENDING", "9": "RUNNING"}
    executor._submitted_job_clusters.add("unreachable")
    assert "9" not in states()  # the plugin asks again later


def on_cluster(remote, *arguments):
    """Runs one architecture without retries, and returns the status and what the user sees."""
    command = [*(word for word in ON_CLUSTER if word != "-p"), "--retries", "0", *arguments]
    command += ["--config", "architectures=gru", "entities=false"]
    result = subprocess.run(command, cwd=remote.path, capture_output=True, text=True, timeout=600)
    return result.returncode, result.stderr


@pytest.mark.slurm
def test_job_arrays_are_refused_before_any_job(tmp_path):
    remote = copy_checkout(tmp_path / "on cluster")
    status, output = on_cluster(remote, "--slurm-array-jobs", "train")
    assert status == 1 and "Error: --slurm-array-jobs: a job array can hang" in output, output
    assert not remote.run.exists()


@pytest.mark.slurm
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("raise OSError('the disk is full')", "Error in constraints: the disk is full"),
        ("import os; os.kill(os.getpid(), 9)", "the group prepare: it ended without a message"),
    ],
)
def test_a_failing_group_shows_one_cause(tmp_path, fault, cause):
    remote = copy_checkout(tmp_path / "on cluster")
    check = "Solver(job.world).require_consistent()"
    remote.edit("src/situspace/workflow/jobs/world.py", check, fault)
    remote.write("data/runs/tiny/logs/fidelity.log", "Error in fidelity: of an earlier run")
    status, output = on_cluster(remote)
    assert status == 1 and cause in output and output.count("Error in") == 1, output
    assert ("slurm_logs" in output) == ("kill" in fault)


@pytest.mark.slurm
def test_a_group_that_sbatch_refuses_shows_why(tmp_path):
    remote = copy_checkout(tmp_path / "on cluster")
    remote.edit("slurm/config.yaml", "# slurm_partition: my", "slurm_partition: my")
    status, output = on_cluster(remote)
    assert status == 1 and "invalid partition" in output and "killed" not in output, output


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
def test_jobs_cancelled_at_random_moments_resume_and_give_the_local_bits(tmp_path):
    remote, rng = copy_checkout(tmp_path / "on cluster"), random.Random(0)
    log, stored = tmp_path / "snakemake.log", {}

    def epochs():
        return sum(json.loads(p.read_text())["epochs"] for p in remote.run.glob("state/*.json"))

    with (
        log.open("w") as file,
        subprocess.Popen([*ON_CLUSTER, *SMALLER], cwd=remote.path, stderr=file) as process,
    ):
        for _ in range(3):
            goal = epochs() + rng.randrange(600, 1200)
            while epochs() < goal:
                assert process.poll() is None, log.read_text()
                time.sleep(0.05)
            stored |= remote.trained()
            jobs = subprocess.check_output(["squeue", "--noheader", "--format", "%i %k"], text=True)
            job = next(line.split()[0] for line in jobs.splitlines() if "train" in line)
            subprocess.run(["scancel", job], check=True)
            time.sleep(1)
    assert process.returncode == 0, log.read_text()
    assert "CANCELLED" in log.read_text()
    assert stored and stored.items() <= remote.trained().items()
    assert any("Going on" in path.read_text() for path in remote.run.glob("logs/train/gru*"))

    folder = copy_checkout(tmp_path / "local")  # like the other, it records no commit
    folder.launch("scores", *SMALLER)
    assert model_bytes(remote.run) == model_bytes(folder.run)
    assert remote.table("scores").equals(folder.table("scores"))

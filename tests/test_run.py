"""./run, with a made-up conda tool that only a variable names."""

import subprocess
import sys

import pytest

from helpers import ROOT


@pytest.fixture
def run(folder):
    def run(variable, script, *command):
        tool = folder.write("tool", f"#!/bin/sh\n{script}\n")
        tool.chmod(0o755)
        environment = {"PATH": "", "SITUSPACE_ENVS": "envs", variable: str(tool)}
        command = [sys.executable, ROOT / "run", *command]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    return run


@pytest.mark.parametrize("variable", ["CONDA_EXE", "MAMBA_EXE"])
def test_a_failed_build_ends_with_its_cause_and_a_good_one_is_kept(run, variable):
    failed = run(variable, "echo the disk is full; exit 1", "true")
    assert failed.returncode == 1 and failed.stderr.endswith("the disk is full\n")
    assert run(variable, 'mkdir -p "$5/bin"', "sh", "-c", "exit 7").returncode == 7
    assert run(variable, "exit 1", "pyton").stderr == "Error: pyton: no such command\n"

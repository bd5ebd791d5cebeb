"""./run and its builder, with made-up conda tools."""

import runpy
import subprocess
import sys
import time
from unittest.mock import AsyncMock, Mock

import pytest

from helpers import ROOT

RECIPE = ROOT / "envs/environment.yaml"
WORKS = '/bin/mkdir -p "$5/bin"'
TOO_OLD = "echo conda-env: error: unrecognized arguments: --yes; exit 2"


def write_tool(folder, name, script):
    folder.write(name, f"#!/bin/sh\n{script}\n").chmod(0o755)


def start(folder, *command):
    environment = {"PATH": str(folder.path), "SITUSPACE_ENVS": "envs", "PIP_NO_INDEX": "1"}
    command = [sys.executable, ROOT / "run", *command]
    return subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True)


@pytest.fixture
def builder(folder, monkeypatch):
    """The names in envs/build.py. It finds only this folder's tools, and rattler fails."""
    monkeypatch.setattr("os.environ", {"PATH": str(folder.path)})
    names = runpy.run_path(str(ROOT / "envs/build.py"))["main"].__globals__
    names["build_with_rattler"] = Mock(side_effect=OSError("there is no network"))
    return names


def test_a_good_build_is_kept(folder):
    write_tool(folder, "micromamba", WORKS)
    with start(folder, "sh", "-c", "exit 7") as first:
        assert first.wait() == 7
    with start(folder, "pyton") as second:
        assert second.stderr.read() == "Error: pyton: no such command\n"


def test_a_second_run_waits_for_a_builder_that_outlives_the_first(folder):
    wait = "for _ in $(seq 500); do [ -e go ] || sleep 0.01; done"
    write_tool(folder, "micromamba", f"echo >> builds; {wait}; {WORKS}")
    with start(folder, "true") as first:
        while first.poll() is None and not (folder / "builds").exists():
            time.sleep(0.01)
        first.kill()
    with start(folder, "true") as second:
        said = second.stderr.readline()
        folder.write("go", "")
        assert second.wait() == 0 and said.startswith("Waiting for another ./run")
    assert (folder / "builds").read_text() == "\n"


def test_each_architecture_has_its_environment(monkeypatch):
    find_prefix = runpy.run_path(str(ROOT / "run"))["find_prefix"]
    here = find_prefix()
    monkeypatch.setattr("platform.machine", lambda: "another")
    assert find_prefix() != here


@pytest.mark.parametrize("variable", ["CONDA_EXE", "MAMBA_EXE"])
def test_the_next_tool_starts_afresh_though_only_a_variable_names_it(folder, builder, variable):
    write_tool(folder, "micromamba", f'{WORKS} "$5/remains"; {TOO_OLD}')
    write_tool(folder, "tool", WORKS)
    builder["os"].environ[variable] = str(folder / "tool")
    builder["main"](RECIPE, folder / "env")
    assert {path.name for path in (folder / "env").iterdir()} == {".complete", "bin"}


@pytest.mark.parametrize(
    ("script", "cause"),
    [("echo the disk is full; exit 1", "the disk is full"), (TOO_OLD, "there is no network")],
)
def test_a_failed_build_ends_with_its_first_real_cause(folder, builder, script, cause):
    write_tool(folder, "mamba", TOO_OLD)
    write_tool(folder, "conda", script)
    with pytest.raises(SystemExit, match=rf"env\.log\n{cause}$"):
        builder["main"](RECIPE, folder / "env")
    builder["build_with_rattler"].assert_called_once()
    assert not (folder / "env/.complete").exists()


def test_the_recipe_shuts_out_the_defaults_and_rattler_gets_only_real_channels(
    folder, builder, monkeypatch
):
    rattler = Mock(solve=AsyncMock(), install=AsyncMock())
    monkeypatch.setitem(sys.modules, "rattler", rattler)
    builder["call"] = Mock()
    builder["install_with_rattler"](RECIPE, folder / "env", None)
    assert "- nodefaults" in RECIPE.read_text()
    assert rattler.solve.call_args.args[0] == ["conda-forge"]

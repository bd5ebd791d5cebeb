"""The package and its environment, installed outside the checkout."""

import os
import shutil
import subprocess
import sys

import pytest

from helpers import ROOT, TINY


@pytest.mark.install
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_small_study_from_an_empty_folder(source, tmp_path):
    def run(*command, cwd=tmp_path):
        environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}
        subprocess.run(command, cwd=cwd, env=environment, check=True)

    run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", "venv")
    pip, situspace = (
        (tmp_path / "venv/bin/python", "-m", "pip", "-q"),
        tmp_path / "venv/bin/situspace",
    )
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run(*pip, "wheel", "--no-deps", ROOT)
        (package,) = tmp_path.glob("*.whl")
    run(*pip, "install", package)
    run(situspace, "init", "my study")
    study = tmp_path / "my study"
    (study / "tiny.yaml").write_text(TINY)
    targets = ("table_01", "table_23", "figure_01")
    run(
        situspace,
        "run",
        *targets,
        "--configfile",
        "tiny.yaml",
        "--config",
        "architectures=gru",
        cwd=study,
    )
    assert "| Synonym |" in (study / "reports/tiny/tables/table_23.md").read_text()


@pytest.mark.install
def test_the_environment_is_built_with_python_alone(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    bare = {
        k: v for k, v in os.environ.items() if k not in ("CONDA_EXE", "MAMBA_EXE", "PYTHONPATH")
    }
    bare |= {"PATH": str(tmp_path / "bare/bin"), "SITUSPACE_ENVS": str(tmp_path / "envs")}
    command = [ROOT / "run", "situspace", "check", "template"]
    assert "24 atoms" in subprocess.check_output(command, env=bare, text=True)


@pytest.mark.install
def test_a_small_study_with_the_lowest_versions_that_the_package_allows(folder):
    def run(*command):
        environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}
        subprocess.run(command, env=environment, check=True)

    # The lowest versions have no wheels for the newest Pythons.
    oldest = shutil.which("python3.11")
    works = oldest and subprocess.run([oldest, "-V"], capture_output=True).returncode == 0
    run(sys.executable, "-m", "pip", "-q", "install", "--target", "tools", "uv")
    uv = folder / "tools/bin/uv"
    run(uv, "venv", "--python", oldest if works else sys.executable, "venv")
    run(
        uv,
        "pip",
        "install",
        "--python",
        "venv",
        "--resolution",
        "lowest-direct",
        "-r",
        ROOT / "pyproject.toml",
    )
    run(uv, "pip", "install", "--python", "venv", "--no-deps", ROOT)
    situspace = folder / "venv/bin/situspace"
    run(situspace, "init", "study")
    folder.write("study/tiny.yaml", TINY)
    os.chdir("study")
    run(situspace, "run", "table_summary", "figure_summary", "--configfile", "tiny.yaml")
    assert (folder / "study/reports/tiny/tables/table_summary.md").exists()
    assert (folder / "study/reports/tiny/figures/figure_summary.png").exists()

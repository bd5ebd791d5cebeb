import shutil

import pytest
import torch

from helpers import CASES, SHARED, Folder, copy_checkout
from situspace.language.competitors import select_evaluation
from situspace.language.corpus import build_corpus
from situspace.language.load import load_language
from situspace.world.files import read_world_files
from situspace.world.pool import enumerate_pool
from situspace.world.solver import Solver

torch.set_num_threads(1)  # the workers have a core each

OPT_IN = {
    "slurm": "starts a one-node SLURM cluster; needs root, slurm-wlm and munge",
    "install": "builds and installs the package; needs a package index",
    "long": "takes minutes",
}


def pytest_addoption(parser):
    for name, reason in OPT_IN.items():
        parser.addoption(f"--{name}", action="store_true", help=f"also run: {reason}")


def pytest_configure(config):
    for name, reason in OPT_IN.items():
        config.addinivalue_line("markers", f"{name}: {reason}")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a slow fixture go to one worker."""
    for item in items:
        for fixture in {"finished", "run", "clone"}.intersection(item.fixturenames):
            item.add_marker(pytest.mark.xdist_group(fixture))


def pytest_runtest_setup(item):
    for name, reason in OPT_IN.items():
        if item.get_closest_marker(name) and not item.config.getoption(name):
            pytest.skip(f"needs --{name}: {reason}")


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "release").is_dir() or not (SHARED / "published").is_dir():
        pytest.skip(f"the authors' data is not in {SHARED} (release/ and published/)")
    return SHARED


class Paper:
    def __init__(self):
        self.language, self.design = load_language(read_world_files("frank2009"))
        self.world = self.language.world
        self.solver = Solver(self.world)
        self.pool = enumerate_pool(self.world, 10**6)
        self.columns = self.world.columns(self.pool)
        corpus = build_corpus(self.language, self.design, self.solver)
        self.sentences, self.competitors = select_evaluation(
            corpus, self.language, self.design, self.solver
        )


@pytest.fixture(scope="session")
def paper():
    return Paper()


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """A copy of the project in which the tiny study has run to its report. Do not change it."""
    folder = copy_checkout(tmp_path_factory.mktemp("finished") / "étude 1")
    folder.snakemake("--cores", "2")
    return folder


@pytest.fixture
def project(finished, tmp_path):
    """The finished project, moved to another folder."""
    return finished.copy_to(tmp_path / "moved project")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working directory."""
    monkeypatch.chdir(tmp_path)
    return Folder(tmp_path)


@pytest.fixture
def small(folder):
    """A working directory with a study of two models that train in an instant, not yet run."""
    shutil.copytree(CASES / "workflow", folder.path, dirs_exist_ok=True)
    return folder

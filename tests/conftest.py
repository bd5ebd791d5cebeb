import os

# Each worker has a core, and a library's idle threads would spin on the other's.
os.environ.update(
    dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
)

import shutil

import pytest
from filelock import FileLock
from hypothesis import settings

from helpers import CASES, ROOT, SHARED, TINY, Folder, copy_checkout
from situspace.io import fingerprints
from situspace.io.startup import collect_rarely
from situspace.language.competitors import select_evaluation
from situspace.language.corpus import build_corpus
from situspace.language.load import load_language
from situspace.world.files import read_world_files
from situspace.world.pool import enumerate_pool
from situspace.world.solver import Solver

collect_rarely()

OPT_IN = {
    "slurm": "starts a one-node SLURM cluster; needs root, slurm-wlm and munge",
    "install": "builds and installs the package; needs a package index",
    "long": "takes minutes",
}


def pytest_addoption(parser):
    for name, reason in OPT_IN.items():
        parser.addoption(f"--{name}", action="store_true", help=f"also run: {reason}")


def pytest_configure(config):
    # Property tests draw the same examples every time, and more of them under --long.
    examples = 200 if config.getoption("long") else 30
    settings.register_profile(
        "seeded", max_examples=examples, derandomize=True, deadline=None, database=None
    )
    settings.load_profile("seeded")
    for name, reason in OPT_IN.items():
        config.addinivalue_line("markers", f"{name}: {reason}")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a slow fixture in memory go to one worker, which builds it once."""
    for item in items:
        if "paper" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("paper"))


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
def built_once(tmp_path_factory, worker_id):
    """Return a function that builds a folder once for all the workers."""
    base = tmp_path_factory.getbasetemp()
    base = base if worker_id == "master" else base.parent

    def build_once(name, build):
        folder, done = Folder(base / name), base / f"{name}.done"
        with FileLock(base / f"{name}.lock"):
            if not done.exists():
                shutil.rmtree(folder.path, ignore_errors=True)
                build(folder)
                done.touch()
        return folder

    return build_once


@pytest.fixture(scope="session")
def finished(built_once):
    """A project in which the tiny study has run to its report. Do not change it."""

    def build(folder):
        shutil.copytree(ROOT / "data/worlds/template", folder / "data/worlds/template")
        shutil.copytree(ROOT / "data/studies", folder / "data/studies")
        folder.write("tiny.yaml", TINY)
        folder.make()

    return built_once("étude 1", build)


@pytest.fixture
def project(finished, tmp_path):
    """The finished project, moved to another folder."""
    return finished.copy_to(tmp_path / "moved project")


@pytest.fixture
def checkout(project, monkeypatch):
    """The finished project with a copy of the source, from which its plans take their digests."""
    copy_checkout(project.path)
    monkeypatch.setattr(fingerprints, "ROOT", project.path)
    monkeypatch.setattr(fingerprints, "PACKAGE", project / "src/situspace")

    def forget():
        fingerprints._read_module.cache_clear()
        fingerprints.fingerprint.cache_clear()

    def edit(*arguments):
        Folder.edit(project, *arguments)
        forget()

    monkeypatch.setattr(project, "edit", edit)
    yield project
    forget()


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


@pytest.fixture
def scored(small, built_once):
    """The small study, run to its scores."""

    def build(folder):
        shutil.copytree(CASES / "workflow", folder.path)
        folder.make("scores")

    shutil.copytree(built_once("scored", build).run, small.run)
    return small

"""A user's own settings for matplotlib, R and the locale change no number and no figure."""

import locale
import os
import subprocess
import sys

import pytest

from helpers import ROOT, Folder
from situspace.workflow.server import ENVIRONMENT

JOBS = """
import sys, pathlib, synthetic as s
report = s.Report(pathlib.Path(sys.argv[1]), **s.tables())
s.fit(report, "pairing", "test", formula="arch * entity + (1|sentence) + (1|model_id)")
s.write(report, "table_01")
s.write(report, "figure_02")
"""
MATPLOTLIBRC = """
font.family: serif
font.size: 22
text.usetex: True
axes.formatter.use_locale: True
figure.dpi: 50
savefig.bbox: tight
savefig.transparent: True
pdf.compression: 0
"""
R_PROFILE = 'options(OutDec = ",", digits = 3, warn = 2); pairs <- function(...) stop("my own")\n'


def other_locale():
    """One with a decimal comma if the machine has it, and else the one without Unicode."""
    before = locale.setlocale(locale.LC_NUMERIC)
    try:
        return locale.setlocale(locale.LC_NUMERIC, "de_DE.UTF-8")
    except locale.Error:
        return "C"
    finally:
        locale.setlocale(locale.LC_NUMERIC, before)


def run_jobs(home, **variables):
    path = os.pathsep.join([str(ROOT / "tests"), ENVIRONMENT["PYTHONPATH"]])
    command = [sys.executable, "-c", JOBS, "run"]
    environment = os.environ | variables | ENVIRONMENT | {"PYTHONPATH": path}
    done = subprocess.run(command, cwd=home, env=environment, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stderr[-2000:]
    return results(home)


def results(home):
    return {path.name: path.read_bytes() for path in (home / "run").rglob("*.*")}


@pytest.mark.long
def test_personal_settings_change_nothing(tmp_path, monkeypatch):
    clean, own = tmp_path / "clean", Folder(tmp_path / "own")
    clean.mkdir()
    own.write("matplotlibrc", MATPLOTLIBRC)
    own.write("library/emmeans/DESCRIPTION", "Package: emmeans\nVersion: 0.1\nBuilt: R 3.0.0\n")
    library = str(own / "library")
    own.write(".Renviron", f"R_LIBS={library}\nR_DEFAULT_PACKAGES=NULL\n")
    profile = str(own.write(".Rprofile", R_PROFILE))
    found = run_jobs(
        own.path,
        MPLBACKEND="module://matplotlib_inline.backend_inline",
        R_LIBS_USER=library,
        R_LIBS=library,
        R_PROFILE=profile,
        R_DEFAULT_PACKAGES="NULL",
        LC_ALL=other_locale(),
        LANGUAGE="de",
    )
    monkeypatch.chdir(clean)
    monkeypatch.setattr("sys.argv", ["", "run"])
    exec(JOBS, {})
    expected = results(clean)
    assert {"pairing.json", "table_01.csv", "figure_02.pdf", "figure_02.png"} <= expected.keys()
    assert [name for name in expected if found[name] != expected[name]] == []

"""The choice of a compiler, with made-up ones."""

import pytest

from situspace.training.engines.compiler import CompilerError, load_kernels

WORKS = 'for word; do :; done; echo "$0" > "$word"'
FAILS = "echo error: too old >&2; exit 1"


@pytest.fixture
def build(folder, monkeypatch):
    """Builds the kernels as two jobs would, and returns the names of the compilers that ran."""
    monkeypatch.setenv("SITUSPACE_CACHE", str(folder / "cache"))
    monkeypatch.setenv("CXX", str(folder / "chosen"))
    monkeypatch.setattr("sys.prefix", str(folder.path))
    monkeypatch.setattr("ctypes.CDLL", str)

    def build(chosen, bundled):
        for name, script in {"chosen": chosen, "bin/c++": bundled}.items():
            folder.write(name, f"#!/bin/sh\necho {name} >> calls\n{script}\n").chmod(0o755)
        assert load_kernels.__wrapped__() == load_kernels.__wrapped__()
        return (folder / "calls").read_text().split()

    return build


def test_cxx_comes_first(build):
    assert build(WORKS, WORKS) == ["chosen"]


def test_the_environments_compiler_stands_in_and_cxx_fails_only_once(build):
    assert build(FAILS, WORKS) == ["chosen", "bin/c++"]


def test_both_failures_are_named(build):
    with pytest.raises(CompilerError, match=r"chosen failed.*too old.*c\+\+ failed"):
        build(FAILS, FAILS)

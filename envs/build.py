"""python3 build.py RECIPE PREFIX: builds the environment, with a conda tool or with rattler."""

import asyncio
import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path
from typing import IO

# Debian and Ubuntu ship a Python without pip. Its wheel runs as it is.
PIP_WHEEL = (
    "https://files.pythonhosted.org/packages/c9/bc/"
    "b7db44f5f39f9d0494071bddae6880eb645970366d0a200022a1a93d57f5/pip-25.0.1-py3-none-any.whl"
)
PIP_SHA256 = "c46efd13b6aa8279f33f2864459c8ce587ea6a1a59ee20de055868d8f7688f7f"
PIP_INSTALL = ("install", "--no-input", "--no-user", "--disable-pip-version-check")


def call(log: IO[str], *command: object) -> None:
    subprocess.run([*map(str, command)], stdout=log, stderr=log, check=True)


def conda_tools() -> list[str]:
    """A tool that the shell has only as a function names its program in a variable."""
    names = ("micromamba", "mamba", os.getenv("MAMBA_EXE"), "conda", os.getenv("CONDA_EXE"))
    return [path for name in names if name and (path := shutil.which(name))]


def pip_command(scratch: Path) -> list[str]:
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-m", "pip"]
    wheel = scratch / "pip.whl"
    urllib.request.urlretrieve(PIP_WHEEL, wheel)
    if hashlib.sha256(wheel.read_bytes()).hexdigest() != PIP_SHA256:
        raise OSError(f"{PIP_WHEEL} arrived damaged")
    return [sys.executable, str(wheel / "pip")]


def build_with_rattler(recipe: Path, prefix: Path, scratch: Path, log: IO[str]) -> None:
    libraries = ("py-rattler>=0.15,<0.31", "pyyaml")
    call(log, *pip_command(scratch), *PIP_INSTALL, "--target", scratch / "lib", *libraries)
    sys.path.insert(0, str(scratch / "lib"))
    import rattler
    import yaml

    wanted = yaml.safe_load(recipe.read_bytes())
    *packages, from_pypi = wanted["dependencies"]

    async def install() -> None:
        machine = rattler.VirtualPackage.detect(rattler.VirtualPackageOverrides.from_env())
        records = await rattler.solve(wanted["channels"], packages, virtual_packages=machine)
        await rattler.install(records, prefix, execute_link_scripts=True, show_progress=False)

    asyncio.run(install())
    call(log, prefix / "bin" / "python", "-m", "pip", *PIP_INSTALL, *from_pypi["pip"])


def build(recipe: Path, prefix: Path, log: IO[str]) -> None:
    shutil.rmtree(prefix, ignore_errors=True)
    # Or pip would count the user's own packages as installed.
    os.environ["PYTHONNOUSERSITE"] = "1"
    for name in ("PYTHONPATH", "PYTHONHOME", "PIP_REQUIRE_VIRTUALENV"):
        os.environ.pop(name, None)
    if tools := conda_tools():
        call(log, tools[0], "env", "create", "--yes", "--prefix", prefix, "--file", recipe)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            build_with_rattler(recipe, prefix, Path(scratch), log)
    command = prefix / "bin" / "situspace"
    command.write_text('#!/bin/sh\nexec python -m situspace "$@"\n')
    command.chmod(0o755)
    (prefix / ".complete").touch()


def main(recipe: Path, prefix: Path) -> None:
    print(f"Building the environment in {prefix} (once; a few minutes).", file=sys.stderr)
    path = prefix.with_suffix(".log")
    try:
        with path.open("w") as log:
            build(recipe, prefix, log)
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:  # rattler's have no common base
        ending = "\n".join(path.read_text(errors="replace").splitlines()[-12:])
        cause = ending if isinstance(error, subprocess.CalledProcessError) else error
        sys.exit(f"Error: the environment could not be built; the log is {path}\n{cause}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

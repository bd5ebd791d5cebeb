"""python3 build.py RECIPE PREFIX: builds the environment, with a conda tool or with rattler."""

import asyncio
import hashlib
import importlib.util
import os
import re
import shutil
import subprocess
import sys
import tempfile
import urllib.request
from functools import partial
from pathlib import Path
from typing import IO

# Debian and Ubuntu ship a Python without pip. Its wheel runs as it is.
PIP_WHEEL = (
    "https://files.pythonhosted.org/packages/c9/bc/"
    "b7db44f5f39f9d0494071bddae6880eb645970366d0a200022a1a93d57f5/pip-25.0.1-py3-none-any.whl"
)
PIP_SHA256 = "c46efd13b6aa8279f33f2864459c8ce587ea6a1a59ee20de055868d8f7688f7f"
PIP_INSTALL = ("install", "--no-input", "--no-user", "--disable-pip-version-check")
# An old conda or mamba says this of `--yes`, which tells nothing about why the others failed.
REJECTED_OPTION = re.compile("unrecognized arguments|arguments? (was|were) not expected")


def call(log: IO[str], *command: object) -> None:
    # The lock of ./run stays open in the command, which may outlive this process.
    subprocess.run([*map(str, command)], stdout=log, stderr=log, check=True, close_fds=False)


def conda_tools() -> list[str]:
    """Returns the conda tools that are installed, the fastest first."""
    # A tool that the shell has only as a function names its program in a variable.
    names = ("micromamba", "mamba", os.getenv("MAMBA_EXE"), "conda", os.getenv("CONDA_EXE"))
    return list(dict.fromkeys(path for name in names if name and (path := shutil.which(name))))


def pip_command(scratch: Path) -> list[str]:
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-m", "pip"]
    wheel = scratch / "pip.whl"
    urllib.request.urlretrieve(PIP_WHEEL, wheel)
    if hashlib.sha256(wheel.read_bytes()).hexdigest() != PIP_SHA256:
        raise OSError(f"{PIP_WHEEL} arrived damaged")
    return [sys.executable, str(wheel / "pip")]


def build_with_conda(tool: str, recipe: Path, prefix: Path, log: IO[str]) -> None:
    call(log, tool, "env", "create", "--yes", "--prefix", prefix, "--file", recipe)


def build_with_rattler(recipe: Path, prefix: Path, log: IO[str]) -> None:
    libraries = ("py-rattler>=0.15,<0.31", "pyyaml")
    with tempfile.TemporaryDirectory() as scratch:
        target = Path(scratch, "lib")
        call(log, *pip_command(Path(scratch)), *PIP_INSTALL, "--target", target, *libraries)
        sys.path.insert(0, str(target))
        install_with_rattler(recipe, prefix, log)


def install_with_rattler(recipe: Path, prefix: Path, log: IO[str]) -> None:
    import rattler
    import yaml

    wanted = yaml.safe_load(recipe.read_bytes())
    *packages, from_pypi = wanted["dependencies"]
    channels = [name for name in wanted["channels"] if name != "nodefaults"]

    async def install() -> None:
        machine = rattler.VirtualPackage.detect(rattler.VirtualPackageOverrides.from_env())
        records = await rattler.solve(channels, packages, virtual_packages=machine)
        await rattler.install(records, prefix, execute_link_scripts=True, show_progress=False)

    asyncio.run(install())
    call(log, prefix / "bin" / "python", "-m", "pip", *PIP_INSTALL, *from_pypi["pip"])


def build(recipe: Path, prefix: Path, log: IO[str]) -> None:
    """Tries each conda tool and then rattler, and exits with the first real cause if all fail."""
    builders = {tool: partial(build_with_conda, tool) for tool in conda_tools()}
    causes = []
    for name, builder in {**builders, "rattler": build_with_rattler}.items():
        shutil.rmtree(prefix, ignore_errors=True)
        print(f"Building with {name}", file=log, flush=True)
        start = log.tell()
        try:
            builder(recipe, prefix, log)
            return
        except Exception as error:  # rattler's have no common base
            output = Path(log.name).read_bytes()[start:].decode(errors="replace")
            ending = "\n".join(output.splitlines()[-12:])
            command_failed = isinstance(error, subprocess.CalledProcessError)
            causes.append(ending if command_failed and ending else str(error))
            print(error, file=log, flush=True)
    cause = next((cause for cause in causes if not REJECTED_OPTION.search(cause)), causes[0])
    sys.exit(f"Error: the environment could not be built; the log is {log.name}\n{cause}")


def main(recipe: Path, prefix: Path) -> None:
    print(f"Building the environment in {prefix} (once; a few minutes).", file=sys.stderr)
    # Or pip would count the user's own packages as installed.
    os.environ["PYTHONNOUSERSITE"] = "1"
    for name in ("PYTHONPATH", "PYTHONHOME", "PIP_REQUIRE_VIRTUALENV"):
        os.environ.pop(name, None)
    with prefix.with_suffix(".log").open("w") as log:
        build(recipe, prefix, log)
    command = prefix / "bin" / "situspace"
    command.write_text('#!/bin/sh\nexec python -m situspace "$@"\n')
    command.chmod(0o755)
    (prefix / ".complete").touch()


if __name__ == "__main__":
    try:
        main(*map(Path, sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        sys.exit(f"Error: the environment could not be built: {error}")

"""The kernels are compiled once for each processor, into a cache that parallel jobs can share."""

import ctypes
import logging
import os
import platform
import shlex
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from filelock import FileLock

from situspace.errors import SituspaceError
from situspace.io.digests import digest, file_checksum
from situspace.io.files import atomic, write_text
from situspace.io.locations import cache_folder

log = logging.getLogger(__name__)

KERNELS = Path(__file__).with_name("kernels")
_FLAGS = ["-std=c++17", "-O3", "-shared", "-fPIC", "-fno-math-errno", "-ffp-contract=fast"]
_X86_FLAGS = ["-march=native", "-mprefer-vector-width=512"]


class CompilerError(SituspaceError):
    """The kernels cannot be compiled or loaded on this machine."""


def _compilers() -> list[list[str]]:
    """Return the compilers to try: `CXX`, and then the environment's or else the system's."""
    names = ("c++", "g++", "clang++")
    # The environment's compiler matches the C++ library that Python has loaded.
    usual = [*(str(Path(sys.prefix, "bin", name)) for name in names), *names]
    compilers = [[name] for name in usual if shutil.which(name)][:1]
    chosen = shlex.split(os.environ.get("CXX", ""))
    if chosen and shutil.which(chosen[0]) and chosen not in compilers:
        compilers.insert(0, chosen)
    if not compilers:
        raise CompilerError("no C++ compiler was found (install GCC 12 or later, or Clang)")
    return compilers


def _processor() -> str:
    """Return the processor's features, since a cluster's nodes may differ but share one cache."""
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    return next((x for x in lines if x.startswith(("flags", "Features"))), platform.processor())


@cache
def load_kernels() -> ctypes.CDLL:
    """Load the kernels' library, and compile it first if the cache has no intact copy."""
    x86 = platform.machine().lower() in ("x86_64", "amd64")
    flags = [*_FLAGS, *(_X86_FLAGS if x86 else ["-mcpu=native"])]
    flags += shlex.split(os.environ.get("SITUSPACE_CXXFLAGS", ""))
    commands = [[*compiler, *flags] for compiler in _compilers()]
    sources = [file_checksum(path) for path in sorted(KERNELS.glob("*.?pp"))]
    # One key stands for all the compilers, so that later jobs do not try a failing one again.
    key = digest(sources, commands, [shutil.which(name) for name, *_ in commands], _processor())
    library = cache_folder() / "kernels" / f"{key}.so"
    checksum = library.with_suffix(".sha256")
    try:
        library.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(library.with_suffix(".lock")):
            cached = library.exists() and checksum.exists()
            if not (cached and checksum.read_bytes() == file_checksum(library).encode()):
                _compile(commands, library)
                write_text(checksum, file_checksum(library))
        return ctypes.CDLL(str(library))
    except OSError as error:
        raise CompilerError(
            f"{error}; set SITUSPACE_CACHE to a folder that you can write"
        ) from None


def _compile(commands: list[list[str]], library: Path) -> None:
    """Build the library with the first command that succeeds."""
    failures = []
    with atomic(library) as scratch:
        for command in commands:
            arguments = [*command, str(KERNELS / "engine.cpp"), "-o", str(scratch)]
            result = subprocess.run(arguments, capture_output=True, text=True, errors="replace")
            if result.returncode == 0:
                return
            cause = next((line for line in result.stderr.splitlines() if "error" in line), "")
            failures.append(f"{command[0]} failed (GCC 12 or later, or Clang, works): {cause}")
            log.info("%s", failures[-1])
        raise CompilerError("; ".join(failures))

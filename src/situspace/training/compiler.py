"""Builds the kernels for this processor, once, into a cache that parallel jobs can share."""

import ctypes
import os
import platform
import shlex
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from filelock import FileLock

from situspace.digests import digest, file_checksum
from situspace.errors import SituspaceError
from situspace.resources import cache_folder
from situspace.storage import atomic, write_text

KERNELS = Path(__file__).with_name("kernels")
_FLAGS = ["-std=c++17", "-O3", "-shared", "-fPIC", "-fno-math-errno", "-ffp-contract=fast"]
_X86_FLAGS = ["-march=native", "-mprefer-vector-width=512"]


class CompilerError(SituspaceError):
    """The compiled engine cannot be had on this machine."""


def _compiler() -> list[str]:
    """`CXX`, or else the environment's own, which fits the C++ library that Python has loaded."""
    names = ("c++", "g++", "clang++")
    own = [shlex.quote(str(Path(sys.prefix, "bin", name))) for name in names]
    for command in (os.environ.get("CXX", ""), *own, *names):
        if (words := shlex.split(command)) and shutil.which(words[0]):
            return words
    raise CompilerError("no C++ compiler was found (install GCC 12 or later, or Clang)")


def _processor() -> str:
    """A cluster's nodes may share the cache and yet differ in their instructions."""
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    return next((x for x in lines if x.startswith(("flags", "Features"))), platform.processor())


@cache
def load_kernels() -> ctypes.CDLL:
    x86 = platform.machine().lower() in ("x86_64", "amd64")
    command = [*_compiler(), *_FLAGS, *(_X86_FLAGS if x86 else ["-mcpu=native"])]
    command += shlex.split(os.environ.get("SITUSPACE_CXXFLAGS", ""))
    sources = [file_checksum(path) for path in sorted(KERNELS.glob("*.?pp"))]
    key = digest(sources, command, shutil.which(command[0]), _processor())
    library = cache_folder() / "kernels" / f"{key}.so"
    checksum = library.with_suffix(".sha256")
    try:
        library.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(library.with_suffix(".lock")):
            whole = library.exists() and checksum.exists()
            if not (whole and checksum.read_bytes() == file_checksum(library).encode()):
                _compile(command, library)
                write_text(checksum, file_checksum(library))
        return ctypes.CDLL(str(library))
    except OSError as error:
        raise CompilerError(
            f"{error}; set SITUSPACE_CACHE to a folder that you can write"
        ) from None


def _compile(command: list[str], library: Path) -> None:
    with atomic(library) as scratch:
        arguments = [*command, str(KERNELS / "engine.cpp"), "-o", str(scratch)]
        result = subprocess.run(arguments, capture_output=True, text=True, errors="replace")
        if result.returncode:
            cause = next((line for line in result.stderr.splitlines() if "error" in line), "")
            raise CompilerError(f"{command[0]} failed (GCC 12 or later, or Clang, works): {cause}")

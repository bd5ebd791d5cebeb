"""This module has the subcommands `init`, `new-world` and `run`."""

import argparse
import os
import re
import shlex
import shutil
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated

from typer import Argument

from situspace.errors import SituspaceError
from situspace.io.locations import ROOT

_RUN_HELP = """\
usage: situspace run [TARGET ...] [SNAKEMAKE OPTION ...]

  targets                  list the targets, such as scores, table_01 and figure_01
  --configfile FILE        a study laid over workflow_config.yaml
  --config KEY=VALUE ...   override settings, such as seeds=2 'training={epochs: 10}'
  --cores N                default: all
  --dry-run                show what would be done, and why
  --verbose                show Snakemake's own lines
  --profile slurm          run on a cluster

`snakemake --help` lists the other options."""
_TEMPLATE = "data/studies/template.yaml"
_WORD_BY_WORD = "data/studies/word_by_word.yaml"
_STUDY_FOLDER = ("workflow_config.yaml", "slurm", "data/studies", "data/worlds")


def _files(pairs: dict[Path, Path]) -> dict[Path, bytes]:
    """Return what a copy of each source to its target would write, unless a target exists."""
    if taken := [path for path in pairs.values() if os.path.lexists(path)]:
        raise SituspaceError(f"{taken[0]} exists already; nothing was written")
    return {
        target / path.relative_to(source): path.read_bytes()
        for source, target in pairs.items()
        for path in sorted([source, *source.rglob("*")])
        if path.is_file()
    }


def _write(files: dict[Path, bytes]) -> None:
    """Write all of these new files, or else leave nothing behind."""
    from situspace.io.files import atomic

    with ExitStack() as undo:
        for path, contents in files.items():
            for folder in (folder for folder in path.parents if not os.path.lexists(folder)):
                undo.callback(shutil.rmtree, folder, ignore_errors=True)
            with atomic(path) as scratch:
                scratch.write_bytes(contents)
            undo.callback(path.unlink)
        undo.pop_all()


def init(folder: Annotated[str, Argument(help="a new or empty folder")]) -> None:
    """Write a study folder, with the default settings, the studies and the worlds."""
    files = _files({ROOT / name: Path(folder) / name for name in _STUDY_FOLDER})
    # This study needs an archive that is in the repository, but not in the installed package.
    files.pop(Path(folder) / "data" / "studies" / "replication.yaml", None)
    _write(files)
    print(f"Wrote {folder}. Next:\n  cd {shlex.quote(folder)}")
    print("  situspace run --configfile data/studies/quick.yaml")


def new_world(name: Annotated[str, Argument(help="the name of both")]) -> None:
    """Write a small world and a study of it."""
    if not re.fullmatch(r"\w[\w-]*", name):
        raise SituspaceError(f"'{name}' cannot name a world: use letters, digits, _ or -")
    world = Path("data/worlds") / name
    study = Path("data/studies") / f"{name}.yaml"
    files = _files({ROOT / "data/worlds/template": world, ROOT / _TEMPLATE: study})
    _write(files | {study: files[study].replace(b": template", f': "{name}"'.encode())})
    print(f"Wrote {world}/ and {study}. Next:")
    print(f"  situspace check {name}\n  situspace run --configfile {study}")
    print("For a word-by-word experiment, start from its base study; see docs/word_by_word.md:")
    settings = f"study={name}_words world={name} items=FILE.csv"
    print(f"  situspace run --configfile {_WORD_BY_WORD} --config {settings}")


def run(arguments: Annotated[list[str], Argument(default_factory=list)]) -> None:
    """Run the workflow here. All arguments go to Snakemake."""
    from situspace.study.config_merge import read_study
    from situspace.workflow.arguments import typed_options

    if arguments in (["-h"], ["--help"]):
        print(_RUN_HELP)
        return
    # Snakemake reads these files first. It names no empty one, and sets aliases no limit.
    with suppress(argparse.ArgumentError):  # Snakemake reports a mistyped option itself
        for name in typed_options(arguments).configfile:
            read_study(Path(name))
    chosen = any(
        re.match(r"--(cores|jobs|profile|executor)|-[a-z]*[cj](\d*|all)$", a) for a in arguments
    )
    cores = [] if chosen or "SNAKEMAKE_PROFILE" in os.environ else ["--cores", "all"]
    command = [sys.executable, "-m", "snakemake", *cores, "--snakefile", str(ROOT / "Snakefile")]
    # Snakemake replaces this process, so that signals reach it directly.
    os.execv(sys.executable, [*command, *arguments])

"""This reads the settings on Snakemake's command line as they were typed.

Snakemake keeps only the last --config and the last --configfile, and reads `007` as the number 7.
"""

import argparse
import sys
from collections.abc import Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

from situspace.io.documents import merge, parse_yaml


def typed_options(words: Sequence[str]) -> argparse.Namespace:
    """Return every `configfile` and `config` among Snakemake's arguments."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--configfile", "--configfiles", nargs="+", action="extend", default=[])
    parser.add_argument("--config", "-C", nargs="*", action="extend", default=[])
    return parser.parse_known_args(words)[0]


def command_line_config(
    files: Sequence[Path], config: Mapping[str, Any], words: Sequence[str] | None = None
) -> tuple[list[Path], dict[str, Any]]:
    """Correct Snakemake's own reading, `files` and `config`, which also covers profiles."""
    typed, named = typed_options(sys.argv[1:] if words is None else words), list(files)
    last = Path(typed.configfile[-1]).parts if typed.configfile else ()
    # Under Snakemake's Python API, the command line is another program's.
    if files and last and Path(files[-1]).parts[-len(last) :] == last:
        start = Path(*Path(files[-1]).parts[: -len(last)])  # from before any --directory
        named = [(start / name).absolute() for name in typed.configfile]
    pairs = [word.split("=", 1) for word in typed.config if "=" in word]
    if not (pairs and pairs[-1][0].split(".")[0] in config):
        return named, dict(config)
    return named, reduce(merge, (_setting(key, value) for key, value in pairs), {})


def _setting(key: str, text: str) -> dict[str, Any]:
    """Read one `key=value`. Only a value in brackets is YAML, so a path needs no quotes."""
    bracketed = text.lstrip().startswith(("[", "{"))
    value: Any = (
        parse_yaml(f"--config {key}", f"value: {text}").data["value"] if bracketed else text
    )
    return reduce(lambda inner, name: {name: inner}, key.split(".")[::-1], value)

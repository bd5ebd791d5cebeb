"""This package implements the `situspace` command.

Each subcommand is a function, whose signature declares its arguments and whose docstring is its
help. It imports what it needs only when it runs, so that the others start quickly.
"""

import os
import re
import sys
from collections.abc import Callable, Sequence
from functools import wraps

from typer import Typer

from situspace.cli import bench, exports, folders, models, runs, spaces, worlds
from situspace.errors import SituspaceError
from situspace.io.startup import collect_rarely, import_nltk_quickly

_WITHOUT_GRAMMAR = (folders.init, folders.new_world, folders.run)
_COMMANDS = (
    *_WITHOUT_GRAMMAR,
    *(runs.status, runs.clean, runs.compare),
    *(worlds.check, worlds.meaning, worlds.entails, spaces.formula, spaces.heatmap),
    *(models.trace, models.path, models.states, models.patch),
    *(models.counterexample, models.explore),
    *(exports.export, exports.score, bench.bench),
)


def _in_a_terminal(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def call(**options: object) -> None:
        collect_rarely()
        os.environ["MPLBACKEND"] = "agg"  # a notebook's shell names a backend of its own
        if command not in _WITHOUT_GRAMMAR:
            import_nltk_quickly()
        try:
            command(**options)
            sys.stdout.flush()
        except BrokenPipeError:  # the reader, such as `head`, has seen enough
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

    return call


app = Typer(
    help="Run studies, and look inside them.",
    context_settings={"help_option_names": ["-h", "--help"]},
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for _command in _COMMANDS:
    app.command(short_help=_command.__doc__)(_in_a_terminal(_command))


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the subcommand that the arguments name, and return the exit status."""
    name, *words = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if name == "run":
        words.insert(0, "--")  # what follows is Snakemake's, and no option of ours
    else:
        # In a formula such as -win(heidi), the minus is negation. A space hides it from the parser.
        words = [f" {word}" if re.match(r"-[^-]*\(|-[^=]* ", word) else word for word in words]
    try:
        app([name, *words], "situspace")
    except SystemExit as ended:  # Typer ends every command so
        return int(ended.code or 0)
    except (SituspaceError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
    return 1

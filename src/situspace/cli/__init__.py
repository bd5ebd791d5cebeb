"""The `situspace` command. Each subcommand's module is imported only when it runs."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from situspace.errors import SituspaceError
from situspace.startup import import_nltk_quickly


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("situspace", description="Run studies, and look inside them.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(
        name: str, action: str, summary: str, /, **positional: str
    ) -> argparse.ArgumentParser:
        own = commands.add_parser(name, help=summary, description=summary)
        own.set_defaults(action=action)
        for argument, text in positional.items():
            own.add_argument(argument, help=text)
        return own

    command("init", "folders.init", "Write a study folder.", folder="a new or empty folder")
    command("run", "folders.run", "Run the workflow here. All arguments go to Snakemake.")
    status = command("status", "runs.status", "Show how far training has come.")
    status.add_argument("study", nargs="?", help="default: every study that has been started")
    clean = command(
        "clean", "runs.clean", "List what the last settings of a study have no use for."
    )
    clean.add_argument("study", nargs="?", help="default: every study that has been started")
    clean.add_argument("--remove", action="store_true", help="delete it")
    command(
        "new-world", "folders.new_world", "Write a small world and a study of it.", name="of both"
    )
    command(
        "check",
        "worlds.check",
        "Count a world, and list what looks wrong.",
        world="a name or a folder",
    )
    meaning = command("meaning", "worlds.meaning", "Show what a sentence means.")
    meaning.add_argument("words", nargs="+", metavar="sentence")
    entails = command(
        "entails",
        "worlds.entails",
        "Ask Z3 and the vectors whether one sentence entails another.",
        premise="a sentence, in quotes",
        conclusion="another",
    )
    for own in (meaning, entails):
        source = own.add_mutually_exclusive_group()
        source.add_argument("--world", help="default: that of workflow_config.yaml")
        source.add_argument("--study", help="use the world and vectors of this finished study")
    trace = command(
        "trace",
        "runs.trace",
        "Show what a trained network believes, word by word.",
        model="a name such as gru_truth_split1_seed0, or its folder",
    )
    trace.add_argument("words", nargs="+", metavar="sentence")
    trace.add_argument("--study", help="default: the latest study that has this model")
    trace.add_argument("--atoms", type=int, default=5, help="how many to show (default: 5)")
    trace.add_argument("--plot", help="a .png, .pdf or .svg (default: under reports/STUDY/traces/)")
    export = command(
        "export", "runs.export", "Write samples, vectors and a split for dfs-tools and Mesh."
    )
    export.add_argument("--study", help="default: the latest")
    export.add_argument("--to", dest="folder", help="default: reports/STUDY/export")
    export.add_argument("--split", type=int, default=1, help="default: 1")
    export.add_argument("--entities", action="store_true", help="include the entity vectors")
    bench = command("bench", "bench.bench", "Time a training step of each network in both engines.")
    bench.add_argument("architectures", nargs="*", help="default: those of workflow_config.yaml")
    bench.add_argument(
        "--steps", type=int, default=40, help="of torch; compiled takes more (default: 40)"
    )
    bench.add_argument(
        "--stages",
        action="store_const",
        dest="action",
        const="bench_stages.bench_stages",
        default="bench.bench",
        help="instead, time the stages before training, at the paper's size and at ten times it",
    )
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    passed_on = {"action": "folders.run", "arguments": arguments[1:]}
    options = passed_on if arguments[0] == "run" else vars(_parser().parse_args(arguments))
    module, function = str(options.pop("action")).split(".")
    if module != "folders" and function != "status":
        import_nltk_quickly()
    try:
        getattr(import_module(f"situspace.cli.{module}"), function)(**options)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (SituspaceError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0

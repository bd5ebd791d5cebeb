"""This package implements the `situspace` command.

A subcommand's module is imported only when that subcommand runs.
"""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module

from situspace.errors import SituspaceError
from situspace.io.startup import collect_rarely, import_nltk_quickly


def _parser() -> argparse.ArgumentParser:
    """Build the parser. Each subcommand's `action` names the function that implements it."""
    parser = argparse.ArgumentParser("situspace", description="Run studies, and look inside them.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(
        name: str, action: str, summary: str, /, **positional: str
    ) -> argparse.ArgumentParser:
        subparser = commands.add_parser(name, help=summary, description=summary)
        subparser.set_defaults(action=action)
        for argument, text in positional.items():
            subparser.add_argument(argument, help=text)
        return subparser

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
    formula = command(
        "formula",
        "spaces.formula",
        "Show a formula's probability and vector, and its inference score given another.",
    )
    formula.add_argument("text", metavar="formula", help="in quotes; a sentence will do too")
    formula.add_argument("--given", help="another")
    formula.add_argument("--vector", action="store_true", help="also print its vector")
    heatmap = command("heatmap", "spaces.heatmap", "Plot the inference scores between atoms.")
    heatmap.add_argument("formulas", nargs="*", metavar="formula", help="default: every atom")
    heatmap.add_argument("--plot", default="heatmap.png", help="default: heatmap.png")
    for subparser in (meaning, entails, formula, heatmap):
        source = subparser.add_mutually_exclusive_group()
        source.add_argument("--world", help="default: that of workflow_config.yaml")
        source.add_argument("--study", help="use the world and vectors of this finished study")
        subparser.add_argument(
            "--space",
            choices=("competitive", "situations"),
            help="default: situations",
        )
    model = {"model": "a name such as gru_truth_split1_seed0, or its folder"}
    trace = command("trace", "models.trace", "Show what a network believes, word by word.", **model)
    path = command("path", "models.path", "Plot a sentence's path through the space.", **model)
    states = command("states", "models.states", "Write a network's hidden states.", **model)
    patch = command(
        "patch",
        "models.patch",
        "Put one sentence's states into another's run, and show what each recovers.",
        **model,
        base="the sentence that the network reads, in quotes",
        source="one with as many words, whose states are put in",
    )
    patch.add_argument(
        "--beside", action="append", default=[], metavar="MODEL", help="to show too; repeatable"
    )
    explore = command("explore", "models.explore", "Write a page for exploring networks' beliefs.")
    explore.add_argument("models", nargs="*", metavar="model", help="default: up to four networks")
    explore.add_argument("--to", dest="target", help="default: reports/STUDY/explore.html")
    for subparser in (trace, path):
        subparser.add_argument("words", nargs="+", metavar="sentence", help="or its beginning")
        subparser.add_argument(
            "--probe",
            dest="probes",
            action="append",
            default=[],
            help="a formula to follow; repeatable",
        )
    for subparser in (trace, path, patch):
        subparser.add_argument(
            "--plot", help="a .png, .pdf or .svg (default: under reports/STUDY/)"
        )
    trace.add_argument("--atoms", type=int, default=5, help="how many to show (default: 5)")
    states.add_argument("sentences", nargs="*", metavar="sentence", help="each in quotes")
    states.add_argument("--file", help="with a sentence on each line")
    states.add_argument("--to", dest="target", default="states.npy", help="default: states.npy")
    states.add_argument("--layer", default="-1", help="a number or a name (default: the top one)")
    for subparser in (trace, path, states, patch, explore):
        subparser.add_argument("--study", help="default: the latest study that has this model")
    compare = command(
        "compare",
        "runs.compare",
        "Set two studies side by side.",
        first="a study",
        second="another",
    )
    compare.add_argument("--response", help="a column of the scores (default: their headline)")
    compare.add_argument("--to", dest="folder", help="default: reports/FIRST/comparisons")
    export = command("export", "runs.export", "Write a benchmark, or files for dfs-tools and Mesh.")
    export.add_argument(
        "--benchmark", action="store_true", help="write JSON lines for a model of your own"
    )
    export.add_argument(
        "--study", help="default: the latest; with --benchmark, also a study's file or an archive"
    )
    export.add_argument("--to", dest="folder", help="default: reports/STUDY/export, or /benchmark")
    export.add_argument(
        "--split", type=int, help="default: the study's first; with --benchmark, all"
    )
    export.add_argument(
        "--space", type=int, help="default: the split's first; with --benchmark, all"
    )
    export.add_argument("--entities", action="store_true", help="include the entity vectors")
    score = command(
        "score",
        "benchmarks.score",
        "Score a model's outputs for an exported benchmark.",
        folder="the export, or its folder for one split and space",
    )
    score.add_argument("outputs", nargs="+", help="parquet, CSV or JSON lines files, or a folder")
    score.add_argument("--to", dest="target", help="a .csv file for each sentence's scores")
    bench = command(
        "bench", "bench.engines.bench", "Time a training step of each network in both engines."
    )
    bench.add_argument("architectures", nargs="*", help="default: those of workflow_config.yaml")
    bench.add_argument(
        "--steps", type=int, default=40, help="of torch; compiled takes more (default: 40)"
    )
    bench.add_argument(
        "--stages",
        action="store_const",
        dest="action",
        const="bench.stages.bench_stages",
        default="bench.engines.bench",
        help="instead, time the stages before training, at the paper's size and at ten times it",
    )
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the subcommand that the arguments name, and return the exit status."""
    arguments = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    passed_on = {"action": "folders.run", "arguments": arguments[1:]}
    # In a formula such as -win(heidi), the minus is negation. A space hides it from argparse.
    spaced = [f" {word}" if re.match(r"-[^-]*\(", word) else word for word in arguments]
    options = passed_on if arguments[0] == "run" else vars(_parser().parse_args(spaced))
    module, function = str(options.pop("action")).rsplit(".", 1)
    collect_rarely()
    os.environ["MPLBACKEND"] = "agg"  # a notebook's shell names a backend of its own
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

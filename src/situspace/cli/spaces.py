"""This module implements the subcommands `formula` and `heatmap`."""

import math
from pathlib import Path

from situspace.api.microworld import Microworld, open_world
from situspace.errors import SituspaceError


def open_source(world: str | None, study: str | None, space: str | None) -> Microworld:
    """Open the world that the options `--world`, `--study` and `--space` select."""
    # Each module is imported only where it is needed, so that the command answers quickly.
    if study and space:
        raise SituspaceError("--space cannot be combined with --study, which has its own")
    if study:
        from situspace.api.run import open_run

        return open_run(study).world
    from situspace.study.config_merge import read_config

    return open_world(world or str(read_config([], {})[0].data["world"]), space)


def check_picture(plot: str | None) -> None:
    """Fail if the name of the plot's file does not end in a supported format."""
    if plot and Path(plot).suffix.lower() not in (".png", ".pdf", ".svg"):
        raise SituspaceError(f"--plot {plot}: the name should end in .png, .pdf or .svg")


def show_warnings(warnings: list[str]) -> None:
    for warning in warnings:
        print(f"Warning: {warning}")
    if any("kind: situations" in warning for warning in warnings):
        print("To inspect such a space, leave out --study and --space.")


def formula(text: str, given: str | None, vector: bool, **source: str | None) -> None:
    """Print a formula's probability in the space and in the world, and its inference score."""
    world = open_source(**source)
    conditions = {"P(F)": None} | ({} if given is None else {"P(F given G)": given})
    in_space = {
        title: world.probability(text, condition) for title, condition in conditions.items()
    }
    if math.isnan(in_space.get("P(F given G)", 0)):
        raise SituspaceError(f"`{given}` is true in no unit of the space, so nothing follows")
    print(f"F:             {text.strip()}")
    if given is not None:
        print(f"G:             {given.strip()}")
    for title, condition in conditions.items():
        exact = world.world_probability(text, condition)
        in_world = "the world is too large to enumerate"
        if exact is not None:
            in_world = f"{exact:.4g} in the world"
        print(f"{title + ':':15}{in_space[title]:.4g} in the space; {in_world}")
    if given is not None:
        score = f"{world.inference(text, given):+.3f}".replace("+nan", "nan")
        print(f"Inference:     {score} in the space")
    if vector:
        print("Vector:       ", *(f"{value:.4g}" for value in world.vector(text)))


def heatmap(formulas: list[str], plot: str, **source: str | None) -> None:
    """Plot the inference scores between the formulas, or by default between all atoms."""
    from situspace.report.style import save_figure

    check_picture(plot)
    save_figure(open_source(**source).heat_map(formulas), Path(plot))
    print(f"Plot: {plot}")

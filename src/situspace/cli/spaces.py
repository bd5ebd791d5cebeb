"""This module has the subcommands `formula` and `heatmap`."""

import math
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from situspace.cli.output import picture_name, save_plot
from situspace.cli.worlds import Space, Study, World, chosen_world
from situspace.errors import SituspaceError


def formula(
    text: Annotated[str, Argument(help="a formula or a sentence, in quotes")],
    given: Annotated[str | None, Option(help="another")] = None,
    vector: Annotated[bool, Option("--vector", help="also print its vector")] = False,
    world: World = None,
    study: Study = None,
    space: Space = None,
) -> None:
    """Show a formula's probability and vector, and its inference score given another."""
    opened = chosen_world(world, study, space)
    conditions = {"P(F)": None} | ({} if given is None else {"P(F given G)": given})
    in_space = {
        title: opened.probability(text, condition) for title, condition in conditions.items()
    }
    if math.isnan(in_space.get("P(F given G)", 0)):
        raise SituspaceError(f"`{given}` is true in no unit of the space, so nothing follows")
    print(f"F:             {text.strip()}")
    if given is not None:
        print(f"G:             {given.strip()}")
    for title, condition in conditions.items():
        exact = opened.world_probability(text, condition)
        in_world = "the world is too large to enumerate"
        if exact is not None:
            in_world = f"{exact:.4g} in the world"
        print(f"{title + ':':15}{in_space[title]:.4g} in the space; {in_world}")
    if given is not None:
        score = f"{opened.inference(text, given):+.3f}".replace("+nan", "nan")
        print(f"Inference:     {score} in the space")
    if vector:
        print("Vector:       ", *(f"{value:.4g}" for value in opened.vector(text)))


def heatmap(
    formulas: Annotated[list[str] | None, Argument(help="default: every atom")] = None,
    plot: Annotated[str, Option(help=".png, .pdf or .svg", callback=picture_name)] = "heatmap.png",
    world: World = None,
    study: Study = None,
    space: Space = None,
) -> None:
    """Plot the inference scores between atoms."""
    save_plot(chosen_world(world, study, space).heat_map(formulas or ()), Path(plot))

"""`formula` and `heatmap`."""

import math
from pathlib import Path

from situspace.errors import SituspaceError
from situspace.inspection.microworld import Microworld, open_world


def open_source(world: str | None, study: str | None, space: str | None) -> Microworld:
    # Each import is made only where it is needed, for a question should be answered at once.
    if study and space:
        raise SituspaceError("--space cannot be combined with --study, which has its own")
    if study:
        from situspace.inspection.run import open_run

        return open_run(study).world
    from situspace.study.layers import read_config

    config = read_config([], {}).data
    chosen = isinstance(config["space"], dict) and config["space"].get("kind") == "situations"
    return open_world(world or str(config["world"]), space or ("situations" if chosen else None))


def check_picture(plot: str | None) -> None:
    if plot and Path(plot).suffix.lower() not in (".png", ".pdf", ".svg"):
        raise SituspaceError(f"--plot {plot}: the name should end in .png, .pdf or .svg")


def show_warnings(warnings: list[str]) -> None:
    for warning in warnings:
        print(f"Warning: {warning}")
    if any("kind: situations" in warning for warning in warnings):
        print("Without --study, `--space situations` does the same.")


def formula(text: str, given: str | None, vector: bool, **source: str | None) -> None:
    world = open_source(**source)
    print(f"Probability:  {world.probability(text):.4g}")
    if given is not None:
        after, score = world.probability(text, given), world.inference(text, given)
        if math.isnan(after):
            raise SituspaceError(f"`{given}` is true in no unit of the space, so nothing follows")
        print(f"Given:        {after:.4g}\nInference:    {score:+.3f}".replace("+nan", "nan"))
    if vector:
        print("Vector:      ", *(f"{value:.4g}" for value in world.vector(text)))


def heatmap(formulas: list[str], plot: str, **source: str | None) -> None:
    from situspace.report.style import save_figure

    check_picture(plot)
    save_figure(open_source(**source).heat_map(formulas), Path(plot))
    print(f"Plot: {plot}")

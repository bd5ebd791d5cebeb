"""The subcommand `bench` times the training engines, or the stages before training."""

from typing import Annotated

from typer import Argument, Option

from situspace.errors import SituspaceError

_STAGES = "instead, time the stages before training, at the paper's size and at ten times it"


def bench(
    architectures: Annotated[
        list[str] | None, Argument(help="default: those of workflow_config.yaml")
    ] = None,
    steps: Annotated[int, Option(help="of torch; compiled takes more")] = 40,
    stages: Annotated[bool, Option("--stages", help=_STAGES)] = False,
) -> None:
    """Time a training step of each network in both engines."""
    if stages and architectures:
        raise SituspaceError("--stages trains nothing, and so takes no architectures")
    if stages:
        from situspace.cli.bench.stages import bench_stages

        bench_stages()
    else:
        from situspace.cli.bench.engines import bench_engines

        bench_engines(architectures or [], steps)

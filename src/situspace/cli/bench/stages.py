"""This module implements `bench --stages`, which times the stages before training.

It times each stage from the world to the baselines, at the paper's size and at ten times that size.
"""

import time
from collections.abc import Callable
from typing import TypeVar

import pandas as pd
from threadpoolctl import threadpool_limits

from situspace.analysis.baselines import score_baselines
from situspace.analysis.leakage import audit_leakage
from situspace.api.materials import Materials
from situspace.space.build import competitive_space
from situspace.space.vectors import Space
from situspace.study.config import load_study
from situspace.world.sampling import Samples, UnmixedError

Result = TypeVar("Result")
WORLDS = {1: "frank2009", 10: "frank2009_tenfold"}
_WARM_UP = "template"


def measure(world: str, scale: int) -> tuple[dict[str, int], dict[str, float]]:
    """Return a world's sizes, and the CPU seconds of each stage.

    The competitive layer is trained on `scale` times the usual number of samples.
    """
    study = load_study(overrides={"extends": "paper", "world": world})
    settings, seconds = study.settings, {}
    settings.space.samples *= scale

    def timed(stage: str, work: Callable[[], Result]) -> Result:
        start = time.process_time()
        result = work()
        seconds[stage] = time.process_time() - start
        return result

    def sample() -> Samples:
        try:
            return materials.drawn
        except UnmixedError as error:  # only the time matters here
            return error.samples

    materials = timed("world", lambda: Materials(study))
    built = materials.identities.world
    drawn = timed("samples", sample)
    vectors, _ = timed("space", lambda: competitive_space(built, drawn.samples, settings.space, 0))
    corpus = timed("corpus", lambda: materials.corpus)
    sentences, competitors = timed("competitors", lambda: materials.evaluated)
    timed("leakage", lambda: audit_leakage(corpus, built, settings.splits))
    timed(
        "floors",
        lambda: score_baselines(sentences, competitors, [Space(vectors)], settings.tested_pairs),
    )
    sizes = {
        "atoms": len(built.atoms),
        "situations": len(drawn.situations),
        "layer's samples": settings.space.samples,
        "sentences": len(corpus),
        "meanings": corpus["formula"].nunique(),
        "competitors": len(competitors),
    }
    return sizes, seconds


def bench_stages() -> None:
    """Print the sizes and the times of both worlds, with their ratios."""
    with threadpool_limits(1):  # idle threads spin, which would count as CPU time
        measure(_WARM_UP, 1)  # so that compiling is not charged to the smaller world
        found = [measure(world, scale) for scale, world in WORLDS.items()]
    for title, columns in zip(("size", "CPU seconds"), zip(*found, strict=True), strict=True):
        table = pd.DataFrame(dict(zip(WORLDS.values(), columns, strict=True)))
        table["ratio"] = table.iloc[:, 1] / table.iloc[:, 0]
        print(table.rename_axis(columns=title).to_string(float_format="{:.2f}".format), end="\n\n")

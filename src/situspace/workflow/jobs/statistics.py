"""These jobs fit the mixed model of each test group and phase, and join the fits."""

import logging
import time
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from situspace.analysis.fit_files import fit_content, fit_identity, read_fits
from situspace.analysis.mixed_models import COLUMNS, fit_mixed_model
from situspace.analysis.r_bridge import r_versions
from situspace.io.files import read_json, read_table
from situspace.store.stamps import Stamp
from situspace.study.archives import open_archive

log = logging.getLogger(__name__)


def preload(_study: object, arguments: dict[str, Any]) -> None:
    if arguments and not arguments["archive"]:
        _warm_up()


@cache
def _warm_up() -> None:
    """R's first fit takes a second longer, to load and look up its methods."""
    names = ["architecture", "objective", "split", "seed", "sentence"]
    levels = [["a", "b"], ["truth", "entities"], [1, 2], range(2), range(4)]
    rows = pd.MultiIndex.from_product(levels, names=names).to_frame(index=False)
    rows = rows.assign(group="g", phase="test", advantage=np.sin(rows.index**2))
    fit_mixed_model(rows, "g", "test", {"a": True, "b": False}, select=False)


def fit_one(
    response: str,
    group: str,
    phase: str,
    recurrent: list[tuple[str, bool]],
    formula: str,
    select: bool,
    correlate: bool,
    alpha: float,
    seed: int,
    scores: Path,
    fit: Path,
    stamp: Stamp,
    like: Path | None = None,
    archive: Path | None = None,
    drawn: bool = False,
    method: str = "paper",
) -> None:
    """Take the formula of the fit `like`, if there is one. `archive` may have the whole fit."""
    rows = read_table(scores)
    formula = read_fits([like], "selection")["formula"][0] if like else formula
    options = [recurrent, formula, select, correlate, alpha, seed]
    # Without the method, an identity is that of a fit by the paper's selection or a pinned formula.
    # Older archives also give it to unselected models that lack terms, which must not be found.
    if method != "paper" or not (select or formula):
        options.append(method)
    identity = fit_identity(rows, group, phase, response, options)
    content = open_archive(archive).fits().get(identity) if archive else None
    if content is None:
        content = fit_content(
            fit_mixed_model(
                rows,
                group,
                phase,
                dict(recurrent),
                response=response,
                method=method,
                formula=formula,
                select=select,
                correlate=correlate,
                alpha=alpha,
                seed=seed,
                drawn=drawn,
            ),
            r_versions(),
        )
    (outcome,) = content["selection"]
    log.info("%s ~ %s (%.0f s of CPU)", response, outcome["formula"], time.process_time())
    if outcome["warnings"]:
        log.info("R warned: %s", outcome["warnings"])
    if not outcome["fitted"]:
        log.info("No model of %s (%s, %s): %s.", response, group, phase, outcome["reason"])
    stamp.write_json(fit, content | {"fit": identity})


def join_fits(
    fits: list[Path], tables: list[Path], stamp: Stamp, versions: Path | None = None
) -> None:
    for name, path in zip(COLUMNS, tables, strict=True):
        stamp.write_table(path, read_fits(fits, name))
    if versions:
        stamp.write_json(versions, read_json(fits[0])["versions"])

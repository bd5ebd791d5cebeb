"""These jobs fit the mixed models of the scores, and the contrasts between conditions."""

import time
from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd

from situspace.analysis.fit_files import fit_identity, read_fits, tables_identity
from situspace.analysis.item_contrasts import item_contrasts
from situspace.analysis.mixed_models import COLUMNS, fit_mixed_model
from situspace.analysis.r_bridge import r_versions
from situspace.io.digests import derive_seed, digest
from situspace.io.files import read_json, write_json
from situspace.io.fingerprints import fingerprint
from situspace.store.stamps import Record
from situspace.workflow.job import Job, log
from situspace.workflow.plan import Plan


def preload(plan: Plan) -> None:
    fingerprint(__name__.removeprefix("situspace."))  # which parses all that this module imports
    if plan.models and plan.study.settings.tested_splits:
        _warm_up()


@cache
def _warm_up() -> None:
    """R's first fit takes a second longer, to load and look up its methods."""
    names = ["architecture", "objective", "split", "seed", "sentence"]
    levels = [["a", "b"], ["truth", "entities"], [1, 2], range(2), range(4)]
    rows = pd.MultiIndex.from_product(levels, names=names).to_frame(index=False)
    rows = rows.assign(group="g", phase="test", advantage=np.sin(rows.index**2))
    fit_mixed_model(rows, "g", "test", {"a": True, "b": False}, select=False)


def write_fit(job: Job, identity: str, fit: Callable[[], Record], code: str = __name__) -> Record:
    """Write the job's first output. A fit to the same data comes from the archive or the store."""
    own = digest(identity, fingerprint(code.removeprefix("situspace.")))
    kept = job.store.folder / "fits" / f"{own}.json"
    if not (content := job.study.archive and job.study.archive.fits().get(identity)):
        if not kept.exists():
            write_json(kept, {"content": fit()})
        content = read_json(kept)["content"]
    job.stamp.write_json(job.outputs[0], content | {"fit": identity})
    return content


def mixed_model(job: Job, response: str, phase: str, group: str) -> None:
    """A model of the shortfall takes its formula from the fit among the inputs."""
    rows, settings, chosen = job.read("scores"), job.settings, job.settings.statistics
    like = read_fits(job.inputs[1:], "selection")["formula"]
    formula = like[0] if len(like) else chosen.formulas.get(phase, {}).get(group) or ""
    recurrent = {name: settings.networks[name].is_recurrent for name in settings.architectures}
    options: Record = {
        "formula": formula,
        "select": chosen.selection,
        "correlate": chosen.correlate_slopes,
        "alpha": chosen.alpha,
        "seed": derive_seed(settings.seed, "statistics", group, phase),
    }
    # Without the method, an identity is that of a fit by the paper's selection or a pinned formula.
    # Older archives also give it to unselected models that lack terms, which must not be found.
    if chosen.method != "paper" or not (chosen.selection or formula):
        options["method"] = chosen.method
    identity = fit_identity(rows, group, phase, response, [[*recurrent.items()], *options.values()])
    options |= {"response": response, "drawn": bool(settings.draws)}

    def fit() -> Record:
        tables = fit_mixed_model(rows, group, phase, recurrent, **options).items()
        return {"versions": r_versions()} | {name: it.to_dict("records") for name, it in tables}

    (outcome,) = write_fit(job, identity, fit)["selection"]
    log.info("%s ~ %s (%.0f s of CPU)", response, outcome["formula"], time.process_time())
    if outcome["warnings"]:
        log.info("R warned: %s", outcome["warnings"])
    if not outcome["fitted"]:
        log.info("No model of %s (%s, %s): %s.", response, group, phase, outcome["reason"])


def statistics(job: Job) -> None:
    for name, path in zip(COLUMNS, job.outputs, strict=False):
        job.stamp.write_table(path, read_fits(job.inputs, name))
    _write_versions(job, read_json(job.inputs[0]))


def contrasts(job: Job) -> None:
    rows, states = job.read("measures"), job.study.state_measures

    def fit() -> Record:
        return {"contrasts": item_contrasts(rows, states).to_dict("list"), "versions": r_versions()}

    content = write_fit(job, tables_identity("item_contrasts", [rows], states), fit)
    job.write("item_contrasts", pd.DataFrame(content["contrasts"]))
    _write_versions(job, content)


def _write_versions(job: Job, fit: Record) -> None:
    if path := job.files.get("versions.json"):
        job.stamp.write_json(path, fit["versions"])

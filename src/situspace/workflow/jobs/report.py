"""These jobs make a table or a figure, the methods paragraph, and the page that shows them all."""

from dataclasses import replace
from functools import cache
from io import BytesIO

from situspace.analysis.item_contrasts import BY_LME4
from situspace.io.files import read_json, read_metadata, write_text
from situspace.report.catalogue import catalogue
from situspace.report.formats import markdown
from situspace.report.methods import RunFacts, methods
from situspace.report.page import render_page
from situspace.report.results import Results
from situspace.report.style import panels, styled
from situspace.report.writing import write_item
from situspace.study.stored_run import run_warnings
from situspace.workflow.job import Job
from situspace.workflow.plan import Plan

_ANALYSES = {"groups": "selection", "contrasts": "item_contrasts", "trials": "human_fits"}


def preload(plan: Plan) -> None:
    catalogue(plan.study)  # which parses the world's files
    _warm_up()


@cache
@styled
def _warm_up() -> None:
    """The first figure that is saved loads the style, the writers and the fonts."""
    figure, _ = panels(1, 1, (1, 1))
    for kind in ("pdf", "png"):
        figure.savefig(BytesIO(), format=kind)


def item(job: Job, name: str) -> None:
    wanted, (part, *files) = catalogue(job.study)[name], job.outputs
    narrowed = {} if wanted.any_split else {"splits": job.settings.tested_splits}
    study = replace(job.study, settings=job.settings.model_copy(update=narrowed))
    results = Results(study, dict(zip(wanted.inputs, job.inputs, strict=True)))
    job.stamp.write_json(part, write_item(wanted, results, files))


def paragraph(job: Job) -> None:
    """The paragraph names an analysis only if it is among the inputs, and has a result."""
    fits = {key: job.read(it) for key, it in _ANALYSES.items() if f"{it}.parquet" in job.files}
    analyses = {key for key, table in fits.items() if (table["reason"] == "").any()}
    if "contrasts" in fits and any(BY_LME4 in text for text in fits["contrasts"]["remarks"]):
        analyses.add("unbalanced contrasts")
    versions = read_metadata(job.table("human_fits"))["versions"] if "trials" in fits else {}
    versions = read_json(job.files["versions.json"]) if "versions.json" in job.files else versions
    units, archived = [*map(len, job.vectors)], len(job.plan.trials) - len(job.plan.models)
    facts = RunFacts(
        job.world, job.read("corpus"), units, job.plan.versions, archived, analyses, versions
    )
    text, references = methods(job.study, facts)
    lines = ["# Methods", markdown(text), "## References", *map(markdown, references)]
    write_text(job.files["methods.md"], "\n\n".join(lines) + "\n")
    job.stamp.write_json(job.files["methods.json"], {"paragraph": text, "references": references})


def page(job: Job) -> None:
    items = [item for item in catalogue(job.study).values() if item.shown]
    parts = {path.stem: read_json(path) for path in job.inputs if path.suffix == ".json"}
    pictures = {path.stem: path.read_bytes() for path in job.inputs if path.suffix == ".png"}
    warnings, text = run_warnings(job.study, job.plan.stamped), parts.pop("methods")
    html = render_page(
        job.study, items, parts, pictures, warnings, text, "explore.html" in job.files
    )
    write_text(job.outputs[0], html)

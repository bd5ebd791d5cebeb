"""Each table and figure of the report is a step, and so is the page that shows them."""

from dataclasses import replace
from pathlib import Path

from situspace.io.digests import digest, file_checksum
from situspace.io.fingerprints import fingerprint
from situspace.io.locations import PACKAGE
from situspace.report.explorer.page import SOURCES, usual_models
from situspace.report.report_item import ReportItem
from situspace.study.claims import ITEM_CLAIMS
from situspace.study.paper_method import PaperMethod
from situspace.workflow.pipeline import Pipeline
from situspace.workflow.steps import Activity, Files, Step, Steps

# These settings say how or where to work, or reach an item through its inputs.
_NOT_SHOWN = {"world", "networks", "training", "release", "archive", "retrain"}
_NOT_SHOWN |= {"question", "items", "frequencies", "claims", "archive_every"}


def report_steps(pipeline: Pipeline, items: dict[str, ReportItem], earlier: Steps) -> Steps:
    paths, steps = pipeline.paths, {}
    made = {path: step.identity for step in earlier.values() for path in step.writes}
    shown, job = _shown_settings(pipeline), fingerprint("workflow.jobs.report_item")
    for item in (item for item in items.values() if not item.lacking):
        names = (f"{item.name}.csv", "claims.yaml", "cell_means.csv", "score.csv", ITEM_CLAIMS)
        references = [pipeline.study.references.get(name, ("", ""))[1] for name in names]
        steps[f"make_{item.kind} {item.name}"] = Step(
            "report_item.run",
            digest(item.describe(), shown, [made[path] for path in item.inputs], references),
            {"inputs": item.inputs},
            {"part": paths.page_part(item.name), "files": paths.item_files(item.kind, item.name)},
            {"name": item.name},
            Activity.REPORT,
            code=digest(job, fingerprint(item.maker_module.removeprefix("situspace."))),
        )
    steps |= {"methods": _methods(pipeline, items, made, shown)} | _explorer(pipeline, made)
    return steps | {"page": _page(pipeline, items, earlier | steps)}


def _methods(
    pipeline: Pipeline, items: dict[str, ReportItem], made: dict[Path, str], shown: str
) -> Step:
    """The paragraph names an analysis only if the report has it, and so waits for it."""
    paths, settings = pipeline.paths, pipeline.settings
    analyses = {
        "groups": ("selection", settings.tested_splits),
        "contrasts": ("item_contrasts", not items["table_contrasts"].lacking),
        "trials": ("human_fits", not items["table_human_slopes"].lacking),
    }
    inputs: Files = {key: paths.statistics(name) for key, (name, has) in analyses.items() if has}
    inputs |= {"r_versions": pipeline.r_versions} if inputs.keys() - {"trials"} else {}
    inputs |= pipeline.tables("corpus") | {"spaces": pipeline.spaces}
    outputs: Files = {"part": paths.page_part("methods"), "text": paths.methods}
    step = Step("methods.run", "", inputs, outputs, {"archived": len(pipeline.archived)})
    told = [settings.world, bool(settings.release), settings.from_release, step.arguments]
    results = [made[path] for path in (*step.reads, paths.table("histories"))]
    identity = digest(shown, told, results, pipeline.identities.items)
    return replace(step, identity=identity, activity=Activity.REPORT)


def _explorer(pipeline: Pipeline, made: dict[Path, str]) -> Steps:
    if not (trials := usual_models(pipeline.local_trials.values())):
        return {}
    paths, known = pipeline.paths, pipeline.identities
    checkpoints = [paths.trained(trial)[1] for trial in trials]
    spaces = [paths.space(trial.space_index) for trial in trials]
    labels = [pipeline.settings.label(trial.key.architecture) for trial in trials]
    labels += [group.label or name for name, group in known.groups.items()]
    items = [item.sentence for item in pipeline.study.items]
    models = [(str(trial), made[path]) for trial, path in zip(trials, checkpoints, strict=True)]
    modules = (path for trial in trials for path in known.module_files(trial.key.architecture))
    labels += sorted({key.objective for key in pipeline.settings.models})
    names = ("situations", "samples", "sentences", "competitors")
    tables = {name: paths.table(name) for name in names}
    step = Step(
        "explore.run",
        digest(pipeline.settings.study, models, labels, items, [made[t] for t in tables.values()]),
        tables | {"checkpoints": checkpoints, "spaces": spaces},
        {"part": paths.page_part("explore"), "page": paths.explorer},
        {"trials": trials},
        Activity.REPORT,
        code=digest(fingerprint("workflow.jobs.explore"), [*map(file_checksum, SOURCES)]),
        user_files={str(path): known.contents(path) for path in modules},
    )
    return {"explore": step}


def _shown_settings(pipeline: Pipeline) -> str:
    """Return a digest of all the settings that any item may show."""
    settings, known = pipeline.settings, pipeline.identities
    networks = [
        (
            settings.networks[name].model_dump(),
            settings.training_config(name).model_dump(),
            [known.files[str(path)] for path in known.module_files(name)],
            list(settings.networks).index(name),  # which decides its colour
        )
        for name in settings.architectures
    ]
    labels = {name: group.label or name for name, group in known.groups.items()}
    shown = settings.model_dump(exclude=_NOT_SHOWN)
    paper = PaperMethod(pipeline.study)
    compared = [paper.settings, paper.keys, sorted(paper.labels)]
    # Whether the claims are the study's own decides which are judged.
    scored = [pipeline.study.headline, bool(settings.claims)]
    return digest(shown, networks, known.sentences, labels, compared, scored)


def _page(pipeline: Pipeline, items: dict[str, ReportItem], earlier: Steps) -> Step:
    paths, settings = pipeline.paths, pipeline.settings
    listed = [item for item in items.values() if item.shown]
    present = [item for item in listed if not item.lacking]
    figures = [item.name for item in present if item.kind == "figure"]
    template = file_checksum(PACKAGE / "report" / "page.html.j2")
    return Step(
        "page.run",
        digest(
            [step.identity for step in earlier.values()],
            [item.describe() for item in listed],
            [settings.world, settings.question, pipeline.study.notes],
            [group.description for group in pipeline.identities.groups.values()],
        ),
        {
            "parts": [paths.page_part(item.name) for item in present],
            "images": [paths.item_files("figure", name)[-1] for name in figures],
            "methods": paths.page_part("methods"),
        },
        {"part": paths.page_part("index"), "page": paths.page},
        {"has_explorer": "explore" in earlier},
        Activity.REPORT,
        after=[paths.table("histories")],  # it warns of models that have not learnt
        code=digest(fingerprint("workflow.jobs.page"), template),
    )

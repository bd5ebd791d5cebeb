"""This names the folders of the report's parts, as planning.py does for the pipeline's stages."""

from pathlib import Path

from situspace.io.digests import digest, file_checksum
from situspace.io.fingerprints import fingerprint
from situspace.report.abstract import TEMPLATES
from situspace.report.catalogue import catalogue
from situspace.report.explorer.page import SOURCES
from situspace.report.paper_method import PaperMethod
from situspace.study.identities import Identities
from situspace.workflow.plan import Plan

# These settings say how or where to work, or reach an item through its inputs.
_NOT_SHOWN = {"world", "networks", "training", "release", "archive", "retrain"}
_NOT_SHOWN |= {"question", "items", "frequencies", "claims", "archive_every"}


def report_folders(plan: Plan, known: Identities) -> dict[str, Path]:
    """Every part counts as made from all the stages, since each takes only seconds."""
    study, settings = plan.study, plan.study.settings
    stages = [plan.identity_of(folder) for folder in [*plan.folders.values(), *plan.spaces]]
    references = {name: text for name, (_, text) in study.references.items()}
    shown = digest(stages, references, _shown_settings(plan, known))
    templates = [file_checksum(path) for path in sorted([*TEMPLATES.iterdir(), *SOURCES])]
    earlier = [folder.suffix for folder in plan.folders.values()], templates

    def folder(stage: str, identity: str, *modules: str) -> Path:
        code = digest(earlier, [fingerprint(module) for module in modules])
        return study.paths.stages / stage / f"{identity}.{code[:8]}"

    items, job = catalogue(study).values(), "workflow.jobs.report"
    folders = {
        item.name: folder(
            item.kind,
            digest(shown, item.describe()),
            job,
            item.maker_module.removeprefix("situspace."),
        )
        for item in items
        if not item.lacking
    }
    told = [settings.world, bool(settings.release), settings.from_release, study.notes]
    groups = [group.description for group in known.groups.values()]
    page = [settings.question, told, groups, [item.describe() for item in items]]
    makers = sorted({item.maker_module.removeprefix("situspace.") for item in items})
    return folders | {
        "methods": folder("methods", digest(shown, told), job),
        "explore": folder("explore", shown, "workflow.jobs.explore"),
        "page": folder("page", digest(shown, page), job, *makers),
    }


def _shown_settings(plan: Plan, known: Identities) -> str:
    """Return a digest of all the settings that any item may show."""
    settings = plan.study.settings
    networks = [
        (
            settings.networks[name].model_dump(),
            settings.training_config(name).model_dump(),
            list(settings.networks).index(name),  # which decides its colour
        )
        for name in settings.architectures
    ]
    labels = {name: [it.label or name, it.modifiers] for name, it in known.groups.items()}
    paper = PaperMethod(plan.study)
    compared = [paper.settings, paper.keys, sorted(paper.labels)]
    # Whether the claims are the study's own decides which are judged.
    own_claims = bool(settings.claims)
    return digest(settings.model_dump(exclude=_NOT_SHOWN), networks, labels, compared, own_claims)

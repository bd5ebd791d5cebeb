"""The report's steps: each item's inputs, outputs and identity."""

from dataclasses import asdict
from functools import cached_property
from pathlib import Path

from situspace.errors import SituspaceError
from situspace.io.digests import digest, file_checksum
from situspace.io.fingerprints import fingerprint
from situspace.io.locations import PACKAGE
from situspace.report.catalogue import ReportItem, catalogue
from situspace.study.claims import ITEM_CLAIMS
from situspace.workflow.plan import Plan, Steps
from situspace.workflow.steps import Step

_SUFFIXES = {"table": ("csv", "md", "tex"), "figure": ("pdf", "png")}
_OTHER_TARGETS = {
    "all": "The statistics, every table and figure, and index.html (the default)",
    "scores": "Train and score all models; needs no R",
    "measures": "Measure the study's items word by word; needs no R",
    "fidelity": "How faithful the spaces are to the world",
    "statistics": "The ANOVA, Tukey and entity-effect tables as parquet",
    "archive": "Add the finished models to reports/<study>/archive/",
}


class ReportPlan:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._paths = plan, plan.paths
        self.items = catalogue(plan.study, plan.groups)
        self.available = [item for item in self.items.values() if not item.lacking]
        self.shown = [item for item in self.available if item.shown]

    def names(self, kind: str) -> list[str]:
        return [name for name, item in self.items.items() if item.kind == kind]

    def files(self, kind: str, name: str) -> list[Path]:
        return [self._paths.report / f"{kind}s" / f"{name}.{end}" for end in _SUFFIXES[kind]]

    def needs(self, name: str) -> list[Path]:
        item, paths = self.items[name], []
        if item.lacking:
            raise SituspaceError(
                f"the study '{self._plan.settings.study}' has no {name}: {item.lacking}."
            )
        for need in item.needs.split():
            response, _, phase = need.partition(":")
            cells = [self._paths.cell(response, group, phase) for group in self._plan.groups]
            tables = self._plan.spaces if need == "spaces" else [self._paths.table(need)]
            paths += cells if phase else tables
        return paths

    def outputs(self, item: ReportItem) -> list[Path]:
        return [self._paths.page_part(item.name), *self.files(item.kind, item.name)]

    def target(self, name: str) -> list[Path]:
        return [*self.needs(name), *self.outputs(self.items[name])]

    @property
    def parts(self) -> list[Path]:
        return [self._paths.page_part(item.name) for item in self.shown]

    @property
    def images(self) -> list[Path]:
        return [self.outputs(item)[-1] for item in self.shown if item.kind == "figure"]

    @cached_property
    def _shown(self) -> str:
        """An item may show any setting, but for those that only say how or where to work."""
        settings, known = self._plan.settings, self._plan.identities
        hidden = {"world", "networks", "training", "release", "archive", "retrain"}
        hidden |= {"question", "items", "frequencies"}
        shown = settings.model_dump(exclude=hidden)
        networks = [
            (settings.networks[name].model_dump(), settings.training_config(name).model_dump())
            for name in settings.architectures
        ]
        order = list(settings.networks)  # which decides the colours
        colours = [order.index(name) for name in settings.architectures]
        return digest(shown, networks, colours, known.sentences, known.design.labels)

    @cached_property
    def steps(self) -> Steps:
        plan, steps = self._plan, {}
        made = {path: step.identity for step in plan.steps.values() for path in step.outputs}
        modules = {
            str(p) for a in plan.settings.architectures for p in plan.identities.module_files(a)
        }
        files = {path: plan.identities.files[path] for path in sorted(modules)}
        job = fingerprint("workflow.jobs.report_item")
        for item in self.available:
            names = (f"{item.name}.csv", "claims.yaml", "cell_means.csv", "score.csv", ITEM_CLAIMS)
            references = [plan.study.references.get(name, ("", ""))[1] for name in names]
            inputs = [made[path] for path in self.needs(item.name)]
            steps[f"report_item {item.name}"] = Step(
                "report_item",
                self.outputs(item),
                digest(asdict(item), self._shown, inputs, references, list(files.values())),
                {"item": item},
                code=digest(job, fingerprint(f"report.{item.maker.rpartition('.')[0]}")),
            )
        items = [item for item in self.items.values() if item.shown]
        template = file_checksum(PACKAGE / "report" / "page.html.j2")
        steps["page"] = Step(
            "page",
            [self._paths.page_part("index"), self._paths.report / "index.html"],
            digest(
                [s.identity for s in steps.values()],
                [*map(asdict, items)],
                [plan.settings.world, plan.settings.question, plan.study.notes],
                [group.description for group in plan.identities.design.groups.values()],
                list(made.values()),
            ),
            {"items": items, "training_code": plan.training_code},
            code=digest(fingerprint("workflow.jobs.page"), template, plan.training_code),
        )
        return steps

    @property
    def listing(self) -> str:
        titles = _OTHER_TARGETS | {
            name: item.title + (f" (not in this study: {item.lacking})" if item.lacking else "")
            for name, item in self.items.items()
        }
        return "\n".join(f"{name:20} {title}" for name, title in titles.items())

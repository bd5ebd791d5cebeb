"""What the report's rules need: each item's inputs, outputs and recipe."""

from dataclasses import asdict
from pathlib import Path

from situspace.digests import digest, file_checksum
from situspace.report.catalogue import Item, catalogue
from situspace.resources import PACKAGE
from situspace.study.references import reference_file
from situspace.workflow.fingerprints import fingerprint
from situspace.workflow.launch import stop
from situspace.workflow.plan import Plan, Wildcards

_SUFFIXES = {"table": ("csv", "md", "tex"), "figure": ("pdf", "png")}
_OTHER_TARGETS = {
    "all": "The statistics, every table and figure, and index.html (the default)",
    "scores": "Train and score all models; needs no R",
    "statistics": "The ANOVA, Tukey and entity-effect tables as parquet",
    "archive": "Add the finished models to reports/<study>/archive/",
}


class ReportPlan:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._paths = plan, plan.paths
        self.items = catalogue(plan.study, plan.groups)
        self.available = [item for item in self.items.values() if not item.lacking]
        settings = plan.settings
        shown = settings.model_dump(include={"architectures", "entities", "splits", "seeds"})
        self._shared = digest(
            shown,
            (list(settings.networks), settings.statistics.alpha, settings.space.units),
            [settings.networks[name].model_dump() for name in settings.architectures],
            [settings.training_of(name) for name in settings.architectures],
            (plan.recipes.competitors, plan.recipes.design.labels),
        )

    def files(self, kind: str, name: str) -> list[Path]:
        files = [self._paths.report / f"{kind}s" / f"{name}.{end}" for end in _SUFFIXES[kind]]
        return [*files, self._paths.page_part(name)] if kind == "table" else files

    def _item(self, name: str) -> Item:
        item = self.items[name]
        if item.lacking:
            stop(f"the study '{self._plan.settings.study}' has no {name}: {item.lacking}.")
        return item

    def _needs(self, name: str) -> list[Path]:
        paths = []
        for need in self._item(name).needs.split():
            response, _, phase = need.partition(":")
            cells = [self._paths.cell(response, group, phase) for group in self._plan.groups]
            paths += cells if phase else [self._paths.table(need)]
        return paths

    def needs(self, wildcards: Wildcards) -> list[Path]:
        return self._needs(wildcards.item)

    def target(self, name: str) -> list[Path]:
        """With its inputs, so that a table kept in git is computed anew, not taken on trust."""
        return [*self.files(self.items[name].kind, name), *self._needs(name)]

    @property
    def everything(self) -> list[Path]:
        return [path for item in self.available for path in self.target(item.name)]

    def recipe(self, wildcards: Wildcards) -> str:
        item = self._item(wildcards.item)
        names = (f"{item.name}.csv", "claims.yaml", "cell_means.csv")
        references = [reference_file(self._plan.study, name) for name in names]
        return self._plan.recipe(
            "report_item",
            fingerprint(f"report.{item.maker.split('.')[0]}"),
            asdict(item),
            self._shared,
            [file_checksum(path) for path in references if path],
        )

    @property
    def page_recipe(self) -> str:
        items = [asdict(item) for item in self.items.values()]
        template = file_checksum(PACKAGE / "report" / "page.html.j2")
        return self._plan.recipe("page", template, self._shared, items, self._plan.settings.world)

    @property
    def listing(self) -> str:
        titles = _OTHER_TARGETS | {
            name: item.title + (f" (not in this study: {item.lacking})" if item.lacking else "")
            for name, item in self.items.items()
        }
        return "\n".join(f"{name:20} {title}" for name, title in titles.items())

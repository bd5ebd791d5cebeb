"""A plan lists a study's steps and targets. Each step is named after its rule and wildcards."""

import os
import platform
from functools import cached_property
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from situspace.errors import SituspaceError
from situspace.io.digests import digest
from situspace.io.revision import revision
from situspace.report.catalogue import catalogue
from situspace.report.explorer.page import NO_MODELS
from situspace.store.stamps import Record
from situspace.study.archives import open_destination
from situspace.study.definition import StudyDefinition
from situspace.workflow.pipeline import Pipeline
from situspace.workflow.report_steps import report_steps
from situspace.workflow.steps import Step, Steps

_PACKAGES = (
    "snakemake",
    "torch",
    "numpy",
    "scipy",
    "pandas",
    "pyarrow",
    "numba",
    "nltk",
    "z3-solver",
)
_TARGETS = {
    "all": "The statistics, every table and figure, and index.html (the default)",
    "scores": "Train and score all models; needs no R",
    "measures": "Measure the study's items word by word; needs no R",
    "fidelity": "How faithful the spaces are to the world",
    "statistics": "The ANOVA, contrast and entity-effect tables as parquet",
    "methods": "A paragraph on the study's methods, in methods.md",
    "explore": "A page that shows what the networks believe, word by word; needs no R",
    "archive": "Add the models, baselines and finished fits to reports/<study>/archive/",
}


class Plan(Pipeline):
    """This adds the report, and what the run records of itself, to the pipeline's steps."""

    def __init__(self, study: StudyDefinition) -> None:
        super().__init__(study)
        self.items = catalogue(study)

    @cached_property
    def results(self) -> Steps:
        """Return the steps whose outputs are stamped, and so can be current."""
        steps = self.pipeline_steps()
        return steps | report_steps(self, self.items, steps)

    @cached_property
    def steps(self) -> Steps:
        gathered = self.tables("scores", "histories")
        gathered |= self.tables("floors") if self.settings.tested_splits else {}
        gathered |= {"measures": self.measures, "spaces": self.spaces}
        return self.results | {
            "start": Step("start.run", "", outputs={"config": self.paths.config}),
            # The archive is no output, because Snakemake would delete it before adding to it.
            "archive": Step("archive.run", "", gathered),
        }

    def require(self, name: str) -> Step:
        """Return a step that is wanted, or say before any job why the study cannot have it."""
        if name == "archive":
            open_destination(self.study, self.identities)
        if name == "explore" and name not in self.steps:
            raise SituspaceError(f"the study '{self.settings.study}' has no explorer: {NO_MODELS}.")
        if name not in self.steps:
            item = self.items[name.split()[-1]]
            study = self.settings.study
            raise SituspaceError(f"the study '{study}' has no {item.name}: {item.lacking}.")
        return self.steps[name]

    def target(self, name: str) -> list[Path]:
        """Return the files that `all`, `scores`, or a table's or a figure's name stands for."""
        if name == "scores":
            return [self.paths.table("scores"), self.paths.table("fidelity"), *self.measures]
        if name == "all":
            wanted = ("page", "methods", "explore", "statistics", "shortfall_statistics")
            whole = [name for name in wanted if name in self.steps]
            shown = [item.name for item in self.items.values() if item.shown and not item.lacking]
            files = [self.steps[n].writes for n in whole] + [self.target(n) for n in shown]
            return [path for paths in files for path in paths]
        step = self.require(f"make_{self.items[name].kind} {name}")
        return [*step.reads, *step.writes]

    @property
    def listing(self) -> str:
        titles = _TARGETS | {
            name: item.title + (f" (not in this study: {item.lacking})" if item.lacking else "")
            for name, item in self.items.items()
        }
        return "\n".join(f"{name:20} {title}" for name, title in titles.items())

    @cached_property
    def record(self) -> Record:
        """Return what run.json adds to the study's snapshot. Paths start at the run's folder."""
        versions = {"situspace": revision(), "python": platform.python_version()}
        if self._embedded and find_spec("transformers"):
            versions["transformers"] = metadata.version("transformers")
        layers = self.study.files.layers.values()
        return {
            "versions": versions | {name: metadata.version(name) for name in _PACKAGES},
            "input_checksums": {path: digest(text) for files in layers for path, text in files},
            "to_train": {name: trial.identity for name, trial in self.to_train.items()},
            "trials": {
                name: {key: getattr(trial, key) for key in ("identity", "lineage", "versions")}
                for name, trial in self.trials.items()
            },
            "results": {
                name: {
                    "identity": step.identity,
                    "lasting": step.lasting,
                    "files": [os.path.relpath(path, self.paths.run) for path in step.writes],
                }
                for name, step in self.results.items()
            },
        }

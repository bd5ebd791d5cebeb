"""A checked study as steps, each named by its job and its rule's wildcards."""

from functools import cached_property
from pathlib import Path

from situspace.analysis.mixed_models import COLUMNS, PHASES_OF
from situspace.experiment.measures import MEASURES
from situspace.io.digests import derive_seed, digest, file_checksum
from situspace.io.fingerprints import fingerprint
from situspace.study.archives import open_source_archive, require_fit
from situspace.study.definition import StudyDefinition
from situspace.study.identities import Identities
from situspace.study.legacy.release import Release
from situspace.training.trial import Trial
from situspace.workflow.steps import Step

Steps = dict[str, Step]


class Plan:
    def __init__(self, study: StudyDefinition) -> None:
        self.study, self.settings, self.paths = study, study.settings, study.paths
        self.identities = Identities(study)
        self.groups = list(self.identities.design.groups)
        self.archive = open_source_archive(study)
        self.release = Release(self.settings) if self.settings.release else None
        self.trials = self.identities.trials
        self.training_code = fingerprint("training.fit")

    def check(self) -> None:
        if self.archive:
            require_fit(self.archive, self.identities)
            if self.study.items:
                self.archive.require_items(self.archived, self.identities.items)
        if self.release and self.settings.uses_released_models:
            self.release.require_models()

    @property
    def spaces(self) -> list[Path]:
        return [self.paths.space(index) for index in self.settings.used_spaces]

    @property
    def measures(self) -> list[Path]:
        """The table of word-by-word measures, if the study has items."""
        return [self.paths.table("measures")] if self.study.items else []

    @property
    def item_versions(self) -> list[Path]:
        """The item contrasts record R's versions, unless the held-out statistics do."""
        return [] if self.settings.tested_splits else [self.paths.r_versions]

    @cached_property
    def given_spaces(self) -> list[str]:
        """The names of the spaces that are not made from samples here."""
        if self.release or self.settings.space.source:
            return ["space"]
        return [name for name in self.identities.spaces if self._archived_space(name)]

    def _archived_space(self, name: str) -> Path | None:
        return self.archive.space_file(name) if self.archive else None

    @cached_property
    def archived(self) -> list[str]:
        facts = self.archive.models if self.archive else {}
        return [
            name
            for name in self.trials
            if name in facts
            and (not self.settings.retrain or facts[name]["code"] == self.training_code)
        ]

    @cached_property
    def own_trials(self) -> dict[str, Trial]:
        """Those with a folder in this run."""
        archived = set(self.archived)
        return {name: trial for name, trial in self.trials.items() if name not in archived}

    @property
    def to_train(self) -> dict[str, Trial]:
        return {} if self.settings.uses_released_models else self.own_trials

    def model_files(self, name: str, architecture: str | None = None) -> list[Path]:
        trials = (t for t in self.own_trials.values() if architecture in (None, t.key.architecture))
        return [self.paths.model(trial) / name for trial in trials]

    def cell_files(self, response: str) -> list[Path]:
        return [self.paths.cell(response, g, p) for p in PHASES_OF[response] for g in self.groups]

    @cached_property
    def steps(self) -> Steps:
        models = self._released() if self.settings.uses_released_models else self._trained()
        steps = self._world() | self._spaces() | models
        steps |= self._gathered(digest({name: step.identity for name, step in models.items()}))
        steps |= self._measured(steps["gather_histories"]) if self.study.items else {}
        return steps | self._statistics(steps["gather_scores"].identity)

    def _contents(self, *paths: str | Path | None) -> dict[str, str]:
        return {str(path): self.identities.files[str(path)] for path in paths if path}

    @property
    def _doubts(self) -> list[str]:
        """Warnings about the world's files are stored with the corpus, and go with their cause."""
        language = self.identities.language
        return [*self.study.files.notes, *language.world.notes, *language.grammar.notes]

    def _world(self) -> Steps:
        table, known, sampling = self.paths.table, self.identities, self.settings.sampling
        names = list(known.world.hard)
        steps = [
            Step("constraints", [self.paths.constraints], digest(known.constraints, names)),
            Step(
                "samples",
                [table("samples"), table("situations"), table("diagnostics")],
                known.samples,
                {"sampling": sampling, "seed": self.settings.seed},
                files=self._contents(sampling.source),
            ),
            Step("corpus", [table("corpus")], digest(known.corpus, self._doubts)),
            Step("competitors", [table("sentences"), table("competitors")], known.sentences),
        ]
        return {step.job: step for step in steps}

    def _spaces(self) -> Steps:
        settings, steps = self.settings, {}
        for name, identity in self.identities.spaces.items():
            outputs, archived = [self.paths.table(name)], self._archived_space(name)
            if name in self.given_spaces:
                steps[f"given_space {name}"] = Step(
                    "given_space",
                    outputs,
                    identity,
                    {
                        "settings": settings.space,
                        "archived": archived,
                        "released": self.release.vector_files if self.release else [],
                    },
                    code=file_checksum(archived)[:16] if archived else "",
                    files=self._contents(settings.space.source),
                )
            else:
                arguments = {
                    "settings": settings.space,
                    "seed": derive_seed(settings.seed, name),
                    "shelf": self.paths.store,
                }
                steps[f"space {name}"] = Step("space", outputs, identity, arguments, lasting=True)
        return steps

    def _scored(self, model: str) -> str:
        versions = {name: measure.version for name, measure in MEASURES.items()}
        return digest(model, self.identities.sentences, versions)

    def _trained(self) -> Steps:
        steps = {}
        for name, trial in self.to_train.items():
            architecture, identity = trial.key.architecture, trial.identity
            files = self._contents(*self.identities.module_files(architecture))
            steps[f"train {name}"] = Step(
                "train",
                self.paths.trained(name),
                identity,
                {
                    "trial": trial,
                    "shelf": self.paths.store,
                    "state": self.paths.state,
                    "save_seconds": self.settings.training_of(architecture)["save_seconds"],
                    "own_code_only": self.settings.retrain,
                },
                code=self.training_code,
                lasting=True,
                files=files,
            )
            steps[f"score {name}"] = Step(
                "score",
                [self.paths.model(name) / "scores.parquet"],
                digest(name, self._scored(identity)),
                {"trial": trial},
                files=files,
            )
        return steps

    def _released(self) -> Steps:
        assert self.release
        steps = {}
        for architecture in self.settings.architectures:
            trials = [t for t in self.trials.values() if t.key.architecture == architecture]
            sources = [
                (
                    self.release.checkpoint(t.key),
                    self.release.entry(t.key)["sha256"],
                    self.release.log(t.key),
                )
                for t in trials
            ]
            words = self.study.references.get("release_words.txt", ("", ""))[1].split()
            weights = [(checksum, file_checksum(log)) for _, checksum, log in sources]
            names = ("history.parquet", "checkpoint.pt", "scores.parquet")
            steps[f"released_models {architecture}"] = Step(
                "released_models",
                [path for name in names for path in self.model_files(name, architecture)],
                self._scored(digest([t.identity for t in trials], weights, words)),
                {"trials": trials, "sources": sources, "words": words},
            )
        return steps

    def _gathered(self, own_models: str) -> Steps:
        table, known, splits = self.paths.table, self.identities, self.settings.tested_splits
        archive = self.archive if self.archived else None
        models = digest(list(self.trials), own_models, archive and archive.tables)
        spaces = [self.settings.spaces, known.spaces]
        arguments = {
            "trials": list(self.trials.values()),
            "archived": self.archived,
        }
        steps = [
            Step(
                "gather_scores", [table("scores")], digest(self._scored(models), spaces), arguments
            ),
            Step("gather_histories", [table("histories")], models, arguments),
            Step("fidelity", [table("fidelity")], digest(known.samples, known.sentences, spaces)),
            Step("leakage", [table("leakage")], digest(known.corpus, splits), {"splits": splits}),
            Step("novelty", [table("novelty")], digest(known.corpus, splits, spaces)),
            Step(
                "floors",
                [table("floors")],
                digest(known.sentences, spaces, splits, self.settings.seed),
                {"splits": splits, "seed": self.settings.seed},
            ),
        ]
        return {step.job: step for step in steps}

    def _measured(self, models: Step) -> Steps:
        items, steps = self.identities.items, {}
        for name, trial in self.own_trials.items():
            steps[f"measure {name}"] = Step(
                "measure",
                [self.paths.model(name) / "measures.parquet"],
                digest(name, trial.identity, self.settings.uses_released_models, items),
                {"trial": trial},
                files=self._contents(*self.identities.module_files(trial.key.architecture)),
            )
        identity = digest(models.identity, items)
        space = self.settings.space
        chosen = space.kind == "situations" and not (space.source or self.release)
        arguments = models.arguments | {"units": space.units if chosen else None}
        contrasts = [self.paths.statistics("item_contrasts"), *self.item_versions]
        return steps | {
            "gather_measures": Step("gather_measures", self.measures, identity, arguments),
            "item_contrasts": Step("item_contrasts", contrasts, identity),
        }

    def _statistics(self, scores: str) -> Steps:
        settings, statistics, steps = self.settings, self.settings.statistics, {}
        recurrent = {name: settings.networks[name].is_recurrent for name in settings.architectures}
        for response, phases in PHASES_OF.items() if settings.tested_splits else ():
            cells = []
            for phase, group in ((phase, group) for phase in phases for group in self.groups):
                arguments = {
                    "response": response,
                    "group": group,
                    "phase": phase,
                    "recurrent": list(recurrent.items()),
                    "formula": statistics.formulas.get(phase, {}).get(group) or "",
                    "select": statistics.selection,
                    "correlate": statistics.correlate_slopes,
                    "alpha": statistics.alpha,
                    "seed": derive_seed(settings.seed, "statistics", group, phase),
                }
                cells.append(identity := digest(scores, arguments))
                whole = self.archive and len(self.archived) == len(self.trials)
                arguments["archive"] = settings.archive if whole else None
                output = self.paths.cell(response, group, phase)
                steps[f"cell {response} {phase} {group}"] = Step(
                    "cell", [output], identity, arguments
                )
            outputs = [self.paths.statistics(name, response) for name in COLUMNS]
            outputs += [self.paths.r_versions] * (response == "advantage")
            steps[f"statistics {response}"] = Step("statistics", outputs, digest(cells))
        return steps

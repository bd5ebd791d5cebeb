"""The pipeline leads from a world to the statistics. This says what each step reads and writes."""

from functools import cached_property, partial
from pathlib import Path

from situspace.analysis.mixed_models import COLUMNS, modelled_phases
from situspace.experiment.human_files import find_files
from situspace.experiment.measures import MEASURES
from situspace.io.digests import derive_seed, digest, file_checksum
from situspace.io.fingerprints import fingerprint
from situspace.study.archives import open_source_archive, require_fit
from situspace.study.definition import StudyDefinition
from situspace.study.identities import Identities
from situspace.study.legacy.release import Release
from situspace.study.outside import outputs_file
from situspace.study.pretrained import earlier_entries, require_same_embeddings
from situspace.study.stages import has_design
from situspace.study.stored_run import StoredRun, open_stored_run, require_own_folder
from situspace.study.upgrades import require_same_defaults, require_same_meaning
from situspace.training.trial import Trial
from situspace.workflow.language_models import require_language_models
from situspace.workflow.steps import Activity, Files, Step, Steps

_space_step = partial(Step, activity=Activity.SPACE)
_language_step = partial(Step, activity=Activity.SENTENCES)
_scoring_step = partial(Step, activity=Activity.SCORING)
_statistics_step = partial(Step, activity=Activity.STATISTICS)


class Pipeline:
    def __init__(self, study: StudyDefinition) -> None:
        self.study, self.settings, self.paths = study, study.settings, study.paths
        self.identities = Identities(study)
        self.groups, self.trials = list(self.identities.groups), self.identities.trials
        self.archive = open_source_archive(study)
        self.release = Release(self.settings) if self.settings.release else None
        self.training_code = fingerprint("training.fit")
        self.spaces = [self.paths.space(index) for index in self.settings.used_spaces]
        self.measures = [self.paths.table("measures")] if study.items else []

    def check(self) -> None:
        """Refuse a folder, an archive, a release or a pretrained model that does not fit."""
        require_own_folder(self.study, self.last_run)
        require_same_defaults(self.study, self.last_run, self.archive)
        require_same_meaning(self.study, self.last_run)
        pretrained = list(earlier_entries(self.last_run, self.archive))
        require_same_embeddings(self.study, pretrained)
        if self.archive:
            require_fit(self.archive, self.identities)
            if self.study.items:
                self.archive.require_items(self.archived, self.identities.items)
        if self.release and self.settings.uses_released_models:
            self.release.require_models()
        require_language_models(self.study, pretrained, self._embedded, self.identities.language)

    @cached_property
    def last_run(self) -> StoredRun | None:
        """Return the run that the study's folder held when this plan was made."""
        return open_stored_run(self.paths)

    @cached_property
    def archived(self) -> list[str]:
        """Return the names of the models that the study takes from its archive."""
        facts = self.archive.models if self.archive else {}
        return [
            name
            for name in self.trials
            if name in facts
            and (not self.settings.retrain or facts[name]["code"] == self.training_code)
        ]

    @cached_property
    def local_trials(self) -> dict[str, Trial]:
        """Return the trials that have a folder in this run."""
        archived = set(self.archived)
        return {name: trial for name, trial in self.trials.items() if name not in archived}

    @cached_property
    def outside(self) -> dict[str, Trial]:
        """Return the trials that were run elsewhere, and whose outputs are to be scored."""
        return {name: t for name, t in self.local_trials.items() if t.structure.outputs}

    @cached_property
    def to_train(self) -> dict[str, Trial]:
        trials = {} if self.settings.uses_released_models else self.local_trials
        return {name: trial for name, trial in trials.items() if name not in self.outside}

    @cached_property
    def _embedded(self) -> dict[str, Trial]:
        """Return one trial for each table of embeddings that the study needs, by its identity."""
        pretrained = (trial for trial in self.to_train.values() if trial.structure.model)
        return {self.identities.embeddings(trial): trial for trial in pretrained}

    def tables(self, *names: str) -> Files:
        return {name: self.paths.table(name) for name in names}

    def pipeline_steps(self) -> Steps:
        models = self._released() if self.settings.uses_released_models else self._trained()
        models |= self._scored_outputs()
        steps = self._world() | self._spaces() | self._embeddings() | models | self._audits()
        steps |= self._gathered(digest({name: step.identity for name, step in models.items()}))
        steps |= self._measured(steps["histories"]) if self.study.items else {}
        steps |= self._people(steps["measures"].identity) if self.study.items else {}
        return steps | self._statistics(steps["gather_scores"].identity)

    def _digests(self, *paths: str | Path | None) -> dict[str, str]:
        return {str(path): self.identities.files[str(path)] for path in paths if path}

    def _model_tables(self, name: str) -> list[Path]:
        models = (m for m in self.local_trials if name == "scores" or m not in self.outside)
        return [self.paths.model_table(model, name) for model in models]

    @property
    def _constraints(self) -> Path:
        return self.paths.run / "world" / "constraints.smt2"

    def _world(self) -> Steps:
        known, sampling = self.identities, self.settings.sampling
        # Warnings about the world's files are stored with the corpus, and go with their cause.
        notes = [*self.study.files.notes, *known.world.notes, *known.language.grammar.notes]
        return {
            "constraints": _space_step(
                "world.ground",
                digest(known.constraints, list(known.world.hard)),
                outputs={"constraints": self._constraints},
            ),
            "samples": _space_step(
                "world.sample",
                known.samples,
                outputs=self.tables("samples", "situations", "diagnostics"),
                after=[self._constraints],
                user_files=self._digests(sampling.source),
            ),
            "corpus": _language_step(
                "language.generate",
                digest(known.corpus, notes),
                outputs=self.tables("corpus"),
                after=[self._constraints],
            ),
            "competitors": _language_step(
                "language.find_competitors",
                known.sentences,
                self.tables("corpus"),
                self.tables("sentences", "competitors"),
            ),
        }

    def _spaces(self) -> Steps:
        settings, steps = self.settings, {}
        for name, identity in self.identities.spaces.items():
            space = partial(_space_step, identity=identity)
            outputs: Files = {"space": self.paths.table(name)}
            archived = self.archive.space_file(name) if self.archive else None
            if archived or self.release or settings.space.source:
                released = self.release.vector_files if self.release else []
                steps[f"given_space {name}"] = space(
                    "spaces.import_space",
                    outputs=outputs,
                    arguments={"archived": archived, "released": released},
                    code=file_checksum(archived)[:16] if archived else "",
                    user_files=self._digests(settings.space.source),
                )
            else:
                needed = ["sentences"] if settings.space.kind == "situations" else []
                needed += ["situations"] if has_design(self.study, self.identities.world) else []
                steps[f"space {name}"] = space(
                    "spaces.build",
                    inputs=self.tables("samples", *needed),
                    outputs=outputs,
                    arguments={"seed": derive_seed(settings.seed, name)},
                    lasting=True,
                )
        return steps

    def _embeddings(self) -> Steps:
        return {
            f"embed {identity}": Step(
                "embed.run",
                identity,
                self.tables("corpus"),
                {"embeddings": self.paths.embeddings(identity)},
                {"trial": trial},
                Activity.EMBEDDING,
                lasting=True,
            )
            for identity, trial in self._embedded.items()
        }

    def _scored(self, model: str) -> str:
        versions = {name: measure.version for name, measure in MEASURES.items()}
        return digest(model, self.identities.sentences, versions)

    def _model_step(self, trial: Trial) -> "partial[Step]":
        files = self._digests(*self.identities.module_files(trial.key.architecture))
        return partial(_scoring_step, arguments={"trial": trial}, user_files=files)

    def _trained_files(self, trial: Trial) -> Files:
        return dict(zip(("history", "checkpoint"), self.paths.trained(trial), strict=True))

    def _data_of(self, trial: Trial) -> Files:
        """Return the trial's space, and its embeddings if it is pretrained."""
        files: Files = {"space": self.paths.space(trial.space_index)}
        if trial.structure.model:
            files["embeddings"] = self.paths.embeddings(self.identities.embeddings(trial))
        return files

    def _trained(self) -> Steps:
        # The warnings of these, and any fault in a file of outputs, should come before training.
        first = [self.paths.table("fidelity")]
        first += [self.paths.table("left_out")] if self.settings.tested_splits else []
        first += [step.writes[0] for step in self._scored_outputs().values()]
        steps = {}
        for name, trial in self.to_train.items():
            step, identity = self._model_step(trial), trial.identity
            steps[f"train {name}"] = step(
                "train.run",
                identity,
                self.tables("corpus") | self._data_of(trial),
                self._trained_files(trial),
                after=first,
                activity=Activity.TRAINING,
                code=self.training_code,
                lasting=True,
            )
            evaluation = self._data_of(trial) | self.tables("sentences", "competitors")
            steps[f"score {name}"] = step(
                "models.score",
                digest(name, self._scored(identity)),
                self._trained_files(trial) | evaluation,
                {"scores": self.paths.model_table(name, "scores")},
            )
        return steps

    def _scored_outputs(self) -> Steps:
        steps = {}
        for architecture in dict.fromkeys(t.key.architecture for t in self.outside.values()):
            trials = [t for t in self.outside.values() if t.key.architecture == architecture]
            files = [outputs_file(self.settings, trial.key) for trial in trials]
            steps[f"outputs {architecture}"] = _scoring_step(
                "outputs.score",
                self._scored(digest([(str(trial), trial.identity) for trial in trials])),
                self.tables("sentences", "competitors") | {"spaces": self.spaces},
                {"scores": [self.paths.model_table(trial, "scores") for trial in trials]},
                {"trials": trials, "files": files},
                user_files=self._digests(*files),
            )
        return steps

    def _released(self) -> Steps:
        release = Release(self.settings)
        steps, words = {}, self.study.references["release_words.txt"][1].split()
        for architecture in self.settings.architectures:
            trials = [t for t in self.trials.values() if t.key.architecture == architecture]
            sources = [release.sources(trial.key) for trial in trials]
            weights = [(checksum, file_checksum(log)) for _, checksum, log in sources]
            histories, checkpoints = map(list, zip(*map(self.paths.trained, trials), strict=True))
            scores = [self.paths.model_table(trial, "scores") for trial in trials]
            steps[f"released {architecture}"] = _scoring_step(
                "models.convert",
                self._scored(digest([trial.identity for trial in trials], weights, words)),
                self.tables("space", "sentences", "competitors"),
                {"histories": histories, "checkpoints": checkpoints, "scores": scores},
                {"trials": trials, "sources": sources, "words": words},
            )
        return steps

    def _audits(self) -> Steps:
        known, splits = self.identities, self.settings.tested_splits

        def audit(job: str, table: str, tables: list[str], *decided_by: object) -> Step:
            inputs = self.tables(*tables) | {"spaces": self.spaces}
            identity = digest(self.settings.spaces, known.spaces, *decided_by)
            return _scoring_step(job, identity, inputs, self.tables(table))

        sampled, scored = ["situations", "samples", "sentences"], ["sentences", "competitors"]
        seed, stated = self.settings.seed, [s.text for s in known.world.statements]
        fidelity = audit(
            "spaces.compare", "fidelity", sampled, known.samples, known.sentences, *stated
        )
        fidelity.outputs.update(self.tables("probabilities") if stated else {})
        return {
            "fidelity": fidelity,
            "left_out": audit("left_out.run", "left_out", scored, known.sentences, splits),
            "floors": audit("baselines.run", "floors", scored, known.sentences, splits, seed),
            "novelty": audit(
                "audits.by_vector", "novelty", ["leakage", "corpus"], known.corpus, splits
            ),
            "leakage": _scoring_step(
                "audits.by_meaning",
                digest(known.corpus, splits),
                self.tables("corpus"),
                self.tables("leakage"),
            ),
        }

    def _gathered(self, local_models: str) -> Steps:
        archive = self.archive if self.archived else None
        models = digest(list(self.trials), local_models, archive and archive.tables)
        arguments = {"trials": list(self.trials.values()), "archived": self.archived}
        spaces: Files = {"spaces": self.spaces}
        evaluation = spaces | self.tables("sentences", "competitors")
        parts: Files = {"parts": self._model_tables("history")}
        parts |= {"scored": self._model_tables("scores") if self.study.headline == "mcc" else []}
        return {
            "histories": _scoring_step(
                "gather.join_histories",
                models,
                spaces | self.tables("corpus") | parts,
                self.tables("histories"),
                arguments,
            ),
            "gather_scores": _scoring_step(
                "gather.join_scores",
                digest(self._scored(models), [self.settings.spaces, self.identities.spaces]),
                evaluation | {"parts": self._model_tables("scores")},
                self.tables("scores"),
                arguments,
                after=[self.paths.table("histories")],  # it warns of models that have not learnt
            ),
        }

    @property
    def r_versions(self) -> Path:
        return self.paths.run / "statistics" / "versions.json"

    def _measured(self, histories: Step) -> Steps:
        items, steps = self.identities.items, {}
        for name, trial in self.local_trials.items():
            steps[f"measure {name}"] = self._model_step(trial)(
                "models.measure",
                digest(name, trial.identity, self.settings.uses_released_models, items),
                self._trained_files(trial) | self._data_of(trial) | self.tables("corpus"),
                {"measures": self.paths.model_table(name, "measures")},
            )
        identity = digest(histories.identity, items, self.identities.samples)
        # With held-out sentences, their statistics record R's versions.
        versions: Files = {} if self.settings.tested_splits else {"versions": self.r_versions}
        contrasts = self.paths.statistics("item_contrasts")
        return steps | {
            "measures": _scoring_step(
                "gather.join_measures",
                identity,
                self.tables("corpus", "situations", "samples", "histories")
                | {"parts": self._model_tables("measures"), "spaces": self.spaces},
                self.tables("measures"),
                histories.arguments,
            ),
            "item_contrasts": _statistics_step(
                "item_contrasts.run",
                identity,
                self.tables("measures"),
                {"fit": contrasts.with_suffix(".json"), "contrasts": contrasts, **versions},
            ),
        }

    def _people(self, measures: str) -> Steps:
        if not (human := self.settings.human):
            return {}
        files = {str(path): self.identities.contents(path) for path in find_files(human.file)}
        data = digest(files, self.identities.items, human.model_dump(exclude={"file", "source"}))
        step = partial(_statistics_step, user_files=files)
        means = self.tables("human_means", "human_rows")
        steps = {"human_means": step("human.average", data, outputs=means)}
        if human.subject:
            folder = self.paths.statistics("human_fits").parent
            outputs: Files = {"fit": folder / "human_fits.json"}
            outputs |= {n: self.paths.statistics(f"human_{n}") for n in ("fits", "fitted")}
            outputs |= {"trials": folder / "human_trials.csv", "script": folder / "human_fits.R"}
            identity = digest(data, measures)
            steps["human_fits"] = step("human.regress", identity, self.tables("measures"), outputs)
        return steps

    def _statistics(self, scores: str) -> Steps:
        steps: Steps = {}
        responses = modelled_phases(self.study.headline) if self.settings.tested_splits else {}
        for response, phases in responses.items():
            prefix = "shortfall_" if response == "shortfall" else ""
            fits = {
                f"{prefix}cell {phase} {group}": self._mixed_model(scores, response, group, phase)
                for phase in phases
                for group in self.groups
            }
            outputs: Files = {"tables": [self.paths.statistics(name, response) for name in COLUMNS]}
            steps |= fits
            steps[f"{prefix}statistics"] = _statistics_step(
                "statistics.join_fits",
                digest([fit.identity for fit in fits.values()]),
                {"fits": [fit.writes[0] for fit in fits.values()]},
                outputs if prefix else outputs | {"versions": self.r_versions},
            )
        return steps

    def _mixed_model(self, scores: str, response: str, group: str, phase: str) -> Step:
        settings, statistics = self.settings, self.settings.statistics
        arguments = {
            "response": response,
            "group": group,
            "phase": phase,
            "recurrent": [(a, settings.networks[a].is_recurrent) for a in settings.architectures],
            "formula": statistics.formulas.get(phase, {}).get(group) or "",
            "method": statistics.method,
            "select": statistics.selection,
            "correlate": statistics.correlate_slopes,
            "alpha": statistics.alpha,
            "seed": derive_seed(settings.seed, "statistics", group, phase),
        }
        if settings.draws:
            arguments["drawn"] = True
        inputs = self.tables("scores")
        if response == "shortfall":
            inputs["like"] = self.paths.fit("advantage", group, phase)
        return _statistics_step(
            "statistics.fit_one",
            digest(scores, arguments),
            inputs,
            {"fit": self.paths.fit(response, group, phase)},
            arguments | {"archive": None if self.local_trials else settings.archive},
        )

"""A plan holds all that the rules and their jobs need to know of a study.

Jobs read it from a file, so a study or a world that is edited during a run changes nothing yet.
"""

from functools import cached_property
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, PlainSerializer, PlainValidator

from situspace.io.digests import digest
from situspace.store.artifacts import ArtifactStore
from situspace.store.stamps import Record, whole_result
from situspace.study.definition import StudyDefinition
from situspace.training.trial import Trial


def _study(value: StudyDefinition | Record) -> StudyDefinition:
    return StudyDefinition.from_snapshot(value) if isinstance(value, dict) else value


class Plan(BaseModel):
    study: Annotated[
        StudyDefinition, PlainValidator(_study), PlainSerializer(StudyDefinition.snapshot)
    ]
    trials: dict[str, Trial]
    models: dict[str, str]  # the identity of each model that is not taken from an archive
    batches: dict[str, list[str]]
    folders: dict[str, Path]  # by stage, each as stages/<stage>/<identity>.<code>
    spaces: list[Path]
    embeddings: dict[str, Path]  # by model
    user_files: dict[str, dict[str, str]]  # by stage or model, each with its digest
    training_code: str
    versions: dict[str, str]
    results: dict[Path, Path] = {}  # by readable name, the file that the rules make for it

    def identity_of(self, file: Path) -> str:
        return file.parts[len(self.study.paths.stages.parts) + 1].partition(".")[0]

    def model_identity(self, stage: str, model: str) -> str:
        """Return the identity of what `train`, `score` or `measure` makes of a model."""
        if stage == "train":
            return self.models[model]
        return digest(model, self.models[model], self.identity_of(self.folders[stage]))

    def alone(self, model: str) -> str:
        """Return the name of the batch that has only this model."""
        return f"{model}.{self.models[model]}"

    def batch(self, name: str) -> list[Trial]:
        return [self.trials[model] for model in self.batches.get(name, [name.rpartition(".")[0]])]

    @cached_property
    def batch_of(self) -> dict[str, str]:
        return {model: name for name, models in self.batches.items() for model in models}

    @property
    def stamped(self) -> list[Path]:
        """Return the results that may hold warnings, whether or not they have been made."""
        parts = sorted(self.folders["report"].glob("page/*.json"))  # of tables and figures
        return [file for file in self.results.values() if file.suffix == ".parquet"] + parts

    @property
    def to_train(self) -> dict[str, str]:
        """Return the identities of the models that are neither released nor from elsewhere."""
        models = {} if self.study.settings.uses_released_models else self.models
        return {name: it for name, it in models.items() if not self.trials[name].structure.outputs}

    def has_weights(self, model: str) -> bool:
        """Tell whether the run has a whole model of this identity, which need not be retrained."""
        identity, files = self.models[model], self.study.paths.trained(model)
        stamp = ArtifactStore(self.study.paths.store).find(identity, files)
        code = (stamp or whole_result(files, identity)).get("code")
        return code == self.training_code if self.study.settings.retrain else code is not None

    @property
    def record(self) -> Record:
        """Return what run.json adds to the study's snapshot. Paths start at the run's folder."""
        paths, layers = self.study.paths, self.study.files.layers.values()
        lasting = {*self.spaces, *self.embeddings.values()}
        results = {
            str(copy): paths.result(self.identity_of(file), [copy], file in lasting)
            for copy, file in self.results.items()
        }
        for model, identity in self.models.items():
            scores = [paths.model_table(model, "scores")]
            results[f"score {model}"] = paths.result(self.model_identity("score", model), scores)
            results[f"train {model}"] = paths.result(identity, paths.trained(model), lasting=True)
        return {
            "versions": self.versions,
            "input_checksums": {path: digest(text) for files in layers for path, text in files},
            "to_train": self.to_train,
            "trials": {
                name: {key: getattr(trial, key) for key in ("identity", "lineage", "versions")}
                for name, trial in self.trials.items()
            },
            "results": results,
        }

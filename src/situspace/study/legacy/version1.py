"""The files of runs and archives of format version 1 carry no identity.

Their identities are worked out from the settings that were stored beside them.
"""

import ast
import shutil
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import pandas as pd

from situspace.errors import SituspaceError
from situspace.io.digests import digest, file_checksum
from situspace.io.files import read_metadata, read_table, remove
from situspace.io.fingerprints import is_docstring
from situspace.networks.module_files import source_file
from situspace.store.archive import Addition
from situspace.store.artifacts import ArtifactStore
from situspace.store.stamps import Record, Stamp, read_stamp
from situspace.study.definition import StudyDefinition
from situspace.study.identities import Identities
from situspace.study.paths import space_name
from situspace.study.progress import read_progress
from situspace.study.stored_run import StoredRun
from situspace.training.data_checksum import DataChecksum
from situspace.training.resuming import state_name
from situspace.training.state import load_state, save_state
from situspace.training.trial import ModelKey, Trial, with_objective

CODE = "format version 1"
_TRAINING_CODE = "74abffc9451516e8"  # that release's digest of its own source


class _Identities(Identities):
    def _version(self, component: str) -> int:
        return 1

    def contents(self, path: str | Path) -> str:
        return super().contents(path) if Path(path).is_file() else str(path)

    def _module_digests(self, model: ModelKey) -> list[str] | None:
        return None  # not recorded


def migrate_archive(manifest: Record) -> Addition:
    study = StudyDefinition.from_snapshot(manifest)
    identities = _Identities(study)
    names = {space_name(index): index for index in range(study.settings.spaces)}
    trials = {name: identities.trial(ModelKey.parse(name)) for name in manifest["models"]}
    common = {"code": CODE, "measures": {"comprehension": 1}, "study": 0}
    return Addition(
        identities.evaluation,
        manifest["world_files"],
        studies=[{"settings": manifest["settings"], "versions": manifest["versions"]}],
        spaces={
            name: identities.space(index)
            for name, index in names.items()
            if f"{name}.parquet" in manifest["checksums"]
        },
        checksums=manifest["checksums"],
        models={
            name: {"identity": trial.identity, "trial": trial.describe(), **common}
            | manifest["models"][name]
            for name, trial in trials.items()
        },
    )


class Version1Run(StoredRun):
    """Such a run may hold models of earlier settings than its run.json, so each one is checked."""

    has_stamps = False

    def read(self, path: Path) -> pd.DataFrame:
        return with_objective(super().read(path))

    @cached_property
    def unstamped_models(self) -> dict[str, Record]:
        return {trial.identity: {"code": CODE} for trial in self.models.values()}

    @cached_property
    def _trials(self) -> dict[str, Trial]:
        if self.study.settings.release:
            return {}
        identities, trials = _Identities(self.study), {}
        for name, trial in identities.trials.items():
            if trial.structure.module:
                # Only the name of its saved state shows that the module is still what it was.
                if not any(self._states(trial)):
                    continue
                digests = Identities._module_digests(identities, trial.key)
                trial = trial.model_copy(update={"module_files": digests})
            trials[name] = trial
        return trials

    @cached_property
    def models(self) -> dict[str, Trial]:
        """Return the models that were trained to the end under the settings of run.json."""
        return {name: trial for name, trial in self._trials.items() if self._finished(trial)}

    def is_current(self, path: Path) -> bool:
        """Tell whether a file is there, and nothing shows it to be of other settings."""
        if not path.is_file() or self.study.settings.release:
            return path.is_file()
        if path.parent.parent.name == "models":
            return path.parent.name in self.models or path.parent.name not in self._trials
        trained = (name for name in self.record["to_train"] if self.paths.trained(name)[0].exists())
        return path.stem != "scores" or all(
            name in self.models or name not in self._trials for name in trained
        )

    def _finished(self, trial: Trial) -> bool:
        needed = [self.paths.table("corpus"), self.paths.space(trial.space_index)]
        if not all(path.is_file() for path in [*self.paths.trained(trial), *needed]):
            return False
        history = read_table(self.paths.trained(trial)[0])
        progress, regime = read_progress(self.paths, trial.key), trial.regime
        recipe = self.record["to_train"].get(str(trial))
        return (
            len(history) == regime.epochs
            and history["peak_rate"].iloc[0] in regime.peak_rate
            and (not progress or recipe in (None, progress["recipe"]))
        )

    def _states(self, trial: Trial) -> Iterator[tuple[Path, str, float, str]]:
        """Yield the trial's saved states, each with its identity, rate and engine."""
        settings, regime = self.record["settings"], trial.regime
        inputs = self.paths.table("corpus"), self.paths.space(trial.space_index)
        try:
            module = trial.structure.module and _module_digest(source_file(trial.structure.module))
            sources = digest([file_checksum(p) for p in inputs], digest(_TRAINING_CODE, module))
        except (SituspaceError, OSError, SyntaxError):
            return
        keys = settings["networks"][trial.key.architecture] | {"epochs": None}
        keys = {k: v for k, v in keys.items() if k not in ("label", "recurrent", "follow_up")}
        for key in ("batch_size", "minimum_rate", "weight_decay", "clip_norm"):
            keys[key] = settings["training"][key]
        keys |= {"validation": regime.validation, "share": regime.validation_share or 0}
        cell = [trial.objective != "truth", trial.key.split, trial.key.seed]
        for rate in regime.peak_rate:
            for engine in ("compiled", "torch"):
                known = keys | {"peak_rate": rate, "seed": trial.study_seed}
                identity = digest(known, cell, sources, engine, regime.device)
                if (path := self.paths.state / f"{trial}.{identity}.npz").is_file():
                    yield path, identity, rate, engine

    def migrate(self, study: StudyDefinition, record: Record) -> None:
        self._store_models()
        trained = {name: trial.identity for name, trial in self.models.items()}
        unread = {"format_version", "networks", "entity_targets"}
        before, now = (s.settings.model_dump(exclude=unread) for s in (self.study, study))
        if trained != record["to_train"] or before != now:
            tables = map(self.paths.table, ("scores", "histories", "floors"))
            folders = self.paths.run / "statistics", self.paths.run / "page"
            items = [p for k in ("table", "figure") for p in self.paths.report.glob(f"{k}s/{k}_*")]
            for path in (*tables, *folders, *items, self.paths.page):
                remove(path)

    def _store_models(self) -> None:
        """Put the models and their spaces into the store, and rename their saved states."""
        paths, store = self.paths, ArtifactStore(self.paths.store)
        for name, trial in self._trials.items():
            states, space = list(self._states(trial)), paths.space(trial.space_index)
            if not (states or name in self.models):
                continue
            vectors = read_table(space)
            material = self._data.checksum(trial, vectors)
            if not store.find(trial.space, [space]):
                with store.adding(trial.space) as folder:
                    match = read_metadata(space).get("fidelity")
                    Stamp(trial.space).write_table(folder / space.name, vectors, fidelity=match)
            if name in self.models and not store.find(trial.identity, paths.trained(trial)):
                self._store_model(store, trial, material)
            for path, identity, rate, engine in states:
                state = load_state(path, identity)
                state.identity, state.code = state_name(trial, material, rate, engine), [CODE]
                save_state(paths.state / f"{state.identity}.npz", state)
        for checkpoint in sorted(paths.run.glob("models/*/checkpoint.pt")):
            folder = checkpoint.parent
            known = folder.name in self.models or read_stamp(folder / "history.parquet")
            if not (known or self.study.settings.release):
                store.keep(f"unverified_{folder.name}", list(folder.iterdir()))

    @cached_property
    def _data(self) -> DataChecksum:
        return DataChecksum(read_table(self.paths.table("corpus")))

    def _store_model(self, store: ArtifactStore, trial: Trial, material: str) -> None:
        history, checkpoint = self.paths.trained(trial)
        with store.adding(trial.identity) as folder:
            shutil.copyfile(checkpoint, folder / checkpoint.name)
            Stamp(trial.identity).write_table(
                folder / history.name,
                read_table(history),
                [folder / checkpoint.name],
                sweep=read_metadata(history).get("sweep"),
                engine=read_progress(self.paths, trial.key).get("engine"),
                material=material,
                code=CODE,
            )


def _module_digest(path: Path) -> str:
    """Return a module's digest as that release took it."""
    tree = ast.parse(path.read_bytes())
    for node in ast.walk(tree):
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [s for s in body if not is_docstring(s)]
    return digest(ast.unparse(tree))

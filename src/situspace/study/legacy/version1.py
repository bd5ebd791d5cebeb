"""The files of runs and archives of format version 1 carry no identity.

Their identities are worked out from the settings that were stored beside them.
"""

import ast
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path

from situspace.errors import SituspaceError
from situspace.io.digests import digest, file_checksum
from situspace.io.files import read_metadata, read_table
from situspace.io.fingerprints import is_docstring
from situspace.networks.module_files import source_file
from situspace.store.archive import Addition
from situspace.store.artifacts import ArtifactStore
from situspace.store.stamps import Record, Stamp, read_stamp
from situspace.study.definition import StudyDefinition
from situspace.study.identities import Identities
from situspace.study.paths import Paths, space_name
from situspace.study.progress import read_progress
from situspace.training.data_checksum import DataChecksum
from situspace.training.resuming import state_name
from situspace.training.state import load_state, save_state
from situspace.training.trial import ModelKey, Trial

CODE = "format version 1"
_TRAINING_CODE = "74abffc9451516e8"  # that release's digest of its own source
_DERIVED = ("scores.*", "histories.*", "floors.*", "models/*/scores.*", "statistics/**/*", "page/*")
_REPORTED = ("tables/table_*", "figures/figure_*", "index.html")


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
    trials = {name: identities.trial(ModelKey.parse(name)) for name in manifest["models"]}
    common = {"code": CODE, "measures": {"comprehension": 1}, "study": 0}
    return Addition(
        identities.evaluation,
        manifest["world_files"],
        studies=[{"settings": manifest["settings"], "versions": manifest["versions"]}],
        spaces={
            space_name(index): identities.space(index)
            for index in range(study.settings.spaces)
            if f"{space_name(index)}.parquet" in manifest["checksums"]
        },
        checksums=manifest["checksums"],
        models={
            name: {"identity": trial.identity, "trial": trial.describe(), **common}
            | manifest["models"][name]
            for name, trial in trials.items()
        },
    )


def migrate_record(study: StudyDefinition, record: Record) -> Record:
    """Add to a run.json the `results` of later formats, and the files to trust without stamps.

    Such a run may hold models of earlier settings than its run.json, so each one is checked.
    """
    paths, trials = study.paths, _trials(study, record)
    finished = {name: trial for name, trial in trials.items() if _finished(paths, record, trial)}
    histories = {path.parent.name: path for path in paths.run.glob("models/*/history.parquet")}
    doubtful = histories.keys() & (trials.keys() - finished.keys())
    trusted = {*paths.run.glob("*.parquet"), *map(histories.get, histories.keys() - doubtful)}
    if doubtful & record["to_train"].keys():
        trusted.discard(paths.table("scores"))
    derived = [path for pattern in _DERIVED for path in paths.run.glob(pattern)]
    derived += [path for pattern in _REPORTED for path in paths.report.glob(pattern)]
    results = {CODE: paths.result(CODE, filter(Path.is_file, derived))}
    for name, trial in finished.items():
        results[name] = paths.result(trial.identity, paths.trained(name), lasting=True)
    return record | {"results": results, "unstamped": trusted}


def migrate_files(study: StudyDefinition, record: Record) -> None:
    """Stamp the finished models, store their spaces, and rename their saved states.

    `record` is that of `migrate_record`. What cannot be identified is kept in the store too.
    """
    paths, store, finished = study.paths, ArtifactStore(study.paths.store), record["results"]
    data = cache(lambda: DataChecksum(read_table(paths.table("corpus"))))
    for name, trial in _trials(study, record).items():
        states, space = list(_states(paths, record, trial)), paths.space(trial.space_index)
        if not (states or name in finished):
            continue
        vectors = read_table(space)
        material = data().checksum(trial, vectors)
        if not store.find(trial.space, [space]):
            with store.adding(trial.space) as folder:
                match = read_metadata(space).get("fidelity")
                Stamp(trial.space).write_table(folder / space.name, vectors, fidelity=match)
        if name in finished:
            history, checkpoint = paths.trained(name)
            facts: Record = {"code": CODE, "material": material}
            facts["sweep"] = read_metadata(history).get("sweep")
            facts["engine"] = read_progress(paths, trial.key).get("engine")
            Stamp(trial.identity).write_table(history, read_table(history), [checkpoint], **facts)
        for path, identity, rate, engine in states:
            state = load_state(path, identity)
            state.identity, state.code = state_name(trial, material, rate, engine), [CODE]
            save_state(paths.state / f"{state.identity}.npz", state)
    for folder in (path.parent for path in paths.run.glob("models/*/checkpoint.pt")):
        if not (read_stamp(folder / "history.parquet") or study.settings.release):
            store.keep(f"unverified_{folder.name}", list(folder.iterdir()))


def _trials(study: StudyDefinition, record: Record) -> dict[str, Trial]:
    if study.settings.release:
        return {}
    identities, trials = _Identities(study), {}
    for name, trial in identities.trials.items():
        if trial.structure.module:
            # Only the name of its saved state shows that the module is still what it was.
            if not any(_states(study.paths, record, trial)):
                continue
            digests = Identities._module_digests(identities, trial.key)
            trial = trial.model_copy(update={"module_files": digests})
        trials[name] = trial
    return trials


def _finished(paths: Paths, record: Record, trial: Trial) -> bool:
    """Tell whether a model was trained to the end under the settings of run.json."""
    needed = [paths.table("corpus"), paths.space(trial.space_index)]
    if not all(path.is_file() for path in [*paths.trained(trial), *needed]):
        return False
    history = read_table(paths.trained(trial)[0])
    progress, regime = read_progress(paths, trial.key), trial.regime
    recipe = record["to_train"].get(str(trial))
    return (
        len(history) == regime.epochs
        and history["peak_rate"].iloc[0] in regime.peak_rate
        and (not progress or recipe in (None, progress["recipe"]))
    )


def _states(paths: Paths, record: Record, trial: Trial) -> Iterator[tuple[Path, str, float, str]]:
    """Yield the trial's saved states, each with its identity, rate and engine."""
    settings, regime = record["settings"], trial.regime
    inputs = paths.table("corpus"), paths.space(trial.space_index)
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
    for rate, engine in product(regime.peak_rate, ("compiled", "torch")):
        known = keys | {"peak_rate": rate, "seed": trial.study_seed}
        identity = digest(known, cell, sources, engine, regime.device)
        if (path := paths.state / f"{trial}.{identity}.npz").is_file():
            yield path, identity, rate, engine


def _module_digest(path: Path) -> str:
    """Return a module's digest as that release took it."""
    tree = ast.parse(path.read_bytes())
    for node in ast.walk(tree):
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [s for s in body if not is_docstring(s)]
    return digest(ast.unparse(tree))

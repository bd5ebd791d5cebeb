"""An archive holds a study's spaces, scores, histories, measures and fits, without checkpoints.

An archive only grows. Each addition has a manifest of its own, and every file is named after its
contents. So nothing is ever overwritten, and git merges two people's additions without a conflict.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from situspace.errors import SituspaceError, raise_all
from situspace.experiment.measures import MEASURES
from situspace.io.digests import file_checksum
from situspace.io.files import read_json, read_table, write_json
from situspace.store.stamps import Record
from situspace.training.trial import MODEL_KEYS, ModelKey, with_objective

MANIFEST = "manifest.json"
ADDITIONS = "manifest.*.json"
_OTHER_LANGUAGE = "it was made with another world, grammar or tests.yaml"
_OTHER_SPACE = (
    "its space comes from other soft constraints, `seed`, `sampling`, `space` or `release`"
)
# Engines differ only as two seeds do, so one study may span machines.
_FREE = ("engine", "device")


@dataclass
class Addition:
    """Each run of the target `archive` makes an addition. An older format is one addition."""

    evaluation: str  # the identity of the evaluated sentences and their competitors
    world_files: Record
    studies: list[Record] = field(default_factory=list)  # settings and versions, for `models`
    spaces: dict[str, str] = field(default_factory=dict)  # the identity of each, by name
    release_vectors: list[str] = field(default_factory=list)  # SHA-256, in place of the space
    checksums: dict[str, str] = field(default_factory=dict)
    models: dict[str, Record] = field(default_factory=dict)
    number: int = 0  # one more than that of any addition that was there before it
    world_edition: int = 1  # of the rules by which `world_files` were read

    def files(self, kind: str) -> list[str]:
        """Return the names of its `scores`, `histories`, `measures`, `baselines` or `fits`."""
        return [name for name in self.checksums if re.match(rf"{kind}[_.]", name)]

    def add_model(self, name: str, facts: Record, study: Record) -> None:
        """Add a model, with the settings and versions of the `study` that trained it."""
        if study not in self.studies:
            self.studies.append(study)
        self.models[name] = facts | {"study": self.studies.index(study)}


def _write_once(folder: Path, name: str, write: Callable[[Path], None]) -> tuple[str, str]:
    """Write a file under a name that holds its checksum. Return that name and the checksum."""
    with TemporaryDirectory(prefix=".", dir=folder) as scratch:
        write(path := Path(scratch) / name)
        checksum = file_checksum(path)
        target = path.replace(folder / f"{path.stem}.{checksum[:12]}{path.suffix}")
    return target.name, checksum


class Archive:
    """This reads the additions in a folder as one.

    A model that was archived more than once is read from its latest addition. With `items`, the
    identity of a study's items, it is read from the latest that measured it on those.
    """

    def __init__(
        self, folder: Path, additions: Mapping[str, Addition], items: str | None = None
    ) -> None:
        self.folder = folder
        self.additions = dict(sorted(additions.items(), key=lambda pair: pair[1].number))
        self.checksums: dict[str, str] = {}
        self.spaces: dict[str, str] = {}
        self._sources: dict[str, Addition] = {}
        for addition in self.additions.values():
            self.checksums |= addition.checksums
            self.spaces |= addition.spaces
            self._sources |= dict.fromkeys(addition.models, addition)
        for addition in self.additions.values() if items else ():
            measured = (n for n, facts in addition.models.items() if facts.get("items") == items)
            self._sources |= dict.fromkeys(measured, addition)
        self.models = {name: source.models[name] for name, source in self._sources.items()}

    def add(self, addition: Addition, files: Mapping[str, Callable[[Path], None]]) -> None:
        """Write each file by its function. They join the archive with the manifest, last."""
        if not (self.folder / MANIFEST).exists():
            write_json(self.folder / MANIFEST, {})
        addition.number = 1 + max((other.number for other in self.additions.values()), default=0)
        addition.checksums = dict(_write_once(self.folder, *file) for file in files.items())
        _write_once(self.folder, MANIFEST, lambda path: write_json(path, asdict(addition)))

    def path(self, name: str) -> Path:
        path = self.folder / name
        if not path.is_file() or file_checksum(path) != self.checksums.get(name):
            raise SituspaceError(f"{path}: missing, or not as its manifest records it; restore it")
        return path

    def _space_files(self, name: str) -> list[str]:
        return [file for file in self.checksums if file.partition(".")[0] == name]

    def space_file(self, name: str) -> Path | None:
        return next(map(self.path, self._space_files(name)), None)

    def study_of(self, model: str) -> Record:
        """Return the settings and versions of the study that trained this model."""
        return self._sources[model].studies[self.models[model]["study"]]

    def _files(self, kind: str) -> list[str]:
        return [name for addition in self.additions.values() for name in addition.files(kind)]

    @property
    def tables(self) -> dict[str, str]:
        return {name: sha for name, sha in self.checksums.items() if name.endswith(".parquet")}

    @property
    def entity_rule(self) -> str | None:
        """Return the `entity_targets` of the models with entities, if there are any."""
        taught = (name for name in self.models if ModelKey.parse(name).objective == "entities")
        return next((self.models[name]["trial"]["objective"] for name in taught), None)

    def headline(self, models: Iterable[ModelKey]) -> str:
        """Return the best score of a binary space that it has for all that it has of the models."""
        taken = [self.models[name]["measures"] for name in map(str, models) if name in self.models]
        for measure, score in (("correlation", "mcc"), ("truth_values", "all_right")):
            if all(measure in measures for measures in taken):
                return score
        return "advantage"

    def fits(self) -> dict[str, Record]:
        """Return the fitted models, each under the identity of its data and options."""
        files = (read_json(self.path(name))["fits"] for name in self._files("fits"))
        return {identity: fit for fits in files for identity, fit in fits.items()}

    def baselines(self) -> dict[str, pd.DataFrame]:
        """Return the baselines' measures in each space and split, under their identity."""
        tables = (
            read_table(self.path(name)).groupby("identity") for name in self._files("baselines")
        )
        return {key: rows.drop(columns="identity") for table in tables for key, rows in table}

    def rows(self, kind: str, models: list[ModelKey]) -> dict[ModelKey, pd.DataFrame]:
        """Return these models' `scores`, `histories` or `measures`."""
        files = {model: self._sources[str(model)].files(kind) for model in models}
        found = {}
        # An addition of an older format has several parts, of which the last one counts.
        for name in dict.fromkeys(name for names in files.values() for name in names):
            for key, rows in with_objective(read_table(self.path(name))).groupby(MODEL_KEYS):
                if name in files.get(model := ModelKey(*key), ()):
                    rows = rows.drop(columns=[*MODEL_KEYS, "entities"]).reset_index(drop=True)
                    # The columns of the histories differ between splits.
                    found[model] = rows.dropna(axis=1, how="all") if kind == "histories" else rows
        if missing := [model for model in models if model not in found]:
            manifest = next(n for n, a in self.additions.items() if str(missing[0]) in a.models)
            raise SituspaceError(
                f"{self.folder / manifest}: lists {missing[0]}, but none of its files has that "
                f"model's {kind}. Restore the archive's files as one commit has them."
            )
        return {m: found[m].drop(columns=self._superseded(m), errors="ignore") for m in models}

    def _superseded(self, model: ModelKey) -> list[str]:
        """Return the columns of measures that have changed, and cannot be taken again."""
        taken = self.models[str(model)]["measures"]
        return [
            c for name, m in MEASURES.items() if taken.get(name) != m.version for c in m.columns
        ]

    def require_whole(self, models: Iterable[str]) -> None:
        """Refuse an archive that lacks rows of these models, or whose additions disagree."""
        for name in self.checksums:
            self.path(name)
        raise_all(self._disagreements())
        listed = [ModelKey.parse(name) for name in models if name in self.models]
        self.rows("scores", listed)
        self.rows("histories", [m for m in listed if "outputs" not in self.models[str(m)]["trial"]])
        self.rows("measures", [model for model in listed if "items" in self.models[str(model)]])

    def _disagreements(self) -> Iterator[str]:
        """Find what two people added under one name, each unaware of the other."""
        first: dict[str, tuple[str, object]] = {}
        for manifest, addition in self.additions.items():
            stated: dict[str, object] = {"the language": addition.evaluation}
            for name, identity in addition.spaces.items():
                files = addition.checksums.keys() & self._space_files(name)
                stated |= {f"the settings of {name}": identity}
                stated |= {
                    f"the vectors of {name}": read_table(self.path(file)).to_numpy().tobytes()
                    for file in files
                }
            for name, facts in addition.models.items():
                # Format version 1 did not record a module's contents.
                ignored = (*_FREE, "module_files")
                settings = {k: v for k, v in facts["trial"].items() if k not in ignored}
                stated[f"the settings of {name}"] = settings
            for what, value in stated.items():
                earlier, expected = first.setdefault(what, (manifest, value))
                if value != expected:
                    yield (
                        f"{self.folder}: {earlier} and {manifest} disagree about {what}, so their "
                        f"results cannot be mixed. Move {manifest} to another folder, and keep it."
                    )
                    break

    def require_fit(
        self, evaluation: str, spaces: Mapping[str, str], trials: Mapping[str, Record]
    ) -> None:
        """Refuse a study that gives any of the archive's names to something else."""
        self.require_whole(trials)
        differences = [
            _OTHER_LANGUAGE for a in self.additions.values() if a.evaluation != evaluation
        ]
        differences += [] if self._has_spaces(spaces) else [_OTHER_SPACE]
        for name in (name for name in trials if name in self.models):
            differences += self._differences(name, trials[name], spaces)
        raise_all(f"{self.folder}: results cannot be mixed, because {d}" for d in differences)

    def _has_spaces(self, spaces: Mapping[str, str]) -> bool:
        return all(self.spaces.get(name, wanted) == wanted for name, wanted in spaces.items())

    def _differences(self, name: str, here: Record, spaces: Mapping[str, str]) -> Iterator[str]:
        there, network = self.models[name]["trial"], ModelKey.parse(name).architecture
        for key in sorted((there | here).keys() - _FREE):
            old, new = there.get(key, "the default"), here.get(key, "the default")
            if old == new or old is None:  # format version 1 did not record a module's contents
                continue
            if key == "space":
                yield (
                    "it shares its spaces among the seeds by another `spaces`"
                    if self._has_spaces(spaces)
                    else _OTHER_SPACE
                )
            elif key == "task":
                yield _OTHER_LANGUAGE
            elif key == "outputs":
                yield f"the outputs of {network} have changed"
            elif key == "module_files":
                yield f"the module of {network}, or a file that it uses, has changed"
            else:
                setting = "entity_targets" if key == "objective" else key
                yield f"`{setting}` is {old} there and {new} here, for {network}"

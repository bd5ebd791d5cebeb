"""This module reads a run's results when a table or figure first asks for them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from situspace.analysis.claims import usual_objectives
from situspace.analysis.fit_files import read_fits
from situspace.errors import SituspaceError
from situspace.experiment.objectives import OBJECTIVES
from situspace.io.files import read_table
from situspace.report.claim_scope import contenders, deciding_network
from situspace.report.paper_method import PaperMethod
from situspace.report.scores import SHOWN
from situspace.report.wording import listed
from situspace.study.definition import StudyDefinition
from situspace.training.trial import MODEL_KEYS

if TYPE_CHECKING:
    from situspace.language.design import Design
    from situspace.language.sentences import Language

MODEL = MODEL_KEYS
ALL = "all"  # the sentences of a test, whatever their modifiers
_COLUMNS_BESIDE_GROUPS = ("Network", "Architecture", "Entities", "Phase", "Total")
_PAPER = {"truth": "without", "entities": "with"}


def modifier_order(values: pd.Series) -> list[str]:
    """Sort the combinations of modifiers, with "canonical" first and shorter ones next."""
    names = set(values.unique()) - {ALL}
    return sorted(names, key=lambda name: (name != "canonical", name.count("+"), name))


def mean_of(rows: pd.DataFrame, response: str, by_model: bool) -> float:
    """Return the mean of a response over all rows, or with `by_model` over the models' means."""
    return (rows.groupby(MODEL)[response].mean() if by_model else rows[response]).mean()


class Results:
    """`Results` gives the maker of a table or figure the run's data, and the labels for it.

    It can read only the inputs that the item declares. `files` says where each of them lies.
    """

    def __init__(self, study: StudyDefinition, files: Mapping[Path, Path]) -> None:
        self.study = study
        self.settings = settings = study.settings
        self._files = files
        self.is_papers_world = "cell_means.csv" in study.references
        self.shown = SHOWN[study.headline]  # the headline, and the score that stands beside it
        self.shown_names = listed(score.name for score in self.shown)
        self.headline = self.shown[0]
        self.fuzzy = study.headline == "advantage"
        self.label = settings.label
        self.follow_ups = [a for a in settings.architectures if settings.networks[a].follow_up]
        others = [name for name in settings.architectures if name not in self.follow_ups]
        self.main_networks = others or self.follow_ups
        self.deciding = deciding_network(settings)
        # This maps each objective to the name that a table's cell gives it.
        self.conditions = {c: _PAPER.get(c) or OBJECTIVES[c].label for c in settings.conditions}
        self.compares_entities = _PAPER.keys() <= self.conditions.keys()
        labels = {name: group.get("label") or name for name, group in study.groups.items()}
        # A label may head a column, and must not take another column's place.
        taken = Counter([*labels.values(), *_COLUMNS_BESIDE_GROUPS])
        self.groups: dict[str, str] = {
            name: label if taken[label] == 1 else f"{label} ({name})"
            for name, label in labels.items()
        }
        self.modified_groups = [name for name, it in study.groups.items() if it.get("modifiers")]
        self._tables: dict[str, pd.DataFrame] = {}

    @cached_property
    def paper(self) -> PaperMethod:
        return PaperMethod(self.study)

    def phrase(self, condition: str) -> str:
        """Return an objective's name in running text, such as "with entities"."""
        name = self.conditions[condition]
        return f"{name} entities" if condition in _PAPER else name

    def models_of(self, conditions: Sequence[str]) -> str:
        """Return a phrase such as "the models without entities and with entities, pooled"."""
        *others, last = (
            self.phrase(c) if c in _PAPER else f"taught {self.conditions[c]}" for c in conditions
        )
        return (
            f"the models {', '.join(others)} and {last}, pooled" if others else f"the models {last}"
        )

    @cached_property
    def pools(self) -> dict[str, list[str]]:
        """Return the objectives to pool in a table that has no column for the objective.

        The key is the ending of the row's name. The paper's two objectives are pooled, and any
        further objective has rows of its own.
        """
        usual = usual_objectives(self.conditions)
        further = {f" ({text})": [c] for c, text in self.conditions.items() if c not in usual}
        return {"": usual} | further

    def pool_notes(self, networks: Sequence[str] = ()) -> list[str]:
        """Say which objectives the rows pool, and which of these networks they leave out."""
        rows = "Rows that name no objective are" if len(self.pools) > 1 else "Each row is"
        notes = [f"{rows} of {self.models_of(self.pools[''])}."] if len(self.conditions) > 1 else []
        pooled = contenders(self.settings, networks)
        if controls := listed(self.label(name) for name in networks if name not in pooled):
            notes.append(f"The networks are {listed(map(self.label, pooled))}, without {controls}.")
        return notes

    def groups_and(self, total: str) -> list[tuple[str, list[str]]]:
        """Return each test group under its label, and then all of them under `total`."""
        return [*((label, [g]) for g, label in self.groups.items()), (total, [*self.groups])]

    def pooled_groups(self) -> Iterator[tuple[str, str, list[str]]]:
        """Yield a row's name, its test group and its objectives, for each group in each pool."""
        for ending, objectives in self.pools.items():
            for group, label in self.groups.items():
                yield label + ending, group, objectives

    def _declared(self, path: Path) -> Path:
        if path not in self._files:
            raise SituspaceError(f"{path} is not among this item's inputs in the catalogue")
        return self._files[path]

    def table(self, name: str, of_splits: bool = True) -> pd.DataFrame:
        """Return one of the run's tables, by default with only the rows of the study's splits."""
        if name not in self._tables:
            rows = read_table(self._declared(self.study.paths.table(name)))
            self._tables[name] = (
                select(rows, split=self.settings.splits) if of_splits and "split" in rows else rows
            )
        return self._tables[name]

    def curves(self) -> pd.DataFrame:
        """Return the histories at the epochs that all the models of a network have.

        An archive may keep only some epochs, and a mean over a few models would make a curve jump.
        """
        histories = self.table("histories")
        networks = histories["architecture"]
        models = histories.groupby(["architecture", "epoch"])["seed"].transform("size")
        return histories[models == models.groupby(networks).transform("max")]

    def network_name(self, architecture: str, objective: str, split: int | None = None) -> str:
        """Return a network's label, with its objective and split if the study has several."""
        name = self.label(architecture)
        if len(self.conditions) > 1:
            name += f" {self.phrase(objective)}"
        if split is not None and len(self.settings.splits) > 1:
            name += f", split {split}"
        return name

    @cached_property
    def has_several_networks(self) -> bool:
        """Tell whether the models differ in anything but their seeds."""
        return len(self.settings.models) > self.settings.seeds

    def scores(self, phase: str | None = "test", **wanted: Any) -> pd.DataFrame:
        """Return the scores of one phase, or of all if it is None, that have the wanted values."""
        return select(self._scores, **wanted, **({"phase": phase} if phase else {}))

    @cached_property
    def _scores(self) -> pd.DataFrame:
        """A test that lists no modifiers does not know whether its sentences have any."""
        scores = self.table("scores")
        if "modifiers" not in scores:
            return scores
        return scores.assign(
            modifiers=scores["modifiers"].where(scores["group"].isin(self.modified_groups), ALL)
        )

    def with_status(self, scores: pd.DataFrame) -> pd.DataFrame:
        """Add each held-out sentence's `status`, which says how new its meaning is in its space."""
        keys = ["space", "split", "sentence"]
        return scores.merge(self.table("novelty")[[*keys, "status"]], "left", keys)

    def fitted(self, name: str, phases: list[str], response: str = "") -> pd.DataFrame:
        """Return one kind of result, such as "anova", from every group's mixed models."""
        response = response or self.study.headline
        cells = (self.study.paths.fit(response, g, p) for p in phases for g in self.groups)
        return read_fits(map(self._declared, cells), name)

    def competitor_counts(self, split: int) -> pd.DataFrame:
        """Return the evaluated sentences, with their `phase` and their `count` of competitors."""
        rows = self.table("sentences").dropna(subset="group")
        counts = self.table("competitors")["sentence"].value_counts()
        return rows.assign(
            phase=rows[f"held_out_{split}"].notna().map({True: "test", False: "train"}),
            count=rows["sentence"].map(counts).fillna(0),
        )

    @cached_property
    def language(self) -> "tuple[Language, Design]":
        from situspace.language.load import load_language

        return load_language(self.study.files)


def select(rows: pd.DataFrame, **wanted: Any) -> pd.DataFrame:
    """Return the rows in which each named column has the given value, or one of a given list."""
    chosen = np.ones(len(rows), bool)
    for column, value in wanted.items():
        chosen &= rows[column].isin(value if isinstance(value, list) else [value]).to_numpy()
    return rows[chosen]

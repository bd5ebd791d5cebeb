"""This module writes a paper's methods paragraph from what a run did, and from nothing else."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import pandas as pd

from situspace.experiment.objectives import OBJECTIVES
from situspace.report.abstract import fill
from situspace.report.general.human_tables import FITTED_BY, credit, predictor_notes
from situspace.report.references import REFERENCES
from situspace.study.definition import StudyDefinition
from situspace.world.model import World

_SOFTWARE = {"situspace": "situspace", "python": "Python", "torch": "PyTorch"}
_SOFTWARE |= {
    "z3-solver": "Z3",
    "nltk": "NLTK",
    "snakemake": "Snakemake",
    "transformers": "Transformers",
}
_R_PACKAGES = {
    "groups": ["R", "lme4", "lmerTest"],
    "trials": ["R", "lme4", "lmerTest"],
    "contrasts": ["R"],
    "unbalanced contrasts": ["R", "lme4", "lmerTest", "emmeans"],
}


@dataclass(frozen=True)
class RunFacts:
    """These facts follow from a run's results, and not from its settings."""

    world: World
    corpus: pd.DataFrame
    units: list[int]  # of each space
    versions: Mapping[str, str]  # as run.json records them
    archived: int  # how many models were taken from an archive
    analyses: set[str]  # what R has fitted, by the keys of _R_PACKAGES
    r_versions: Mapping[str, str]


def methods(study: StudyDefinition, facts: RunFacts) -> tuple[str, list[str]]:
    """Return the paragraph, and the references that it cites."""
    settings, world = study.settings, facts.world

    def alike(names: Iterable[str], described: Callable[[str], str]) -> dict[str, list[str]]:
        """Return the labels of the networks that share each description."""
        groups: dict[str, list[str]] = {}
        for name in names:
            groups.setdefault(described(name), []).append(settings.label(name))
        return groups

    rules = {"hard constraints": world.hard, "soft constraints": world.soft}
    text = fill(
        "methods.txt.j2",
        study,
        {},
        strict=True,
        facts=facts,
        rules=[k for k, has in (rules | {"stated probabilities": world.statements}).items() if has],
        consistent=facts.corpus[facts.corpus["consistent"]],
        taught=[OBJECTIVES[settings.objective_of(name)].label for name in settings.conditions],
        tests=[group.get("label") or name for name, group in study.groups.items()],
        software=_software(facts, settings.statistics.method),
        credit=credit(settings.human),
        alike=alike,
        predictor_notes=predictor_notes,
        FITTED_BY=FITTED_BY,
    )
    text = " ".join(text.split())
    return text, sorted(full for short, full in REFERENCES.items() if re.search(short, text))


def _software(facts: RunFacts, method: str) -> list[str]:
    """Return the name and the version of each program that had a part in the results."""
    own = [f"{name} {facts.versions[k]}" for k, name in _SOFTWARE.items() if k in facts.versions]
    used = [name for key, names in _R_PACKAGES.items() if key in facts.analyses for name in names]
    used += ["emmeans"] * ("groups" in facts.analyses and method == "paper")
    return own + [f"{name} {facts.r_versions[name]}" for name in dict.fromkeys(used)]

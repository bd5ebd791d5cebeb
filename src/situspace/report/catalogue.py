"""The tables and figures of catalogue.yaml, as a given study has them or lacks them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import yaml

from situspace.study.claims import ITEM_CLAIMS
from situspace.study.definition import StudyDefinition
from situspace.study.settings import Settings

PAPER_ARCHITECTURES = ("srn", "gru", "lstm", "abspe", "rope", "abspe_h80", "rope_h80")


@dataclass(frozen=True)
class ReportItem:
    name: str
    title: str
    caption: str
    maker: str
    needs: str = ""
    arguments: dict[str, Any] = field(default_factory=dict)
    first: bool = False  # among the findings at the top of the page
    any_split: bool = False  # it also shows split 0, which holds nothing out
    shown: bool = True  # made by default, and on the page; any other is a target only
    lacking: str = ""  # why this study cannot have it

    @property
    def kind(self) -> str:
        return self.name.split("_")[0]

    @property
    def heading(self) -> str:
        """As the paper numbers it, if it does."""
        numbered = re.fullmatch(r"[a-z]+_(\d+)", self.name)
        return f"{self.kind.title()} {int(numbered[1])}" if numbered else ""


def _lists(settings: Settings, groups: list[str]) -> dict[str, list[str]]:
    follow_ups = [name for name in settings.architectures if settings.networks[name].follow_up]
    main = [name for name in settings.architectures if name not in follow_ups] or follow_ups
    half = -(-len(groups) // 2)
    return {
        "$all": settings.architectures,
        "$main": main,
        "$main_but_gru": [name for name in main if name != "gru"],
        "$follow_ups": follow_ups,
        "$first_groups": groups[:half],
        "$other_groups": groups[half:],
    }


def learning_curves(settings: Settings) -> list[list[str]]:
    """The sets of networks that differ in `fraction` alone, each from its smallest."""
    alike: dict[str, dict[float, str]] = {}
    for name in settings.architectures:
        regime = settings.training_config(name)
        rest = repr((settings.structure_of(name), regime.model_dump(exclude={"fraction"})))
        alike.setdefault(rest, {})[regime.fraction] = name
    return [[own[key] for key in sorted(own)] for own in alike.values() if len(own) > 1]


def _unmet(study: StudyDefinition, lists: dict[str, list[str]]) -> dict[str, str]:
    """The conditions that the study does not meet, each with what to tell the user."""
    settings, present = study.settings, study.settings.architectures
    comparable = "cell_means.csv" in study.references and set(present) & set(PAPER_ARCHITECTURES)
    fuzzy = settings.space.kind == "competitive"
    paper = {"truth", "entities"} & set(settings.conditions)
    conditions: dict[str, tuple[object, str]] = {
        "reference": (
            comparable and paper and fuzzy,
            "there are no published figures for its world, networks and kind of space",
        ),
        "held_out": (settings.tested_splits, "it needs a split that holds sentences out"),
        "whole": (0 in settings.splits, "it needs split 0"),
        "binary": (not fuzzy or settings.space.source, "it needs `space: {kind: situations}`"),
        "fractions": (learning_curves(settings), "no two networks differ in `fraction` alone"),
        "items": (study.items, "it needs `items`"),
        "probes": (any(item.probes for item in study.items), "it needs `items` with probes"),
        "conditions_of_items": (
            len({(i.experiment, i.condition) for i in study.items})
            > len({i.experiment for i in study.items}),
            "it needs `items` with two conditions or more",
        ),
        "item_claims": (ITEM_CLAIMS in study.references, "it needs claims beside the `items` file"),
        "architectures": (present[1:], "it compares architectures, and the study has one"),
        "conditions": (len(paper) == 2, "it needs both entity conditions"),
        "spaces": (settings.used_spaces[1:], "it needs `spaces` of 2 or more"),
        "groups": (lists["$other_groups"], "the world has one test group, which Table 11 shows"),
        "follow_ups": (lists["$follow_ups"], "it shows follow-up networks, such as rope_h80"),
        "main_but_gru": (lists["$main_but_gru"], "Figure 11 shows the study's only main network"),
    }
    for name in PAPER_ARCHITECTURES:
        conditions[f"has_{name}"] = (
            name in present,
            f"it shows {name}, which is not in `architectures`",
        )
    return {name: reason for name, (met, reason) in conditions.items() if not met}


def _for_each_network(
    item: ReportItem, first: int, settings: Settings
) -> Iterator[tuple[ReportItem, str, str]]:
    """Each with its name for any world, and the condition that it has."""
    numbers = {name: number for number, name in enumerate(PAPER_ARCHITECTURES, first)}
    for network in dict.fromkeys([*numbers, *settings.architectures]):
        general, title = f"{item.name}_{network}", f"{item.title}, {settings.label(network)}"
        name = f"figure_{numbers[network]:02}" if network in numbers else general
        yield (
            replace(item, name=name, title=title, arguments={"architecture": network}),
            general,
            f"has_{network}",
        )


def catalogue(study: StudyDefinition, groups: list[str]) -> dict[str, ReportItem]:
    """The paper's world shows its items under their numbers, and any other under their names."""
    lists, numbered = _lists(study.settings, groups), "cell_means.csv" in study.references
    unmet = _unmet(study, lists)
    items: dict[str, ReportItem] = {}
    text = Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8")
    for name, entry in yaml.load(text, yaml.CSafeLoader).items():
        required, first = entry.pop("requires", "").split(), entry.pop("numbered_from", None)
        general, papers_only = entry.pop("named", None), entry.pop("papers_only", False)
        arguments = {k: lists.get(str(v), v) for k, v in entry.pop("arguments", {}).items()}
        item = ReportItem(name, arguments=arguments, **entry)
        made = _for_each_network(item, first, study.settings) if first else [(item, general, "")]
        for own, general, network in made:
            conditions = [*["held_out"] * (not item.any_split), *required, network]
            own = replace(own, lacking=next((unmet[c] for c in conditions if c in unmet), ""))
            special = papers_only or bool(re.match(r"[a-z]+_\d", own.name))
            items[own.name] = replace(own, shown=numbered or not special)
            if general and general != own.name:
                items[general] = replace(own, name=general, shown=not (numbered or papers_only))
    return items

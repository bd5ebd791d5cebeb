"""The tables and figures of catalogue.yaml, as a given study has them or lacks them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import yaml

from situspace.study.settings import Settings
from situspace.study.study import Study

PAPER_ARCHITECTURES = ("srn", "gru", "lstm", "abspe", "rope", "abspe_h80", "rope_h80")


@dataclass(frozen=True)
class Item:
    name: str
    title: str
    caption: str
    maker: str
    needs: str = ""
    arguments: dict[str, Any] = field(default_factory=dict)
    first: bool = False  # among the findings at the top of the page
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


def _unmet(study: Study, lists: dict[str, list[str]]) -> dict[str, str]:
    """The conditions that the study does not meet, each with what to tell the user."""
    settings, present = study.settings, study.settings.architectures
    comparable = "cell_means.csv" in study.references and set(present) & set(PAPER_ARCHITECTURES)
    paper = {"truth", "entities"} & set(settings.conditions)
    conditions: dict[str, tuple[object, str]] = {
        "reference": (
            comparable and paper,
            "there are no published figures for its world and networks",
        ),
        "architectures": (present[1:], "it compares architectures, and the study has one"),
        "conditions": (len(paper) == 2, "it needs both entity conditions"),
        "spaces": (settings.used_spaces[1:], "it needs `spaces` of 2 or more"),
        "groups": (lists["$other_groups"], "the world has one test group, which Table 11 shows"),
        "follow_ups": (lists["$follow_ups"], "it shows follow-up networks, such as rope_h80"),
        "main_but_gru": (lists["$main_but_gru"], "Figure 11 shows the study's only main network"),
    }
    for name in PAPER_ARCHITECTURES:
        conditions[name] = (name in present, f"it shows {name}, which is not in `architectures`")
    return {name: reason for name, (met, reason) in conditions.items() if not met}


def _for_each_network(item: Item, first: int, settings: Settings) -> Iterator[tuple[Item, str]]:
    names = {a: f"figure_{number:02}" for number, a in enumerate(PAPER_ARCHITECTURES, first)}
    names |= {a: f"{item.name}_{a}" for a in settings.architectures if a not in names}
    for network, name in names.items():
        title = f"{item.title}, {settings.label(network)}"
        yield replace(item, name=name, title=title, arguments={"architecture": network}), network


def catalogue(study: Study, groups: list[str]) -> dict[str, Item]:
    lists = _lists(study.settings, groups)
    unmet = _unmet(study, lists)
    items: dict[str, Item] = {}
    entries = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
    for name, entry in entries.items():
        requirement, first = entry.pop("requires", ""), entry.pop("numbered_from", None)
        arguments = {k: lists.get(str(v), v) for k, v in entry.pop("arguments", {}).items()}
        item = Item(name, arguments=arguments, **entry)
        made = _for_each_network(item, first, study.settings) if first else [(item, requirement)]
        items |= {own.name: replace(own, lacking=unmet.get(needed, "")) for own, needed in made}
    return items

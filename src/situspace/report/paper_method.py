"""A paper's values stand only beside the networks and the method that gave them.

A world's `reference/method.yaml` says what those were. Only the keys that it states are compared.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from situspace.io.documents import MapOf, Schema, parse_scalar, parse_yaml
from situspace.networks.spec import Structure
from situspace.study.definition import StudyDefinition
from situspace.world.files import world_digest

METHOD = "method.yaml"  # among the study's references


class _Method(Schema):
    world: str | None = None  # as `world_digest` gives it
    settings: MapOf[Any] = {}
    networks: MapOf[MapOf[Any]]


def _differing(stated: Mapping[str, Any], ours: Mapping[str, Any]) -> Iterator[str]:
    for key, value in stated.items():
        if isinstance(value, dict) and isinstance(ours.get(key), dict):
            yield from (f"{key}.{inner}" for inner in _differing(value, ours[key]))
        elif key not in ours or ours[key] != parse_scalar(value):
            yield key


class PaperMethod:
    """This compares a study with its world's paper. Without a method.yaml, nothing differs."""

    def __init__(self, study: StudyDefinition) -> None:
        settings = study.settings
        self.settings: list[str] = []  # the study's keys that differ
        self.keys: dict[str, list[str]] = {}  # and those of each network that the paper has too
        self.networks = list(settings.architectures)  # those that its values may stand beside
        self.labels = set(map(settings.label, self.networks))  # which its tables give them too
        if not (file := study.references.get(METHOD)):
            return
        method = parse_yaml(*file, "world").validate(_Method)
        ours = settings.model_dump() | {"spaces": len(settings.used_spaces)}
        ours["splits"] = sorted(settings.tested_splits) or [0]
        self.settings = ["world"] * (method.world not in (None, world_digest(study.files)))
        self.settings += _differing(method.settings, ours)
        # If the paper has only one network, it needs no name.
        only = next(iter(method.networks.values())) if len(method.networks) == 1 else None
        labels = {}
        for name in settings.architectures:
            if stated := dict(method.networks.get(name, only) or {}):
                labels[name] = stated.pop("label", None)
                ours = settings.structure_of(name).model_dump()
                ours |= settings.training_config(name).model_dump()
                self.keys[name] = list(_differing(stated, ours))
        self.networks = [name for name, keys in self.keys.items() if not (keys or self.settings)]
        self.labels = {labels[n] for n in self.networks if labels[n] == settings.label(n)}

    def is_namesake(self, name: str) -> bool:
        """Tell whether a network has the name of one of the paper's, but another structure."""
        return any(key in Structure.model_fields for key in self.keys.get(name, ()))

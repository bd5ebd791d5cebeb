"""For each stage, the part of a study that decides its result. Comments and layout are no part.

A stage is rerun when its recipe changes, and an archive fits a study when their recipes agree.
"""

from functools import cached_property
from pathlib import Path

from situspace.digests import digest, file_checksum
from situspace.language.load import load_language
from situspace.study.settings import Model
from situspace.study.study import Study
from situspace.world.formulas import to_smtlib


def _source(path: str | None) -> str | None:
    return path and (file_checksum(Path(path)) if Path(path).is_file() else path)


class Recipes:
    def __init__(self, study: Study) -> None:
        self._settings = study.settings
        self.language, self.design = load_language(study.files)
        self._world = self.language.world

    @cached_property
    def constraints(self) -> str:
        clauses = sorted(map(to_smtlib, self._world.clauses))
        return digest(self._world.atoms, self._world.signature.entities, clauses)

    @cached_property
    def samples(self) -> str:
        soft = sorted((to_smtlib(condition), factor) for condition, factor in self._world.soft)
        sampling = self._settings.sampling
        own = sampling.model_dump() | {"source": _source(sampling.source)}
        return digest(self.constraints, soft, own, self._settings.seed)

    @cached_property
    def space(self) -> str:
        space = self._settings.space
        return digest(self.samples, space.model_dump(exclude={"source"}), _source(space.source))

    @cached_property
    def corpus(self) -> str:
        meaning = {"sorts", "sets", "facts", "roles", "events", "max_words"}
        rules = [repr((rule.left, rule.right)) for rule in self.language.grammar.rules]
        held_out = [(n, g.model_dump()["hold_out"]) for n, g in self.design.groups.items()]
        return digest(
            self.constraints,
            self._world.file.model_dump(include=meaning),
            (self.language.grammar.start, rules),
            held_out,
            self.design.model_dump()["repeat"],
        )

    def entity_targets(self, model: Model) -> tuple[str | None, list[str]]:
        rule = self._settings.entity_rule_of(model)
        return rule, sorted(self._world.file.pooled_roles) if rule == "roles" else []

    @cached_property
    def competitors(self) -> str:
        groups = [g.model_dump(exclude={"label"}) for g in self.design.groups.values()]
        return digest(self.corpus, groups, self.design.model_dump(exclude={"groups"}))

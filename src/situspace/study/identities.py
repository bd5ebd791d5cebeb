"""The identity of a result is a digest of what decides it, and of nothing else.

Comments, layout, names and paths are no part of one. Stored models are found by these digests, so
tests/test_golden.py pins them.
"""

from functools import cached_property
from pathlib import Path

from situspace.experiment.items import items_identity
from situspace.experiment.objectives import OBJECTIVES
from situspace.io.digests import digest, file_checksum
from situspace.io.fingerprints import contents
from situspace.language.design import Pattern
from situspace.language.load import load_language
from situspace.networks.module_files import module_files
from situspace.networks.spec import EMBEDDING_KEYS
from situspace.study.definition import StudyDefinition
from situspace.study.legacy.release import Release
from situspace.study.outside import outputs_digests
from situspace.study.paths import space_name
from situspace.study.stages import has_design, matched_prefixes
from situspace.training.trial import ModelKey, Trial
from situspace.versions import VERSIONS
from situspace.world.formulas import to_smtlib


def _patterns(patterns: list[Pattern]) -> list[dict]:
    return [pattern.describe() for pattern in patterns]


class Identities:
    def __init__(self, study: StudyDefinition) -> None:
        self._study, self._settings = study, study.settings
        self.language, self.design = load_language(study.files, study.each_reading)
        self.world = self.language.world
        self.groups = self.design.tests(bool(study.settings.draws))
        self.files: dict[str, str] = {}  # the contents of each file that has been asked about
        self._modules: dict[str, list[Path]] = {}

    def _version(self, component: str) -> int:
        return OBJECTIVES[component].version if component in OBJECTIVES else VERSIONS[component]

    def contents(self, path: str | Path) -> str:
        """Return a digest of a user's file, and remember it in `files`."""
        if str(path) not in self.files:
            self.files[str(path)] = contents(path)
        return self.files[str(path)]

    @cached_property
    def constraints(self) -> str:
        clauses = sorted(map(to_smtlib, self.world.clauses))
        return digest(self.world.atoms, self.world.signature.entities, clauses)

    @cached_property
    def samples(self) -> str:
        soft = sorted((to_smtlib(condition), factor) for condition, factor in self.world.soft)
        sampling = self._settings.sampling
        changed = sampling.model_dump(exclude_defaults=True)
        changed |= {"source": sampling.source and self.contents(sampling.source)}
        if stated := [statement.describe() for statement in self.world.statements]:
            changed |= {"probabilities": (stated, self._version("probabilities"))}
        return digest(
            self.constraints, soft, changed, self._settings.seed, self._version("sampling")
        )

    @cached_property
    def release_vectors(self) -> list[str]:
        files = Release(self._settings).vector_files if self._settings.release else ()
        return [file_checksum(path) for path in files]

    def space(self, index: int) -> str:
        space = self._settings.space
        changed = space.model_dump(exclude_defaults=True)
        if self.release_vectors:
            return digest(self.constraints, self.release_vectors)
        if space.source:
            return digest(self.constraints, self.contents(space.source), changed.get("names"))
        if space.kind == "situations":
            meanings = self.evaluation if space.witnesses == "sentences" else self._meanings
            shape: list[object] = [space.units, space.witnesses, index]
            if has_design(self._study, self.world):
                shape += [matched_prefixes(self._study, self.world), self._version("design")]
            return digest(self.samples, meanings, shape, self._version("situations"))
        return digest(self.samples, changed, index, self._version("competitive"))

    @cached_property
    def spaces(self) -> dict[str, str]:
        return {space_name(index): self.space(index) for index in self._settings.used_spaces}

    @cached_property
    def _meanings(self) -> str:
        keys = {"sorts", "sets", "facts", "roles", "events", "max_words"}
        meaning = self.world.file.model_dump(include=keys, exclude_defaults=True)
        rules = self.language.canonical_grammar
        meaning |= {"readings": "each"} if self._study.each_reading else {}
        return digest(self.constraints, meaning, rules, self._version("language"))

    @cached_property
    def _draws(self) -> str:
        """Return the identity of what the drawn splits hold out, however many there are."""
        keys = {"atoms", "words_in_roles", "share", "among"}
        groups = [
            (name, group.model_dump(include=keys)) for name, group in self.design.drawn.items()
        ]
        return digest(groups, self._settings.seed, self._version("draws"))

    @property
    def _scored_draws(self) -> list[object]:
        return [self._draws, [group.scored for group in self.design.drawn.values()]]

    def _task(self, split: int, objective: str) -> str:
        """Return the identity of what one model is shown. Other splits do not count."""
        held_out: object = [
            (name, _patterns(patterns))
            for name, group in self.design.groups.items()
            if (patterns := group.hold_out.get(str(split)))
        ]
        held_out = (self._draws, split) if self._settings.draws else held_out
        by_roles = "entity_form" in OBJECTIVES[objective].columns
        pooled = sorted(self.world.file.pooled_roles) if by_roles else []
        repeats, listed = _patterns([*self.design.repeat.values()]), self._study.frequencies
        return digest(self._meanings, held_out, [*repeats, listed] if listed else repeats, pooled)

    @cached_property
    def corpus(self) -> str:
        if self._settings.draws:
            return digest(self._task(1, "roles"), self._scored_draws, self._settings.seeds)
        return digest([(split, self._task(split, "roles")) for split in self.design.splits or [0]])

    @cached_property
    def items(self) -> str:
        return items_identity(self._study.items)

    @cached_property
    def evaluation(self) -> str:
        """Return the identity of the scored sentences and of their competitors."""
        groups = [
            (name, _patterns(group.evaluated), *_patterns(self.design.excluded(name)))
            for name, group in self.design.groups.items()
        ]
        rules = self.design.model_dump(include={"opposites", "competitors"}, exclude_defaults=True)
        scored = [*self._scored_draws, "strict"] if self._settings.draws else groups
        return digest(self._meanings, scored, rules, self._version("competitors"))

    @cached_property
    def sentences(self) -> str:
        modifiers = [group.modifiers for group in self.groups.values()]
        rules = self._study.headline, self._study.archived_competitors
        return digest(self.corpus, self.evaluation, modifiers, rules)

    def module_files(self, architecture: str) -> list[Path]:
        if architecture not in self._modules:
            self._modules[architecture] = module_files(self._settings.networks[architecture])
        return self._modules[architecture]

    def _module_digests(self, model: ModelKey) -> list[str] | None:
        if self._settings.networks[model.architecture].outputs:
            return outputs_digests(self._study, model, self.contents)
        return [self.contents(path) for path in self.module_files(model.architecture)]

    def embeddings(self, trial: Trial) -> str:
        """Return the identity of a pretrained network's embeddings, whatever is read from them."""
        model = trial.structure.model_dump(include=EMBEDDING_KEYS, exclude_none=True)
        return digest(self._meanings, model, trial.regime.targets_at, self._version("pretrained"))

    def trial(self, model: ModelKey) -> Trial:
        settings = self._settings
        keys = settings.networks[model.architecture].embedding_keys(settings.seed, model.seed)
        structure = settings.structure_of(model.architecture).model_copy(update=keys)
        objective, index = settings.objective_of(model.objective), settings.space_of(model)
        versions = {"objective": self._version(objective)}
        if not structure.outputs:
            network = self._version(structure.family)
            versions = {"training": self._version("training"), "network": network, **versions}
        if structure.reads_situations:
            versions["readout"] = self._version("readout")
        return Trial(
            key=model,
            structure=structure,
            regime=settings.training_config(model.architecture, model.split),
            objective=objective,
            study_seed=settings.seed,
            task=self._task(model.split, objective),
            space=self.space(index),
            space_index=index,
            versions=versions,
            module_files=self._module_digests(model),
            situations=self.samples if structure.reads_situations else None,
        )

    @cached_property
    def trials(self) -> dict[str, Trial]:
        return {str(model): self.trial(model) for model in self._settings.models}

"""These checks find the settings that are each allowed, but do not fit together or fit the world.

Each yields the key of a setting with a cause, and `refuse` adds the file and the line.
"""

from collections.abc import Iterable, Iterator
from operator import attrgetter
from pathlib import Path
from typing import Any

from situspace.analysis.mixed_models import PHASES
from situspace.analysis.people_checks import people_faults
from situspace.errors import SituspaceError, raise_all, suggestion
from situspace.io.documents import Document, Key, as_list
from situspace.language.corpus import build_corpus
from situspace.language.design import Design
from situspace.language.draws import with_draws
from situspace.networks.spec import MAX_PARAMETERS, Structure
from situspace.study.claims import claims_of, effects_of, stated_claims
from situspace.study.config_merge import as_mapping, source_of
from situspace.study.definition import StudyDefinition
from situspace.study.identities import Identities
from situspace.study.legacy.release import HOW_TO_GET
from situspace.study.outside import outside_faults
from situspace.study.settings import Settings, asks_for_draws
from situspace.world.model import World
from situspace.world.solver import Solver

MAX_MODELS = 100_000
MAX_EPOCHS_IN_ALL = 200_000_000  # a run gathers a row for each epoch of each model

Fault = tuple[Key, str]


def placed(document: Document, faults: Iterable[Fault]) -> list[str]:
    return [f"{document.place(*key)}: {cause}" for key, cause in faults]


def refuse(document: Document, faults: Iterable[Fault]) -> None:
    raise_all(placed(document, faults))


def design_faults(data: dict[str, Any], design: Design) -> Iterator[Fault]:
    """Check the splits and the groups that are named. The `data` may not fit the schema yet."""
    if (drawn := asks_for_draws(data["splits"])) and not design.drawn:
        example = "`drawn: {new_facts: {atoms: 2}, control: {share: 0.1}}`"
        cause = f"the world has no groups to draw; add some to its tests.yaml, such as {example}"
        yield ("splits",), cause
    for split in map(str, as_list(data["splits"])):
        if split.isdecimal() and int(split) not in [0, *design.splits]:
            others = "only `drawn` and 0" if design.drawn else "no test groups, so only split 0"
            known = f"splits {design.splits}" if design.splits else others
            yield ("splits",), f"the world has {known}, not {split}"
    tests = design.tests(drawn)
    for phase, groups in as_mapping(as_mapping(data["statistics"]).get("formulas")).items():
        key = "statistics", "formulas", phase
        if phase not in PHASES:
            yield key, f"unknown phase{suggestion(phase, PHASES)}"
        for group in as_mapping(groups):
            if group not in tests:
                yield key, f"unknown group '{group}'{suggestion(group, tests)}"


def architecture_faults(data: dict[str, Any]) -> Iterator[Fault]:
    known = as_mapping(data["networks"])
    for name in map(str, as_list(data["architectures"])):
        if name.strip().lower() not in known:
            yield ("architectures",), f"unknown architecture '{name}'{suggestion(name, known)}"


def size_faults(settings: Settings, world: World) -> Iterator[Fault]:
    """These limits are on products of sizes, each of which may be small enough by itself."""
    for cause in settings.sampling.size_faults(len(world.atoms)):
        yield ("sampling",), cause
    each = len(settings.conditions) * sum(len(settings.seeds_of(n)) for n in settings.splits)
    epochs = each * sum(settings.training_of(name)["epochs"] for name in settings.architectures)
    if (models := each * len(settings.architectures)) > MAX_MODELS:
        product = "architectures × objectives × splits × seeds"
        yield ("seeds",), f"{product} is {models:,} models, and the limit is {MAX_MODELS:,}"
    elif epochs > MAX_EPOCHS_IN_ALL:
        total = f"the {models:,} models have {epochs:,} epochs in all"
        yield ("training", "epochs"), f"{total}, and the limit is {MAX_EPOCHS_IN_ALL:,}"


def conflicts(settings: Settings) -> Iterator[Fault]:
    if not settings.conditions:
        yield ("entities",), "is empty, and so is `objectives`"
    if settings.release and settings.space.source:
        yield ("space", "source"), "cannot be combined with `release`"
    if settings.uses_released_models and settings.archive:
        yield ("archive",), "cannot be combined with the models of `release`"
    if settings.uses_released_models and settings.draws:
        yield ("splits",), "the models of `release` were trained on splits 1 and 2"
    if settings.items and settings.draws:
        why = "each seed would be trained on other sentences; set `splits: [0]` to hold nothing out"
        yield ("items",), f"cannot be combined with drawn splits, because {why}"
    if settings.from_release == "vectors" and not settings.release:
        yield ("from_release",), f"`release` names no clone. {HOW_TO_GET}"
    if settings.human and not settings.items:
        yield ("human",), "needs `items`, which are the sentences that people read"
    for name in settings.readers:
        key, space = ("networks", name, "readout"), settings.space
        if settings.release or (space.kind != "situations" and not space.source):
            remedy = (
                "leave out `release`" if settings.release else "set `space: {kind: situations}`"
            )
            yield key, f"reads situations, but the units of a fuzzy space are none: {remedy}"
        if settings.conditions not in ([], ["truth"]):
            remedy = "set `entities: [false]`, and list no `objectives`"
            yield key, f"gives only truth values, and no entity vectors or other targets: {remedy}"
    for name in ("items", "frequencies", "claims", "sampling.source", "space.source"):
        if (path := attrgetter(name)(settings)) and not Path(path).is_file():
            yield tuple(name.split(".")), f"no such file: {path}"


def fuzzy_import_faults(settings: Settings) -> Iterator[Fault]:
    for name in settings.readers:
        cause = f"{settings.space.source} has values other than 0 and 1, so its units are none"
        remedy = "import truth values, or leave out `space.source`"
        yield ("networks", name, "readout"), f"reads situations, but {cause}: {remedy}"


def network_faults(study: StudyDefinition, words: list[str]) -> Iterator[Fault]:
    settings, first_with = study.settings, dict[str, str]()
    for name in settings.architectures:
        network, regime = settings.networks[name], settings.training_config(name)
        key, label = ("networks", name), settings.label(name)
        if (first := first_with.setdefault(label, name)) != name:
            yield key, f"tables could not tell it from {first}: both have the label '{label}'"
        if regime.engine == "compiled" and not network.has_compiled_step:
            kinds = {"custom": "a module", "pretrained": "a readout"}
            kind = (
                "a reader" if name in settings.readers else kinds.get(network.family, "this family")
            )
            yield key, f"{kind} has no compiled step: set `engine` to auto"
        elif regime.engine == "compiled" and regime.device != "cpu":
            yield key, "the compiled engine runs on the CPU only: set `engine` to auto"
        if (path := network.word_vector_file) and not path.is_file():
            cause = f"should be `coals` or a CSV file, and there is no such file: {path}"
            yield (*key, "word_vectors"), cause
        if settings.uses_released_models and (network.outputs or network.model):
            yield key, "set `from_release: vectors` to use this"
        elif network.outputs:
            yield from (((*key, "outputs"), cause) for cause in outside_faults(study, name))
        elif _may_be_too_large(network, settings.space.least_units):
            from situspace.networks.build import require_size

            try:
                require_size(network, words, settings.space.least_units)
            except SituspaceError as error:
                yield key, str(error)


def _may_be_too_large(network: Structure, units: int) -> bool:
    """Clear most built-in networks without torch, which is slow to import."""
    if network.module or network.model:
        return False
    width = network.width or 0
    layer = 12 * width + 2 * (network.feed_forward or 0)
    at_most = width * (layer * network.layers + units)
    return bool(network.parameters) or at_most >= MAX_PARAMETERS / 2


def decision_faults(study: StudyDefinition) -> Iterator[Fault]:
    if not (decision := study.settings.decided_by):
        return
    if (name := decision.network) and name not in (networks := study.settings.networks):
        yield ("decided_by", "network"), f"unknown network '{name}'{suggestion(name, networks)}"
    labels = {name: group.get("label") or name for name, group in study.groups.items()}
    known = [*claims_of(study, labels), *effects_of(study), *stated_claims(study)]
    for question, claims in decision.questions.items():
        key = "decided_by", "questions", question
        for text in (text for text in claims if text not in known):
            yield key, f"unknown claim '{text}'{suggestion(text, known)}"


def human_faults(document: Document, study: StudyDefinition) -> Iterator[Fault]:
    if human := study.settings.human:
        # Claims that came with another study's items name that study's responses.
        is_own = source_of(document, "items") == source_of(document, "human", "responses")
        effects = effects_of(study) if is_own else {}
        found = people_faults(human, study.items, study.state_measures, effects, study.notes)
        yield from ((("human", key), cause) for key, cause in found)


def module_faults(study: StudyDefinition, measures: list[str]) -> Iterator[Fault]:
    """Try the study's own modules, and add the measures of their named states to `measures`."""
    settings = study.settings
    if not (names := [name for name in settings.architectures if settings.networks[name].module]):
        return
    from situspace.training.module_rehearsal import rehearse  # torch is slow to import

    identities = Identities(study)
    language, design = identities.language, identities.design
    corpus = build_corpus(language, design, Solver(language.world), study.frequencies)
    if settings.draws:
        corpus = with_draws(corpus, language, design.drawn, settings.draws)
    for name in names:
        try:
            trials = [identities.trial(m) for m in settings.models if m.architecture == name]
            measures += rehearse(trials, corpus, settings.space.least_units, bool(settings.items))
        except SituspaceError as error:
            yield ("networks", name, "module"), str(error)

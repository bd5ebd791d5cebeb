"""This reads a study from its config files, and lists every fault before any job starts."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from situspace.analysis.mixed_models import PHASES
from situspace.errors import SituspaceError, raise_all, suggestion
from situspace.experiment.examples import vocabulary_of
from situspace.experiment.items import read_items
from situspace.io.documents import Document, as_list, read_text
from situspace.language.design import Design
from situspace.language.frequencies import read_frequencies
from situspace.language.load import load_language
from situspace.language.sentences import Language
from situspace.language.word_vectors import read_word_vectors
from situspace.networks.spec import ERP_MEASURES
from situspace.space.imported import imported_vectors
from situspace.space.vectors import Space
from situspace.study.archives import archived_headline, earlier_settings, entity_rule, open_archive
from situspace.study.claims import ITEM_CLAIMS, claim_faults, effect_faults
from situspace.study.config_merge import is_default, read_config
from situspace.study.definition import StudyDefinition
from situspace.study.legacy.release import HOW_TO_GET
from situspace.study.network_sizes import size_faults
from situspace.study.outside import outside_faults
from situspace.study.paths import Paths
from situspace.study.people import people_faults
from situspace.study.pretrained import settle_pretrained
from situspace.study.settings import DRAWN, Settings, asks_for_draws
from situspace.study.sizes import product_faults
from situspace.world.files import find_world, read_world_files
from situspace.world.model import World

log = logging.getLogger(__name__)
_TARGETS_AT = "training", "targets_at"


def load_study(
    files: Sequence[Path] = (), overrides: Mapping[str, Any] | None = None
) -> StudyDefinition:
    document, named_after = read_config(files, overrides or {})
    data, faults = document.data, list(document.faults)
    try:
        world_files = read_world_files(str(data["world"]))
    except SituspaceError as error:
        faults.append(f"{document.place('world')}: {error}")
    else:
        try:
            language, design = load_language(world_files)
        except SituspaceError as error:
            faults.append(str(error))
        else:
            if str(data["splits"]).lower() == "all":
                data["splits"] = design.splits or (DRAWN if design.drawn else [0])
            faults += _against_world(document, design)
    if str(data["splits"]).lower() == "all":
        data["splits"] = [1]  # the world is faulty, and that is fault enough
    faults += [message for _, message in document.schema_faults(Settings)]
    known = data["networks"] if isinstance(data["networks"], dict) else {}
    faults += [
        f"{document.place('architectures')}: unknown architecture '{name}'{suggestion(name, known)}"
        for name in map(str, as_list(data["architectures"]))
        if name.strip().lower() not in known
    ]
    raise_all(faults)
    settings = Settings.model_validate(data)
    raise_all(product_faults(document, settings, language.world))
    raise_all(_conflicts(document, settings))
    _follow_stored_rule(document, settings)
    if settings.items and not settings.tested_splits and is_default(document, *_TARGETS_AT):
        settings.training.targets_at = "every_word"  # Only then do the measures show expectations.
    if settings.spaces > 1 and (settings.release or settings.space.source):
        if not is_default(document, "spaces"):
            log.warning("Note: the vectors come from elsewhere, so all seeds share one space.")
        settings.spaces = 1
    notes = list(document.notes)
    raise_all(_network_faults(document, settings))
    raise_all(size_faults(document, settings, language))
    settle_pretrained(document, settings)
    raise_all(_word_vector_faults(document, settings, language, notes))
    listed = (
        read_frequencies(Path(settings.frequencies), language, notes)
        if settings.frequencies
        else {}
    )
    paths = Paths.of(settings.study)
    references = _references(settings, notes)
    study = StudyDefinition(settings, world_files, paths, references, [], listed, notes)
    headline = _headline(settings, language.world)
    study = replace(study, headline=headline, named_after=named_after, config=document)
    if settings.archive and not (settings.draws or settings.retrain):
        earlier = earlier_settings(open_archive(settings.archive))
        study = replace(study, archived_competitors=bool(earlier))
    if settings.uses_released_models and "release_words.txt" not in study.references:
        raise SituspaceError(f"release: its models are not of the world '{settings.world}'")
    groups = design.tests(bool(settings.draws))
    raise_all(claim_faults(study, {name: group.modifiers for name, group in groups.items()}))
    study = replace(study, state_measures=_state_measures(document, study))
    if settings.items:
        items = read_items(Path(settings.items), language, notes, study.state_measures)
        study = replace(study, items=items)
    raise_all(effect_faults(study, language))
    raise_all(people_faults(document, study))
    return study


def _references(settings: Settings, notes: list[str]) -> dict[str, tuple[str, str]]:
    folder = find_world(settings.world) / "reference"
    # What the folder says is about the world's fixed groups, which a drawn study does not have.
    files = [] if settings.draws else sorted(folder.glob("*"))
    wanted = {path.name: path for path in files if path.suffix in (".csv", ".yaml", ".txt")}
    if settings.claims:
        wanted["claims.yaml"] = Path(settings.claims)
    elif files and (claims := _claims_file(folder / "claims.yaml", notes)):
        wanted["claims.yaml"] = claims
    beside_items = Path(settings.items).with_suffix(".claims.yaml") if settings.items else None
    if beside_items and (claims := _claims_file(beside_items, notes)):
        wanted[ITEM_CLAIMS] = claims
    return {name: (str(path), read_text(path)) for name, path in wanted.items()}


def _claims_file(expected: Path, notes: list[str]) -> Path | None:
    """Find claims under either of YAML's endings, and warn of a file that is nearly so named."""
    found = [path for path in (expected, expected.with_suffix(".yml")) if path.is_file()]
    if found[1:]:
        raise SituspaceError(f"{found[0]} and {found[1]} both hold claims: keep one of them")
    for path in () if found else sorted(expected.parent.glob("*[Cc][Ll][Aa][Ii][Mm]*")):
        of_other_items = path.with_name(f"{path.name.rpartition('.claims.')[0]}.csv").is_file()
        if path.is_file() and not (of_other_items and path.suffix in (".yaml", ".yml")):
            notes.append(f"{path}: is not read; if it holds claims, name it {expected.name}")
    return next(iter(found), None)


def _headline(settings: Settings, world: World) -> str:
    """Return `mcc` in a binary space, unless an archive lacks it, and otherwise `advantage`."""
    if settings.space.source:
        binary = Space(imported_vectors(world, settings.space, [])).binary
    else:
        binary = settings.space.kind == "situations" and not settings.release
    return archived_headline(settings) if binary else "advantage"


def _follow_stored_rule(document: Document, settings: Settings) -> None:
    """A study that leaves `entity_targets` at its default takes the rule of what it starts from."""
    if settings.entity_targets != "roles" or not is_default(document, "entity_targets"):
        return
    if settings.archive:
        rule, origin = entity_rule(settings.archive), settings.archive
    else:  # the config.yaml of a run of format version 1
        stored = settings.format_version == 1 and not settings.release
        rule, origin = "atoms" if stored else None, document.place("format_version")
    if rule == "atoms" and (True in settings.entities or "entities" in settings.objectives):
        settings.entity_targets = "atoms"
        log.warning(
            "Note: following %s, this study has `entity_targets: atoms`; the paper's is `roles`.",
            origin,
        )


def _against_world(document: Document, design: Design) -> Iterator[str]:
    place, drawn = document.place("splits"), asks_for_draws(document.data["splits"])
    if drawn and not design.drawn:
        yield (
            f"{place}: the world has no groups to draw; add some to its tests.yaml, such as "
            "`drawn: {new_facts: {atoms: 2}, control: {share: 0.1}}`"
        )
    for split in map(str, as_list(document.data["splits"])):
        if split.isdecimal() and int(split) not in [0, *design.splits]:
            others = "only `drawn` and 0" if design.drawn else "no test groups, so only split 0"
            known = f"splits {design.splits}" if design.splits else others
            yield f"{place}: the world has {known}, not {split}"
    tests = design.tests(drawn)
    statistics = document.data["statistics"]
    formulas = statistics.get("formulas") if isinstance(statistics, dict) else None
    for phase, groups in formulas.items() if isinstance(formulas, dict) else ():
        place = document.place("statistics", "formulas", phase)
        if phase not in PHASES:
            yield f"{place}: unknown phase{suggestion(phase, PHASES)}"
        for group in groups if isinstance(groups, dict) else ():
            if group not in tests:
                yield f"{place}: unknown group '{group}'{suggestion(group, tests)}"


def _conflicts(document: Document, settings: Settings) -> Iterator[str]:
    if not settings.conditions:
        yield f"{document.place('entities')}: is empty, and so is `objectives`"
    labels = [settings.label(name) for name in settings.architectures]
    for name, label in zip(settings.architectures, labels, strict=True):
        place, regime = document.place("networks", name), settings.training_config(name)
        if (first := settings.architectures[labels.index(label)]) != name:
            yield f"{place}: tables could not tell it from {first}: both have the label '{label}'"
        if regime.engine == "compiled" and not settings.networks[name].has_compiled_step:
            kinds = {"custom": "a module", "pretrained": "a readout"}
            kind = kinds.get(settings.networks[name].family, "this family")
            yield f"{place}: {kind} has no compiled step: set `engine` to auto"
        elif regime.engine == "compiled" and regime.device != "cpu":
            yield f"{place}: the compiled engine runs on the CPU only: set `engine` to auto"
    if settings.release and settings.space.source:
        yield f"{document.place('space', 'source')}: cannot be combined with `release`"
    if settings.uses_released_models and settings.archive:
        yield f"{document.place('archive')}: cannot be combined with the models of `release`"
    if settings.uses_released_models and settings.draws:
        yield f"{document.place('splits')}: the models of `release` were trained on splits 1 and 2"
    if settings.items and settings.draws:
        yield (
            f"{document.place('items')}: cannot be combined with drawn splits, because each seed "
            "would be trained on other sentences; set `splits: [0]` to hold nothing out"
        )
    if settings.from_release == "vectors" and not settings.release:
        yield f"{document.place('from_release')}: `release` names no clone. {HOW_TO_GET}"
    for key in ("items", "frequencies", "claims"):
        if (path := getattr(settings, key)) and not Path(path).is_file():
            yield f"{document.place(key)}: no such file: {path}"
    if settings.human and not settings.items:
        yield f"{document.place('human')}: needs `items`, which are the sentences that people read"
    for section, path in (("sampling", settings.sampling.source), ("space", settings.space.source)):
        if path and not Path(path).is_file():
            yield f"{document.place(section, 'source')}: no such file: {path}"


def _network_faults(document: Document, settings: Settings) -> Iterator[str]:
    for name in settings.architectures:
        network = settings.networks[name]
        if settings.uses_released_models and (network.outputs or network.model):
            yield f"{document.place('networks', name)}: set `from_release: vectors` to use this"
        elif network.outputs:
            place = document.place("networks", name, "outputs")
            yield from (f"{place}: {fault}" for fault in outside_faults(settings, name))


def _word_vector_faults(
    document: Document, settings: Settings, language: Language, notes: list[str]
) -> Iterator[str]:
    files = {settings.networks[name].word_vector_file: name for name in settings.architectures}
    for path, name in files.items():
        if path and path.is_file():
            read_word_vectors(path, vocabulary_of(list(language.readings)), notes)
        elif path:
            place = document.place("networks", name, "word_vectors")
            yield f"{place}: should be `coals` or a CSV file, and there is no such file: {path}"


def _state_measures(document: Document, study: StudyDefinition) -> list[str]:
    """Return the measures of the networks' named states, and check users' modules on the way."""
    networks = {name: study.settings.networks[name] for name in study.settings.architectures}
    measures = [*ERP_MEASURES.values()] if any(n.retrieves for n in networks.values()) else []
    if custom := [name for name, network in networks.items() if network.module]:
        from situspace.study.module_checks import module_faults  # torch is slow to import

        raise_all(
            f"{document.place('networks', name, 'module')}: {cause}"
            for name, cause in module_faults(study, custom, measures)
        )
    return list(dict.fromkeys(measures))

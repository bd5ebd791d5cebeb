"""This reads a study from its config files, and lists every fault before any job starts."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from situspace.errors import SituspaceError, raise_all
from situspace.experiment.examples import vocabulary_of
from situspace.experiment.items import read_items
from situspace.io.documents import Document
from situspace.language.design import Design
from situspace.language.frequencies import read_frequencies
from situspace.language.load import load_language
from situspace.language.sentences import Language
from situspace.language.word_vectors import read_word_vectors
from situspace.networks.spec import ERP_MEASURES
from situspace.space.imported import imported_vectors
from situspace.space.vectors import Space
from situspace.study import faults
from situspace.study.claims import check_claims, check_effects, read_references
from situspace.study.config_merge import is_default, read_config
from situspace.study.definition import StudyDefinition
from situspace.study.paths import Paths
from situspace.study.pretrained import settle_pretrained
from situspace.study.settings import DRAWN, Settings
from situspace.study.upgrades import earlier_settings
from situspace.world.files import WorldFiles, read_world_files
from situspace.world.model import World

log = logging.getLogger(__name__)


def load_study(
    files: Sequence[Path] = (), overrides: Mapping[str, Any] | None = None
) -> StudyDefinition:
    document, named_after = read_config(files, overrides or {})
    settings, world_files, language, design = _validated(document)
    faults.refuse(document, faults.size_faults(settings, language.world))
    faults.refuse(document, faults.conflicts(settings))
    study = StudyDefinition(
        settings,
        world_files,
        Paths.of(settings.study),
        notes=list(document.notes),
        named_after=named_after,
        config=document,
    )
    _adapt_defaults(document, study)
    faults.refuse(document, faults.network_faults(study, language.grammar.words))
    settle_pretrained(document, study)
    study = _with_its_files(study, language)
    check_claims(study, design)
    faults.refuse(document, faults.decision_faults(study))
    study = _with_its_items(document, study, language)
    check_effects(study, language)
    faults.refuse(document, faults.human_faults(document, study))
    return study


def _validated(document: Document) -> tuple[Settings, WorldFiles, Language, Design]:
    """Return the settings and their world, or raise the faults of both at once."""
    data, found = document.data, list(document.faults)
    place = f"{document.place('world')}: "
    if all_splits := str(data["splits"]).lower() == "all":
        data["splits"] = [1]  # If the world cannot say which it has, that is fault enough.
    try:
        world_files = read_world_files(str(data["world"]))
        place = ""  # The faults inside a world have their own places.
        language, design = load_language(world_files)
    except SituspaceError as error:
        found.append(f"{place}{error}")
    else:
        if all_splits:
            data["splits"] = design.splits or (DRAWN if design.drawn else [0])
        found += faults.placed(document, faults.design_faults(data, design))
    found += [message for _, message in document.schema_faults(Settings)]
    raise_all(found + faults.placed(document, faults.architecture_faults(data)))
    return Settings.model_validate(data), world_files, language, design


def _adapt_defaults(document: Document, study: StudyDefinition) -> None:
    """Change the settings whose defaults depend on other settings, or on stored results."""
    settings = study.settings
    if settings.entity_targets == "roles" and is_default(document, "entity_targets"):
        _follow_stored_rule(document, study)
    only_items = settings.items and not settings.tested_splits
    if only_items and is_default(document, "training", "targets_at"):
        settings.training.targets_at = "every_word"  # Only then do the measures show expectations.
    if settings.spaces > 1 and (settings.release or settings.space.source):
        if not is_default(document, "spaces"):
            log.warning("Note: the vectors come from elsewhere, so all seeds share one space.")
        settings.spaces = 1


def _follow_stored_rule(document: Document, study: StudyDefinition) -> None:
    """Take the `entity_targets` of the archive, or of a run's config.yaml of format version 1."""
    settings = study.settings
    by_atoms = settings.format_version == 1 and not settings.release
    if study.archive:
        by_atoms = study.archive.entity_rule == "atoms"
    if by_atoms and (True in settings.entities or "entities" in settings.objectives):
        settings.entity_targets = "atoms"
        log.warning(
            "Note: following %s, this study has `entity_targets: atoms`; the paper's is `roles`.",
            settings.archive or document.place("format_version"),
        )


def _with_its_files(study: StudyDefinition, language: Language) -> StudyDefinition:
    """Add what the study takes from its frequencies, its references and its archive."""
    settings, notes = study.settings, study.notes
    files = (settings.networks[name].word_vector_file for name in settings.architectures)
    for path in filter(None, dict.fromkeys(files)):  # Their faults should show before any job.
        read_word_vectors(path, vocabulary_of(list(language.readings)), notes)
    listed = settings.frequencies
    keeps_competitors = study.archive and not (settings.draws or settings.retrain)
    return replace(
        study,
        frequencies=read_frequencies(Path(listed), language, notes) if listed else {},
        references=read_references(settings, notes),
        headline=_headline(study, language.world),
        archived_competitors=bool(keeps_competitors and earlier_settings(study.archive)),
    )


def _headline(study: StudyDefinition, world: World) -> str:
    """Return `mcc` in a binary space, unless an archive lacks it, and otherwise `advantage`."""
    settings = study.settings
    if settings.space.source:
        binary = Space(imported_vectors(world, settings.space, [])).binary
        if study.config and not binary:
            faults.refuse(study.config, faults.fuzzy_import_faults(settings))
    else:
        binary = settings.space.kind == "situations" and not settings.release
    if binary and study.archive and not settings.retrain:
        return study.archive.headline(settings.models)
    return "mcc" if binary else "advantage"


def _with_its_items(
    document: Document, study: StudyDefinition, language: Language
) -> StudyDefinition:
    """Add the items and the measures of named states, and check users' modules on the way."""
    retrieves = any(study.settings.networks[a].retrieves for a in study.settings.architectures)
    measures = [*ERP_MEASURES.values()] if retrieves else []
    faults.refuse(document, faults.module_faults(study, measures))
    measures, path = list(dict.fromkeys(measures)), study.settings.items
    items = read_items(Path(path), language, study.notes, measures) if path else []
    return replace(study, items=items, state_measures=measures)

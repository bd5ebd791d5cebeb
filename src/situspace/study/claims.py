"""A study tests its world's own claims, or else those that can be asked of any world."""

from collections.abc import Iterator, Mapping
from itertools import combinations

import pandas as pd

from situspace.analysis.claims import (
    TRUTH_VALUE_SCORES,
    Bounds,
    Claim,
    Claims,
    Selection,
    general_claims,
)
from situspace.analysis.effects import Effect, Effects, ItemSelection, words_of
from situspace.analysis.leakage import STATUSES
from situspace.errors import SituspaceError, suggestion
from situspace.experiment.items import WORD_MEASURES
from situspace.experiment.objectives import OBJECTIVES
from situspace.io.documents import parse_yaml
from situspace.language.queries import Queries
from situspace.language.sentences import Language
from situspace.study.definition import StudyDefinition
from situspace.study.settings import Settings

ITEM_CLAIMS = "item claims"  # among the study's references
_NAME_KEYS = r".*\.(experiment|condition|item|word|probe|architecture|group|modifiers|people)"


def has_fuzzy_space(study: StudyDefinition) -> bool:
    """Tell whether truth is a matter of degree. The oldest archives lead with advantage anyway."""
    space = study.settings.space
    may_be_fuzzy = space.kind == "competitive" or space.source or study.settings.release
    return study.headline == "advantage" and bool(may_be_fuzzy)


def claims_of(study: StudyDefinition, groups: Mapping[str, str]) -> dict[str, Claim]:
    """Return the claims that are about this study, each with the response that it has here."""
    settings = study.settings
    networks = {name: settings.networks[name] for name in settings.architectures}
    # Nothing shows whether a module or a file of outputs is recurrent, unless the user says so.
    recurrent = {
        name: network.is_recurrent
        for name, network in networks.items()
        if not (network.outputs or network.module) or network.recurrent is not None
    }
    general = general_claims(groups, recurrent, study.headline)
    if not (file := study.references.get("claims.yaml")):
        return general
    kind = "competitive" if has_fuzzy_space(study) else "situations"
    claims = {
        text: claim.in_study(study.headline)
        for text, claim in parse_yaml(*file, _NAME_KEYS).validate(Claims).root.items()
        if claim.only.space in (None, kind) and claim.only.spaces <= len(settings.used_spaces)
    }
    # A world's claims on other scores must not leave a new study's headline unjudged.
    judged = {claim.response for claim in claims.values()}
    if study.headline == "mcc" and "mcc" not in judged and not settings.claims:
        return {
            f"{text}, by mcc" if text in claims else text: claim for text, claim in general.items()
        } | claims
    return claims


def claim_faults(study: StudyDefinition, modifiers: Mapping[str, list[str]]) -> Iterator[str]:
    """Yield a fault for each number on the wrong scale, and for each name that selects nothing."""
    if not (file := study.references.get("claims.yaml")):
        return
    document = parse_yaml(*file, _NAME_KEYS)
    stated = [
        "+".join(some)
        for roles in modifiers.values()
        for size in range(1, len(roles) + 1)
        for some in combinations(roles, size)
    ]
    known = {
        "architecture": list(study.settings.networks),
        "objective": [*OBJECTIVES, "entities"],
        "group": list(modifiers),
        "modifiers": ["canonical", *stated],
        "phase": ["test", "train", "validation"],
        "status": list(STATUSES),
    }
    for text, claim in document.validate(Claims).root.items():
        yield from (f"{document.place(text)}: {fault}" for fault in _scale_faults(claim, study))
        for selection in (*claim.selections, Selection(architecture=claim.paper_networks)):
            for key, names in known.items():
                yield from (
                    f"{document.place(text)}: unknown {key} '{name}'{suggestion(name, names)}"
                    for name in getattr(selection, key)
                    if name not in names
                )


def _scale_faults(stated: Claim, study: StudyDefinition) -> Iterator[str]:
    claim = stated.in_study(study.headline)
    if claim.response not in TRUTH_VALUE_SCORES or claim.only.space == "competitive":
        return
    if stated.paper is not None and not stated.names_response:
        yield "name the `response` of which `paper` is a value, such as `advantage` or `mcc`"
    lowest, (low, high) = TRUTH_VALUE_SCORES[claim.response], claim.limits
    least, most = (
        len(claim.plus) * lowest - len(claim.minus),
        len(claim.plus) - len(claim.minus) * lowest,
    )
    if low >= most or high <= least:
        yield (
            f"the claim can never hold, because in {claim.response} its contrast lies between "
            f"{least} and {most}; change its bounds or its `response`"
        )


def lacks(settings: Settings, claim: Bounds, architectures: set[str]) -> list[str]:
    """Return what the study would need in order to judge a claim about these networks, or all."""
    if not (size := claim.needs):
        return []
    present = [
        name for name in settings.architectures if name in architectures or not architectures
    ]
    absent = [
        settings.label(name) for name in settings.networks if name in architectures - {*present}
    ]
    trained = [name for name in present if name in settings.trained_architectures]
    wanted = {
        f"{size.seeds} seeds": settings.seeds < size.seeds,
        f"{size.splits} splits": len(settings.splits) < size.splits,
        f"{size.epochs:,} epochs": any(
            settings.training_config(a).epochs < size.epochs for a in trained
        ),
        "all its training sentences": any(
            settings.training_config(a).fraction < 1 for a in present
        ),
        "both entity conditions": not set(size.objectives) <= set(settings.conditions),
        "the paper's entity targets": "entities" in size.objectives
        and settings.entity_targets != "roles",
    }
    return [text for text, lacking in wanted.items() if lacking] + absent


def pooled_networks(settings: Settings, claim: Claim) -> list[str]:
    """Return the study's networks that enter a claim's contrast."""
    named = claim.where.architecture or all(s.architecture for s in (*claim.plus, *claim.minus))
    return [name for name in settings.architectures if name in claim.architectures or not named]


def pools_as_the_paper(settings: Settings, claim: Claim) -> bool:
    """Tell whether the study's contrast pools the same networks and objectives as `claim.paper`."""
    networks = set(settings.architectures)
    names_objectives = any(part.entities or part.objective for part in claim.selections)
    objectives = claim.needs.objectives if claim.needs and not names_objectives else []
    return (
        claim.architectures <= networks
        and set(claim.paper_networks or networks) == networks
        and set(objectives) <= set(settings.conditions)
    )


def effects_of(study: StudyDefinition) -> dict[str, Effect]:
    file = study.references.get(ITEM_CLAIMS)
    return parse_yaml(*file, _NAME_KEYS).validate(Effects).root if file else {}


def effect_faults(study: StudyDefinition, language: Language) -> Iterator[str]:
    if not (file := study.references.get(ITEM_CLAIMS)):
        return
    document = parse_yaml(*file, _NAME_KEYS)
    words = pd.DataFrame(
        {"experiment": item.experiment, "condition": item.condition, "item": item.item}
        | {"word": word, "critical": place in item.critical, "probes": item.probes}
        for item in study.items
        for place, word in enumerate(item.words, 1)
    )
    for text, effect in document.validate(Effects).root.items():
        for selection in effect.cells([*effect.plus, *effect.minus]):
            try:
                _check_selection(selection, words, language, study.state_measures)
            except SituspaceError as error:
                yield f"{document.place(text)}: {error}"


def _check_selection(
    selection: ItemSelection, words: pd.DataFrame, language: Language, state_measures: list[str]
) -> None:
    known = {key: words[key].unique() for key in ("experiment", "condition", "item", "word")}
    for key, names in (known | {"measure": [*WORD_MEASURES, *state_measures]}).items():
        for name in (name for name in getattr(selection, key) if name not in names):
            raise SituspaceError(f"unknown {key} '{name}'{suggestion(name, names)}")
    if bool(selection.measure) == bool(selection.probe) or (selection.given and selection.measure):
        raise SituspaceError("give either a `measure` or a `probe`, and `given` only with a probe")
    if selection.given:
        for formula in (selection.given, *selection.probe):
            Queries(language).formula(formula)
    elif (rows := words_of(selection, words)).empty:
        raise SituspaceError("no word of the items fits all its keys")
    else:
        for name, probes in (
            (n, has) for n in selection.probe for has in rows["probes"] if n not in has
        ):
            raise SituspaceError(f"an item lacks the probe '{name}'{suggestion(name, probes)}")

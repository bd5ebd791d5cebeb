"""These checks find the claims that name what a study lacks, or that could never hold."""

from collections.abc import Iterator, Mapping
from itertools import combinations

import pandas as pd

from situspace.analysis.claims import TRUTH_VALUE_SCORES, Claim, Selection
from situspace.analysis.effects import Effect, ItemSelection, words_of
from situspace.analysis.leakage import STATUSES
from situspace.errors import SituspaceError, suggestion
from situspace.experiment.items import WORD_MEASURES, Item
from situspace.experiment.objectives import OBJECTIVES
from situspace.language.queries import Queries
from situspace.language.sentences import Language


def claim_faults(
    claim: Claim, headline: str, networks: list[str], modifiers: Mapping[str, list[str]]
) -> Iterator[str]:
    """Yield a fault for each number on the wrong scale, and for each name that selects nothing.

    `modifiers` has those of each test group.
    """
    yield from _scale_faults(claim, headline)
    stated = [
        "+".join(some)
        for roles in modifiers.values()
        for size in range(1, len(roles) + 1)
        for some in combinations(roles, size)
    ]
    known = {
        "architecture": networks,
        "objective": [*OBJECTIVES, "entities"],
        "group": list(modifiers),
        "modifiers": ["canonical", *stated],
        "phase": ["test", "train", "validation"],
        "status": list(STATUSES),
    }
    for selection in (*claim.selections, Selection(architecture=claim.paper_networks)):
        yield from _unknown_names(selection, known)


def _unknown_names(selection: object, known: Mapping[str, list[str]]) -> Iterator[str]:
    for key, names in known.items():
        for name in (name for name in getattr(selection, key) if name not in names):
            yield f"unknown {key} '{name}'{suggestion(name, names)}"


def _scale_faults(stated: Claim, headline: str) -> Iterator[str]:
    claim = stated.in_study(headline)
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


def effect_faults(
    effect: Effect, items: list[Item], language: Language, state_measures: list[str]
) -> Iterator[str]:
    """Yield the first fault of each of the effect's selections."""
    words = pd.DataFrame(
        {"experiment": item.experiment, "condition": item.condition, "item": item.item}
        | {"word": word, "critical": place in item.critical, "probes": item.probes}
        for item in items
        for place, word in enumerate(item.words, 1)
    )
    for selection in effect.cells([*effect.plus, *effect.minus]):
        try:
            _check_selection(selection, words, language, state_measures)
        except SituspaceError as error:
            yield str(error)


def _check_selection(
    selection: ItemSelection, words: pd.DataFrame, language: Language, state_measures: list[str]
) -> None:
    known = {key: [*words[key].unique()] for key in ("experiment", "condition", "item", "word")}
    for fault in _unknown_names(selection, known | {"measure": [*WORD_MEASURES, *state_measures]}):
        raise SituspaceError(fault)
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

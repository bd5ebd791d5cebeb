"""The claims that a study tests: its world's own, or those that can be asked of any world."""

from collections.abc import Iterator, Mapping
from itertools import combinations

from situspace.analysis.claims import Claim, Claims, general_claims
from situspace.documents import parse_yaml
from situspace.errors import suggestion
from situspace.experiment.objectives import OBJECTIVES
from situspace.study.study import Study


def claims_of(study: Study, groups: Mapping[str, str]) -> dict[str, Claim]:
    if file := study.references.get("claims.yaml"):
        return parse_yaml(*file).validate(Claims).root
    networks = study.settings.networks
    recurrent = {name: networks[name].is_recurrent for name in study.settings.architectures}
    return general_claims(groups, recurrent)


def claim_faults(study: Study, modifiers: Mapping[str, list[str]]) -> Iterator[str]:
    """A misspelt name would select nothing, and the claim would be left out without a word."""
    if not (file := study.references.get("claims.yaml")):
        return
    document = parse_yaml(*file)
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
        "phase": ["test", "train"],
    }
    for text, claim in document.validate(Claims).root.items():
        for selection in (claim.where, *claim.plus, *claim.minus):
            for key, names in known.items():
                yield from (
                    f"{document.place(text)}: unknown {key} '{name}'{suggestion(name, names)}"
                    for name in getattr(selection, key)
                    if name not in names
                )

"""This says which of a study's networks a finding is about, and what the study lacks for it."""

from collections.abc import Sequence

from situspace.analysis.claims import Bounds, Claim, Size
from situspace.study.settings import Settings


def contenders(settings: Settings, among: Sequence[str] = ()) -> list[str]:
    """Return the networks that are neither bags of words nor untrained controls, if any are."""
    networks = {name: settings.networks[name] for name in among or settings.architectures}
    controls = [n for n, it in networks.items() if it.family == "bag_of_words" or it.random_weights]
    return [name for name in networks if name not in controls] or controls


def deciding_network(settings: Settings) -> str | None:
    """Return the network whose results are the study's answer, if the study has it."""
    name = settings.decided_by.network if settings.decided_by else None
    return name if name in settings.architectures else None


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


def is_too_small(settings: Settings, claim: Bounds) -> bool:
    """Tell whether the study has fewer seeds, splits or epochs than the claim needs."""
    size, trained = claim.needs or Size(), settings.trained_architectures
    short = bool(trained) and all(settings.training_config(a).epochs < size.epochs for a in trained)
    return short or settings.seeds < size.seeds or len(settings.splits) < size.splits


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

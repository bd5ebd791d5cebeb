"""This module words the phrases that several tables, figures and the page share."""

from collections.abc import Collection, Iterable

from situspace.study.settings import Settings


def counted(count: int, noun: str) -> str:
    """Return the count with its noun, such as "1 seed" or "5 seeds"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(names: Iterable[str]) -> str:
    """Join names as in "a, b and c"."""
    *others, last = list(names) or [""]
    return f"{', '.join(others)} and {last}" if others else last


def span_of(counts: Collection[int]) -> str:
    """Return the range of some counts, such as "3" or "18 to 36"."""
    fewest, most = min(counts), max(counts)
    return f"{fewest:,}" if fewest == most else f"{fewest:,} to {most:,}"


def replicate_note(settings: Settings) -> list[str]:
    """Say what the intervals are taken over, if that is not the seeds."""
    if not 1 < settings.spaces < settings.seeds:
        return []
    return [
        "Seeds that share a space are averaged first, so each interval and test rests on the "
        f"{settings.spaces} spaces."
    ]


def size_of(settings: Settings) -> str:
    """Say how many seeds, splits and epochs the study has."""
    trained = settings.trained_architectures
    epochs = sorted({settings.training_config(name).epochs for name in trained})
    length = counted(epochs[-1], "epoch") if epochs else ""
    if len(epochs) > 1:
        length = f"{epochs[0]:,} to {length}"
    training = f", trained for {length}" if epochs else ""
    by_atoms = settings.entity_targets == "atoms" and "entities" in settings.conditions
    splits = f" on {counted(len(settings.splits), 'split')}"
    if settings.draws:
        splits = ", each with its own randomly drawn split"
    sentences = [
        f"Each network and objective has {counted(settings.seeds, 'seed')}{splits}{training}.",
        *replicate_note(settings),
    ]
    if outside := [settings.label(name) for name in settings.architectures if name not in trained]:
        sentences.append(
            f"The outputs of {listed(outside)} were made elsewhere, so nothing here shows how they "
            "were trained, or that the held-out sentences were kept from them."
        )
    if by_atoms:
        sentences.append(
            "Entity targets are composed by atoms, and not by roles as the paper's are."
        )
    return " ".join(sentences)

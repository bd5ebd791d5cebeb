"""Phrases that several items share."""

from collections.abc import Iterable

from situspace.study.settings import Settings


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(names: Iterable[str]) -> str:
    *others, last = list(names) or [""]
    return f"{', '.join(others)} and {last}" if others else last


def replicate_note(settings: Settings) -> list[str]:
    """Say what the intervals are taken over, if that is not the seeds."""
    if not 1 < settings.spaces < settings.seeds:
        return []
    return [
        "Seeds that share a space are averaged first, so each interval and test rests on the "
        f"{settings.spaces} spaces."
    ]


def size_of(settings: Settings) -> str:
    epochs = sorted({settings.training_config(name).epochs for name in settings.architectures})
    length = f"{epochs[0]:,} to " * (len(epochs) > 1) + counted(epochs[-1], "epoch")
    by_atoms = settings.entity_targets == "atoms" and "entities" in settings.conditions
    sentences = [
        f"Each network and objective has {counted(settings.seeds, 'seed')} on "
        f"{counted(len(settings.splits), 'split')}, trained for {length}.",
        *replicate_note(settings),
    ]
    if by_atoms:
        sentences.append(
            "Entity targets are composed by atoms, and not by roles as the paper's are."
        )
    return " ".join(sentences)

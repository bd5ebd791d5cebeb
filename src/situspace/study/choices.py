"""A user chooses a study's splits and spaces by number, and gets only those that it has."""

from numbers import Integral

from situspace.errors import SituspaceError
from situspace.study.settings import Settings


def chosen_pairs(
    settings: Settings, split: int | None = None, space: int | None = None
) -> list[tuple[int, int]]:
    """Return each split and space that a model of the study has, of those with these numbers."""
    pairs = sorted({(model.split, settings.space_of(model)) for model in settings.models})
    splits, spaces = (sorted(set(numbers)) for numbers in zip(*pairs, strict=True))
    for kind, number, known in (("split", split, splits), ("space", space, spaces)):
        is_whole = isinstance(number, Integral) and not isinstance(number, bool)
        if number is not None and not (is_whole and number in known):
            listed = ", ".join(map(str, known)) if len(known) < 5 else f"{known[0]} to {known[-1]}"
            raise SituspaceError(f"the study has no {kind} {number!r}; it has {listed}")
    if not (chosen := [(n, i) for n, i in pairs if split in (None, n) and space in (None, i)]):
        raise SituspaceError(
            f"no model of the study has split {split} with space {space}; that split has space "
            f"{dict(pairs).get(split or 0)}"
        )
    return chosen

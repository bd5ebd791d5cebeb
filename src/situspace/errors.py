"""Faults reach the user as one exception, whose message gives the file, place and cause."""

from collections.abc import Iterable
from difflib import get_close_matches

MAX_LISTED_FAULTS = 30  # a message lists this many faults, and only counts the rest


class SituspaceError(Exception):
    """The input or the set-up is at fault. The message names the file, the place and the cause.

    Example:
        >>> try:
        ...     situspace.open_world("template", space="situation")
        ... except situspace.SituspaceError as error:
        ...     print(error)
        unknown kind of space 'situation'; did you mean 'situations'?
    """


def suggestion(word: str, known: Iterable[str]) -> str:
    """Return a hint to append to a message: the nearest known name, or a short list of names."""
    names = {name.lower(): name for name in known}
    close = get_close_matches(word.lower(), names, cutoff=0.5 if len(word) == 2 else 0.6)
    # An anagram comes first, because swapped letters are a common typo.
    close.sort(key=lambda name: sorted(name) != sorted(word.lower()))
    if close:
        return f"; did you mean '{names[close[0]]}'?"
    if not names:
        return ""
    shown = list(names.values())
    return f"; known: {', '.join(shown[:12])}{', ...' if len(shown) > 12 else ''}"


def raise_all(faults: Iterable[str]) -> None:
    """Report every fault at once, so that the user need not find them one run at a time."""
    distinct = list(dict.fromkeys(faults))
    if len(distinct) == 1:
        raise SituspaceError(distinct[0])
    if distinct:
        lines = [f"- {fault}" for fault in distinct[:MAX_LISTED_FAULTS]]
        if more := len(distinct) - len(lines):
            lines.append(f"- and {more:,} more")
        raise SituspaceError("\n".join([f"{len(distinct):,} faults:", *lines]))

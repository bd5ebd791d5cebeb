"""The one exception that users see: a message with the file, the place and the cause."""

from collections.abc import Iterable
from difflib import get_close_matches

MOST_FAULTS = 30  # that one message spells out


class SituspaceError(Exception):
    """A fault in the input or the set-up, shown without a traceback."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """A hint to append to a message: the nearest known name, or a short list of them."""
    names = {name.lower(): name for name in known}
    close = get_close_matches(word.lower(), names, cutoff=0.5 if len(word) == 2 else 0.6)
    close.sort(key=lambda name: sorted(name) != sorted(word.lower()))  # swapped letters first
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
        lines = [f"- {fault}" for fault in distinct[:MOST_FAULTS]]
        if more := len(distinct) - len(lines):
            lines.append(f"- and {more:,} more")
        raise SituspaceError("\n".join([f"{len(distinct):,} faults:", *lines]))

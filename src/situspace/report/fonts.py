"""Figures fall back on other fonts for scripts that matplotlib's own lacks, such as Chinese."""

import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from matplotlib import font_manager, get_cachedir

log = logging.getLogger(__name__)
_SCRIPTS = ("CJK JP", "CJK SC", "Devanagari", "Bengali", "Tamil", "Telugu", "Thai", "Ethiopic")
_FAMILIES = (
    *("DejaVu Sans", "Noto Sans", *(f"Noto Sans {script}" for script in _SCRIPTS)),
    *("Droid Sans Fallback", "FreeSerif", "Arial Unicode MS", "Unifont"),
)


def families() -> list[str]:
    """Return the installed fonts of the list. matplotlib would complain of each of the others."""
    installed = font_manager.get_font_names()
    return [family for family in _FAMILIES if family in installed]


@contextmanager
def one_warning_of_boxes() -> Iterator[None]:
    """Turn matplotlib's warning for each character that no font has into one for the user."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", "Glyph")
        yield
    if codes := re.findall(r"Glyph (\d+) ", " ".join(str(it.message) for it in caught)):
        log.warning(
            "No font for figures has %s, so one shows boxes. Install one that does, of %s. Then "
            "delete the figure, and matplotlib's list of fonts in %s.",
            " ".join(sorted({chr(int(code)) for code in codes})),
            ", ".join(_FAMILIES[1:]),
            get_cachedir(),
        )

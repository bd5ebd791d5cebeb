"""Figures fall back on other fonts for scripts that matplotlib's own lacks, such as Chinese."""

import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from matplotlib import font_manager, get_cachedir

log = logging.getLogger(__name__)
_SCRIPTS = (
    *("CJK JP", "CJK SC", "Devanagari", "Bengali", "Gujarati", "Gurmukhi", "Kannada", "Malayalam"),
    *("Tamil", "Telugu", "Sinhala", "Thai", "Khmer", "Myanmar", "Ethiopic", "Arabic", "Hebrew"),
)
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
    boxes = set()
    for it in caught:
        if code := re.match(r"Glyph (\d+) ", str(it.message)):
            boxes.add(chr(int(code[1])))
        else:
            warnings.showwarning(it.message, it.category, it.filename, it.lineno)
    if boxes:
        log.warning(
            "No font for figures has %s, so one shows boxes. Install Noto Sans for that script, or "
            "Unifont. Then delete the figure, and matplotlib's list of fonts in %s.",
            " ".join(sorted(boxes)),
            get_cachedir(),
        )

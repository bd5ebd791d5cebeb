"""This module finds fonts for scripts that matplotlib lacks, such as Chinese or Devanagari."""

import logging
from contextlib import suppress

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text

log = logging.getLogger(__name__)
_USUAL = "DejaVu Sans"


def _lacking(path: str, characters: set[str]) -> set[str]:
    """Return the characters that the font in this file cannot draw."""
    font = font_manager.get_font(path)
    return {character for character in characters if not font.get_char_index(ord(character))}


def cover_scripts(figure: Figure) -> None:
    """Use the machine's fonts for the characters that would otherwise be drawn as boxes."""
    texts = figure.findobj(Text)
    characters = {c for text in texts for c in text.get_text() if c.isprintable()}
    if not (missing := _lacking(font_manager.findfont(_USUAL), characters)):
        return
    families = [_USUAL]
    # matplotlib's cached list would miss a font that was installed after the warning below.
    for path in sorted(font_manager.findSystemFonts()):
        with suppress(OSError, RuntimeError):  # a font that FreeType cannot read or scale
            if missing and (rest := _lacking(path, missing)) != missing:
                font_manager.fontManager.addfont(path)
                families.append(font_manager.get_font(path).family_name)
                missing = rest
    for text in texts:
        text.set_fontfamily(families)
    if missing:
        log.warning(
            "No font on this machine has %s, so a figure shows boxes. Install one that does, such "
            "as Noto Sans for that script, and delete the figure.",
            " ".join(sorted(missing)),
        )

"""This module turns any text into LaTeX that compiles without a package for the text's script."""

import re
import unicodedata

from pylatexenc.latexencode import unicode_to_latex

_ESCAPES = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "]": "{]}", "*": "{*}", "`": r"\`{}"},
    **{"−": "$-$", "–": "--", "×": r"$\times$", "±": r"$\pm$", "Δ": r"$\Delta$", "∨": r"$\vee$"},
    "∅": r"$\emptyset$",
}
# pylatexenc knows many more characters, but spells them with the commands of packages.
_KERNEL = re.compile(r"[¡-·¹-ňŊ-žΑ-ΡΣ-Ωα-ω‐‒—‘’“”†‡•…‰′€™←-↔⇐⇒⇔∀∂∃∈∉∑√∞∧∩∪≈≠≡≤≥⊂⊃⊆⊇⊤⊥]")
_ONLY_IN_T1 = "«»ÐÞðþĄąĐđĘęĮįŊŋŲų"


def _character(character: str) -> str:
    if character in _ESCAPES or " " <= character <= "~":
        return _ESCAPES.get(character, character)
    if _KERNEL.match(character):
        encoding = r"\fontencoding{T1}\selectfont" if character in _ONLY_IN_T1 else ""
        return f"{{{encoding}{unicode_to_latex(character)}}}"
    code = f"{{[U+{ord(character):04X}]}}"
    if not character.isprintable():
        return code
    # XeLaTeX and LuaLaTeX take the character itself. pdfLaTeX would stop at it.
    return rf"\ifdefined\Umathchar {character}\else{code}\fi{{}}"


def latex(text: str) -> str:
    """Return LaTeX that prints the text as it is."""
    text = re.sub(r"^-(?=\d)", "−", " ".join(unicodedata.normalize("NFC", text).split()))
    # TeX would join two hyphens into a dash.
    return "{}".join("".join(map(_character, part)) for part in re.split(r"(?<=-)(?=-)", text))

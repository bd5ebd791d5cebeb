"""A user's formula is evaluated by R, so it may hold only known names and operators."""

import re
from collections.abc import Sequence

from situspace.errors import suggestion

FIXED = ("arch", "entity", "split", "phase", "is_recurrent")
GROUPING = ("sentence", "model_id", "space", "draw")


def check_formula(text: str) -> str:
    """Check one of `statistics.formulas`."""
    formula = re.sub(r"^\s*((advantage|mcc|all_right)\s*)?~", "", text)
    return check_terms(formula, FIXED + GROUPING, "arch * entity + (1|sentence)")


def check_terms(text: str, names: Sequence[str], example: str) -> str:
    """Return a formula's right-hand side with normal spacing, or raise a ValueError."""
    for name in re.findall(r"[^\s+*:|()]+", text):
        if name not in (*names, "0", "1"):
            raise ValueError(f"unknown term '{name}'{suggestion(name, names)}")
    product = r" *[\w.]+ *(?:[*:] *[\w.]+ *)*"
    term = rf"(?:{product}| *\({product}(?:\+{product})*\|\|?{product}\) *)"
    if not re.fullmatch(rf"{term}(?:\+{term})*", " ".join(text.split())) or "|" not in text:
        raise ValueError(f"should be a sum with a random effect, like {example}")
    return " ".join(text.split())

"""A pinned formula is evaluated by R, so it may hold only known names and operators."""

import re

from situspace.errors import suggestion

FIXED = ("arch", "entity", "split", "phase", "is_recurrent")
GROUPING = ("sentence", "model_id", "space", "draw")


def check_formula(text: str) -> str:
    """Return the formula's right-hand side with normal spacing, or raise a ValueError."""
    formula = re.sub(r"^\s*(advantage\s*)?~", "", text).strip()
    for name in re.findall(r"[^\s+*:|()]+", formula):
        if name not in (*FIXED, *GROUPING, "0", "1"):
            raise ValueError(f"unknown term '{name}'{suggestion(name, FIXED + GROUPING)}")
    product = r" *\w+ *(?:[*:] *\w+ *)*"
    term = rf"(?:{product}| *\({product}(?:\+{product})*\|{product}\) *)"
    if not re.fullmatch(rf"{term}(?:\+{term})*", " ".join(formula.split())) or "|" not in formula:
        raise ValueError("should be a sum with a random effect, like arch * entity + (1|sentence)")
    return " ".join(formula.split())

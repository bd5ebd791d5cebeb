"""A table as CSV, Markdown and LaTeX. In each, users' text stays text."""

import csv
import io
import re
from typing import Any

import pandas as pd

from situspace.report.table import Table

_TEX: dict[str, str | int | None] = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "]": "{]}", "*": "{*}", "\n": " "},
    **{"−": "$-$", "–": "--", "×": r"$\times$", "±": r"$\pm$", "Δ": r"$\Delta$", "∨": r"$\vee$"},
}


def _spreadsheet_safe(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r")):
        return f"'{value}"
    return "" if pd.isna(value) else value


def to_csv(table: Table) -> str:
    columns, text = table.columns, io.StringIO()
    lines: list[list] = [columns, *([row.get(column) for column in columns] for row in table.rows)]
    csv.writer(text, lineterminator="\n").writerows(map(_spreadsheet_safe, line) for line in lines)
    return text.getvalue()


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", " ".join(text.split()))


def to_markdown(table: Table, title: str, caption: str) -> str:
    rules = ["--:" if right else "---" for right in table.numeric()]
    head, *body = ([_markdown(cell) for cell in line] for line in [table.columns, *table.cells()])
    grid = "\n".join(f"| {' | '.join(line)} |" for line in [head, rules, *body])
    parts = [f"**{_markdown(title)}**", grid, *map(_markdown, [caption, *table.notes])]
    return "\n\n".join(parts) + "\n"


def _tex(text: str) -> str:
    return re.sub(r"^-(?=\d)", "−", text).translate(str.maketrans(_TEX))


def to_tex(table: Table, name: str, title: str, caption: str) -> str:
    head, *body = (" & ".join(map(_tex, line)) + r" \\" for line in [table.columns, *table.cells()])
    alignment = "".join("r" if right else "l" for right in table.numeric())
    lines = [
        r"% Needs \usepackage{booktabs}",
        r"\begin{table}",
        r"\centering",
        rf"\begin{{tabular}}{{{alignment}}}",
        *(r"\toprule", head, r"\midrule", *body, r"\bottomrule"),
        r"\end{tabular}",
        rf"\caption{{{_tex(' '.join([f'{title}.', caption, *table.notes]))}}}",
        rf"\label{{tab:{name}}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"

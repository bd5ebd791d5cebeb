"""This module writes a table as CSV, Markdown or LaTeX.

A user's text is escaped in each format, so that it is never read as a formula or as markup.
"""

import csv
import io
import re
import textwrap
from typing import Any

import pandas as pd

from situspace.report.latex import latex
from situspace.report.table import Table

_WIDE = 70  # characters; a wider table has its headings on several lines
_LONG = 45  # characters; a column with a longer cell is set as paragraphs
_PARAGRAPH = r"p{0.5\linewidth}"
_SHRINK = (
    r"\ifdefined\resizebox",
    r"\ifdim\wd0>\linewidth \sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi",
    r"\ifdim\dimexpr\ht0+\dp0>0.8\textheight \sbox0{\resizebox*{!}{0.8\textheight}{\usebox0}}\fi",
    r"\fi",
)


def _spreadsheet_safe(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r")):
        return f"'{value}"
    return "" if pd.isna(value) else value


def to_csv(table: Table) -> str:
    columns = table.columns
    text = io.StringIO()
    lines: list[list] = [columns, *([row.get(column) for column in columns] for row in table.rows)]
    csv.writer(text, lineterminator="\n").writerows(map(_spreadsheet_safe, line) for line in lines)
    return text.getvalue()


def markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|$~]|&(?=\S))", r"\\\1", " ".join(text.split()))


def to_markdown(table: Table, title: str, caption: str) -> str:
    rules = ["--:" if right else "---" for right in table.numeric()]
    head, *body = ([markdown(cell) for cell in line] for line in [table.columns, *table.cells()])
    grid = "\n".join(f"| {' | '.join(line)} |" for line in [head, rules, *body])
    parts = [f"**{markdown(title)}**", grid, *map(markdown, [caption, *table.notes])]
    return "\n\n".join(parts) + "\n"


def _stacked(heading: str) -> str:
    """Break a long heading into several lines of LaTeX."""
    lines = textwrap.wrap(heading, 10, break_long_words=False)
    return r"\shortstack{" + r"\\".join(map(latex, lines)) + "}" if lines[1:] else latex(heading)


def to_tex(table: Table, name: str, title: str, caption: str) -> str:
    cells = table.cells()
    longest = [max(map(len, column)) for column in zip(table.columns, *cells, strict=True)]
    heading = _stacked if sum(longest) > _WIDE else latex
    head = " & ".join(map(heading, table.columns)) + r" \\"
    body = (" & ".join(map(latex, line)) + r" \\" for line in cells)
    alignment = "".join(
        "r" if right else _PARAGRAPH if length > _LONG else "l"
        for right, length in zip(table.numeric(), longest, strict=True)
    )
    lines = [
        r"% Needs \usepackage{booktabs}, and \usepackage{graphicx} to shrink to the page",
        r"\begin{table}",
        r"\centering",
        rf"\sbox0{{\begin{{tabular}}{{{alignment}}}",
        *(r"\toprule", head, r"\midrule", *body, r"\bottomrule"),
        r"\end{tabular}}",
        *_SHRINK,
        r"\usebox0",
        rf"\caption{{{latex(' '.join([f'{title}.', caption, *table.notes]))}}}",
        rf"\label{{tab:{name}}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"

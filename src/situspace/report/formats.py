"""This module writes a table as CSV, Markdown or LaTeX.

A user's text is escaped in each format, so that it is never read as a formula or as markup.
"""

import csv
import io
import re
import textwrap
from collections.abc import Iterator
from itertools import accumulate, groupby
from typing import Any

from situspace.io.files import spreadsheet_safe
from situspace.report.latex import latex
from situspace.report.table import WRAPPED, Table, aligned

_WIDE = 70  # characters; a wider table has its headings on several lines
# A page holds this many characters across and lines down, in \footnotesize.
_ACROSS, _DOWN = 80, 50
_FLOATS = 10  # LaTeX can hold back only so many
_SHRINK = (
    r"\ifdefined\resizebox",
    r"\ifdim\wd0>\linewidth \sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi",
    r"\ifdim\dimexpr\ht0+\dp0>0.8\textheight \sbox0{\resizebox*{!}{0.8\textheight}{\usebox0}}\fi",
    r"\fi",
)


def to_csv(table: Table) -> str:
    columns = table.columns
    text = io.StringIO()
    lines: list[list] = [columns, *([row.get(column) for column in columns] for row in table.rows)]
    csv.writer(text, lineterminator="\n").writerows(map(spreadsheet_safe, line) for line in lines)
    return text.getvalue()


def markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|$~]|&(?=\S))", r"\\\1", " ".join(text.split()))


def to_markdown(table: Table, title: str, caption: str) -> str:
    head, *body = ([markdown(cell) for cell in line] for line in [table.columns, *table.cells()])
    grid = "\n".join(aligned(head, body, table.numeric(), "pipe"))
    parts = [f"**{markdown(title)}**", grid, *map(markdown, [caption, *table.notes])]
    return "\n\n".join(parts) + "\n"


def _stacked(heading: str, width: int) -> str:
    """Break a long heading into several lines of LaTeX."""
    lines = textwrap.wrap(heading, max(width, 1), break_long_words=False)
    return r"\shortstack{" + r"\\".join(map(latex, lines)) + "}" if lines[1:] else latex(heading)


def to_tex(table: Table, name: str, title: str, caption: str) -> str:
    """Return the table in LaTeX, as several floats if one page cannot hold it legibly."""
    caption = " ".join([f"{title}.", caption, *table.notes])
    heading = rf"\caption{{{latex(caption)}}}\label{{tab:{name}}}"
    room = max(_DOWN - len(caption) // 50, _DOWN // 3)
    lines = [r"% Needs \usepackage{booktabs}, and \usepackage{graphicx} to shrink to the page"]
    parts = (part for block in table.blocks(_ACROSS) for part in _tabulars(table, block, room))
    for count, (kind, tabular) in enumerate(parts, 1):
        lines += [
            rf"\begin{{{kind}}}",
            r"\centering",
            rf"\sbox0{{\footnotesize\tabcolsep=4pt {tabular}}}",
        ]
        lines += [*_SHRINK, r"\usebox0", heading, rf"\end{{{kind}}}"]
        lines += [r"\clearpage"] * (count % _FLOATS == 0)
        heading = rf"\addtocounter{{table}}{{-1}}\caption[]{{{latex(title)}, continued.}}"
    return "\n".join(lines) + "\n"


def _cell(text: str, width: int) -> str:
    """Return a cell in LaTeX, on lines of at most `width` characters if its words allow."""
    lines = [*map(latex, textwrap.wrap(text, width, break_long_words=False))]
    stacked = r"\begin{tabular}[t]{@{}l@{}}" + r"\\\quad ".join(lines) + r"\end{tabular}"
    return stacked if lines[1:] else latex(text)


def _tabulars(table: Table, block: list[int], room: int) -> Iterator[tuple[str, str]]:
    """Yield a block of columns in runs of `room` lines, each with the kind of float for it."""
    columns: list[list[Any]] = [table.columns, table.widths(), table.numeric(), *table.cells()]
    head, widths, numeric, *rows = ([line[index] for index in block] for line in columns)
    # The columns of long texts share the room that the others leave.
    longest = [max(map(len, column)) for column in zip(*rows, strict=True)]
    spare = max(_ACROSS - sum(widths) - 2 * len(block), 0)
    wrapped = WRAPPED + spare // max(sum(length > WRAPPED for length in longest), 1)
    alignment = "".join("r" if right else "l" for right in numeric)
    across = sum(map(max, longest, map(len, head)))
    top = " & ".join(map(_stacked, head, widths) if across > _WIDE else map(latex, head)) + r" \\"
    heights = (max(len(textwrap.wrap(cell, wrapped)) for cell in row) for row in rows)
    for _, run in groupby(zip(accumulate(heights), rows, strict=True), lambda it: it[0] // room):
        body = (" & ".join(_cell(text, wrapped) for text in row) + r" \\" for _, row in run)
        lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", top, r"\midrule", *body]
        # On a page of two columns, a wide table spans both.
        kind = "table*" if across + 2 * len(block) > _ACROSS * 0.6 else "table"
        yield kind, "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])

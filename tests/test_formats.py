"""A table's cells as text, beside a paper's, and in each format; and any script in a figure."""

import csv
import io
import re
import shutil
import subprocess
from types import SimpleNamespace

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager

from situspace.report.formats import to_csv, to_markdown, to_tex
from situspace.report.latex import latex
from situspace.report.style import panels, save_figure, styled
from situspace.report.table import Table, aligned, beside_paper
from situspace.report.writing import write_item

AWKWARD = r"λ-GRU R<b>&_$%#{}\input{x}~^ [a]*|"


def test_numbers_are_printed_by_their_columns_format():
    rows = [{"n": 1234, "x": -0.001, "p": 0.0009}, {"n": None, "x": -1.236, "p": 0.001}]
    assert Table(rows, 0, {"p": "p"}).cells() == [
        ["1,234", "0.00", "<.001"],
        ["–", "-1.24", "0.001"],
    ]


def test_numpys_numbers_are_printed_as_pythons_are():
    table = Table([{"n": np.int64(1234), "x": np.float32(0.7814), "p": np.float32(1e-4)}], 0)
    table.formats["p"] = "p"
    assert table.cells() == [["1,234", "0.78", "<.001"]] and all(table.numeric())


def test_the_pages_prose_gets_the_very_numbers_of_the_table():
    just_below = np.nextafter(0.2745, 0)
    facts = {"mean": just_below, "rest": [np.float32(0.5), np.True_, np.nan]}
    table = Table([{"x": just_below}], 0, facts=facts)
    item = SimpleNamespace(maker=lambda _: table, name="t", heading="", title="T", caption="")
    shown = write_item(item, SimpleNamespace(study=SimpleNamespace(references={})), [])
    assert shown["facts"] == {"mean": just_below, "rest": [0.5, True, None]}


def test_cells_beside_a_papers():
    ours = {"a": (1.234, 0.0005), "b": (1.236, 0.002), "c": (None, 0.5), "new": (1.0, 1.0)}
    table = Table([{"Row": key, "x": x, "p": p} for key, (x, p) in ours.items()], 1)
    found = beside_paper(table, "Row,x,p\nb,1.23,<.001\na,1.23,<.001\nc,1.23,–\nold,1,1\n", ())
    assert [[cell and cell[1] for cell in row[1:]] for row in found["paper"]] == [
        [True, True],
        [False, False],
        [False, False],
        [None, None],
    ]
    assert (found["only_ours"], found["only_paper"]) == ([False, False, False, True], ["old"])


def test_text_stays_text_and_numbers_stay_exact():
    table = Table([{"Name": "=1+1", "x": -1 / 3}, {"Name": 'a,"b"|*c*', "x": None}], 1)
    assert list(csv.reader(io.StringIO(to_csv(table))))[1:] == [
        ["'=1+1", repr(-1 / 3)],
        ['a,"b"|*c*', ""],
    ]
    unpadded = re.sub(" +", " ", to_markdown(table, "Title", ""))
    assert '| =1+1 | -0.33 |\n| a,"b"\\|\\*c\\* | – |' in unpadded
    assert "=1+1 & $-$0.33 \\\\" in to_tex(table, "t", "Title", "")
    assert latex(r"λ--\x_1 & 5%") == r"{\ensuremath{\lambda}}-{}-\textbackslash{}x\_1 \& 5\%"
    assert latex("e\u0301") == latex("é") == r"{\'e}"
    assert latex("猫") == r"\ifdefined\Umathchar 猫\else{[U+732B]}\fi{}"


def test_aligning_changes_no_cell():
    cells = [["007", "1.50"], ["1e3", "-10.00"], ["True", "<.001"]]
    assert [line.split() for line in aligned(["a", "b"], cells, [False, True])[1:]] == cells
    assert len({len(line) for line in aligned(["a", "b"], cells, [False, True])}) == 1
    assert [line.split() for line in aligned(["a", "b"], [], [False, True])] == [["a", "b"]]


@pytest.fixture
def compile_tex(tmp_path):
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex, with booktabs and graphicx")

    def run(body, packages="booktabs,graphicx"):
        start = rf"\documentclass{{article}}\usepackage{{{packages}}}\begin{{document}}"
        (tmp_path / "t.tex").write_text(f"{start}\n{body}\n\\end{{document}}", encoding="utf-8")
        command = ["pdflatex", "-draftmode", "-interaction=nonstopmode", "-halt-on-error", "t.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
        assert done.returncode == 0, done.stdout[-1000:]
        return done.stdout

    return run


@pytest.mark.parametrize(("rows", "columns"), [(2, 1), (2, 40), (300, 1)])
def test_a_table_compiles_and_fits_the_page(compile_tex, rows, columns):
    row = {"Network": AWKWARD, "Remark": "many words " * 20}
    table = Table([row | {f"Column {k}": -1.0 for k in range(columns)}] * rows, 1, notes=["Ёж 猫"])
    text = to_tex(table, "table_01", "λ-GRU", "A caption, 100%.")
    log = compile_tex(text)
    assert "Overfull" not in log and "Float too large" not in log
    assert text.count("$-$1.00") == rows * columns
    # Without graphicx nothing is scaled, so this shows how much the type would have shrunk.
    unscaled = compile_tex(text, "booktabs")
    excess = re.findall(r"(?:Overfull \\hbox \(|Float too large for page by )([\d.]+)", unscaled)
    assert max(map(float, excess), default=0) < 70 and "multiply defined" not in unscaled


def test_every_character_compiles(compile_tex):
    characters = [chr(code) for code in (*range(0x530), *range(0x2000, 0x2300), 0x732B, 0x1F600)]
    assert "Missing character" not in compile_tex("\n\n".join(map(latex, characters)), "booktabs")


@styled
def labelled(text):
    figure, grid = panels(1, 1, (2, 1))
    grid[0, 0].set_xticks([0.5], [text])
    return figure


def write_font(path, character):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    pen.lineTo((500, 800))
    pen.lineTo((900, 0))
    pen.closePath()
    glyphs = dict.fromkeys([".notdef", "own"], pen.glyph())
    builder = FontBuilder(1000, isTTF=True)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap({ord(character): "own"})
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Unifont", "styleName": "Regular", "psName": "Triangle"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(path)


def test_a_figure_falls_back_on_an_installed_font(tmp_path, monkeypatch, caplog):
    write_font(tmp_path / "own.ttf", "𗀁")
    others = [font for font in font_manager.fontManager.ttflist if font.name != "Unifont"]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", others)
    font_manager.fontManager.addfont(tmp_path / "own.ttf")
    save_figure(labelled("jiří λ ёж 𗀁"), tmp_path / "f.pdf", tmp_path / "f.png")
    assert b"Triangle" in (tmp_path / "f.pdf").read_bytes()
    assert not [record for record in caplog.records if record.levelname == "WARNING"]


def test_a_script_without_a_font_is_a_warning_of_the_run(scored):
    output = scored.make("figure_summary", "--config", "networks={gru: {label: λ 𗀀}}")
    assert "Warning: No font for figures has 𗀀, " in output

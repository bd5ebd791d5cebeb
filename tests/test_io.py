"""Every kind of file shares one reader of rows, one of numbers and one writer."""

from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import pytest
from pydantic import TypeAdapter

from situspace import SituspaceError
from situspace.io.field_types import whole_number_or
from situspace.io.files import atomic
from situspace.io.numbers import read_degree, read_numbers
from situspace.io.spreadsheets import read_sheet, split_rows


@pytest.mark.parametrize(
    ("cells", "separator", "numbers"),
    [
        (["−0,5", "1.250", "1,5E-1"], ";", [-0.5, 1250, 0.15]),
        (["−0.5", "1,250", "1’250.5"], "\t", [-0.5, 1250, 1250.5]),
        (["1.250", "3", "1.250"], ",", [1.25, 3, 1.25]),
        (["", "NA", "1e999", "1_0", "1,2,3"], ";", [np.nan] * 5),
    ],
)
def test_a_column_shows_its_decimal_mark(cells, separator, numbers):
    np.testing.assert_array_equal(read_numbers(pd.Series(cells), separator), numbers)


@pytest.mark.parametrize("others", [["3", "4"], ["0,5", "0.5"]])
def test_an_ambiguous_number_is_refused(others):
    with pytest.raises(SituspaceError, match=r"^f:4: the mark in 1\.250 .* write 1250, or 1\.2500"):
        read_numbers(pd.Series([*others, "1.250"], ["f:2", "f:3", "f:4"]), ";")


def test_a_degree_has_no_thousands_and_loses_no_digit():
    assert [*map(read_degree, ["1,000", "1.000", "−0,5"])] == [1, 1, -0.5]
    values = (np.random.default_rng(0).random(200) ** 20).tolist()
    assert [read_degree(repr(value).replace(".", ",")) for value in values] == values


@pytest.mark.parametrize("text", ['a,b\n\n"c,1\nd,2\ne,3', 'a,b\n\n"c,1\n"d",2'])
def test_a_stray_quote_is_named_where_it_opens(text):
    with pytest.raises(SituspaceError, match=r"^f:3: a quote is not closed"):
        split_rows(Path("f"), text, ",")


def test_a_table_knows_the_place_of_each_row(folder):
    table = read_sheet(folder.write("f", "Title\n\nWord;n\na;1\n\nb"), ["word"], [], []).table
    assert [Path(place).name for place in table.index] == ["f:4", "f:6"]
    assert table.to_dict("list") == {"word": ["a", "b"], "n": ["1", ""]}


def test_a_folder_appears_whole_or_not_at_all(tmp_path):
    def write(text, fails=False):
        with atomic(tmp_path / "result") as scratch:
            (scratch / "part").mkdir(parents=True)
            (scratch / "part/file").write_text(text)
            if fails:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write("half", fails=True)
    assert not [*tmp_path.iterdir()]
    write("first")
    with pytest.raises(SituspaceError, match="result: cannot be written"):
        write("second")
    assert [path.read_text() for path in tmp_path.rglob("file")] == ["first"]


def test_a_whole_number_or_a_word():
    read = TypeAdapter(Annotated[int | str, whole_number_or("all", 2, 1000)]).validate_python
    assert [*map(read, [" All ", "2", 1000, "1e2"])] == ["all", 2, 1000, 100]
    for value in ("1", 1001, "2.5", "each", None, [2]):
        with pytest.raises(ValueError, match="a whole number from 2 to 1,000, or `all`, not"):
            read(value)

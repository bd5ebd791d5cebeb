"""Matrices as other tools write them, and as we write them for dfs-tools."""

import gzip
import shutil

import numpy as np
import pandas as pd
import pytest

from helpers import world_of
from situspace import SituspaceError
from situspace.space.imported import imported_samples, imported_vectors
from situspace.space.matrices import read_matrix, write_matrix
from situspace.study.config import load_study
from situspace.study.identities import Identities
from situspace.world.files import read_world_files
from situspace.world.model import build_world
from situspace.world.sources import Source

TABLE = pd.DataFrame({"see(ann,bob)": [0.1 + 0.2, 1, 0], "rain": [1, 0.25, 1e-9], "Été": 1.0})
ATOMS = tuple(TABLE)


def read(path, **options):
    return read_matrix(path, ATOMS, **options).reset_index(drop=True)


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("m.csv", {}),
        ("m.csv.gz", {"quoting": 1}),
        ("m.tsv.bz2", {"sep": "\t"}),
        ("m.tar", {}),
        ("m.csv.tar.gz", {}),
        ("M.TAR.XZ", {}),
        ("m.xz", {"sep": "|"}),
        ("m.zip", {"sep": ";", "decimal": ",", "encoding": "cp1252", "lineterminator": "\r\n"}),
        ("m.txt", {"sep": "\t", "decimal": ",", "encoding": "utf-16"}),
    ],
)
def test_what_pandas_writes(tmp_path, name, options, index):
    TABLE.iloc[:, ::-1].to_csv(tmp_path / name, index=index, **options)
    pd.testing.assert_frame_equal(read(tmp_path / name), TABLE, check_exact=True)


@pytest.mark.parametrize(
    "text",
    [
        "see(ann, bob),rain,Été\n1,0,1\n0,1,1",
        "see (ann, bob)  rain()  'Été'\n 1 0 1\n\n 0 1 1\n",
        '"see(ann,bob)" "rain" "Été"\n"1" TRUE FALSE TRUE\n"2" FALSE TRUE TRUE',  # R
        '"see(ann,bob)" "rain" "Été"\n"7" 1 0 1\n"3" 0 1 1',  # write.table, of a subset
        '"see(ann,bob)" "rain" "Été"\n"1" 1 0 1\n"1.1" 0 1 1',  # of a bootstrap sample
        '"see(ann,bob)" "rain" "Été"\n"day 1" 1 0 1\n"day 2" 0 1 1',
        '"","see.ann.bob.","rain","Été"\n"7",1,0,1\n"3",0,1,1',  # write.csv, after read.csv
        '"";"see(ann,bob)";"rain";"Été"\n"7";1;0;1\n"3";0;1;1',  # write.csv2
        "# see(ann,bob) rain Été\n1.0e+00 0.0e+00 1.0e+00\n# more\n0 1 1",  # NumPy
        "sep=;\nSamples;;;\n;;;\nsee(ann,bob);rain;Été;\n1;0;1;\n0;1;1;\n;;;",  # a spreadsheet
        "see(ann,bob);rain;Été\n1,000;0;1,000\n0;1,000;1,000",
        '"see(ann,bob)" "rain" "Été"\n"1,1" 1 0 1\n"1,2" 0 1 1',
        "chain,draw,see(ann,bob),rain,Été\n0,7,True,0,1\n0,8,0,1,1",
    ],
)
def test_what_other_tools_write(folder, text):
    assert read(folder.write("m", text), binary=True).to_numpy().tolist() == [[1, 0, 1], [0, 1, 1]]


@pytest.mark.parametrize(
    ("text", "names", "message"),
    [
        ("see(ann,bob),rain,Été\n1,,1\n0,1,1", {}, ":2: rain is '', but should be a number"),
        ("see(ann,bob),rain,Été\n0,5,0,1\n0,5,1,1", {}, ":2: 4 values for 3 columns"),
        ("see(ann,bob) rain Été\n0.5 1 0 1\n1 0 1 1", {}, ":2: 4 values for 3 columns"),
        ("see(ann,bob) rain Été\n7 1 0 1\n7 0 1 1", {}, ":2: 4 values for 3 columns"),
        ('see(ann,bob),rain,Été\n"1,0,1\n0,1,1', {}, ":2: a quote is not closed"),
        ("see(ann,bob);rain;Été\n1;−0,5;1\n0;1;1", {}, ":2: rain is '−0,5', but should be"),
        ("see(ann,bob),rain,wet\n1,0,1\n0,1,1", {}, ":1: unknown atom 'wet'.*`names`"),
        ("see(ann,bob),rain,wet\n1,0,1\n0,1,1", {"wet": ["rain"]}, "'rain' is given twice"),
        ("see(ann,bob),wet\n1,0\n0,1", {"wet": ["rain", "Été"]}, "could be rain or Été"),
    ],
)
def test_a_doubtful_matrix_is_refused(folder, text, names, message):
    with pytest.raises(SituspaceError, match=message):
        read(folder.write("m", text), names=names)


@pytest.mark.parametrize("name", ["m.gz", "m.bz2", "m.xz", "m.zip", "m.tar", "m.tar.gz"])
def test_a_damaged_archive_is_named(tmp_path, name):
    path = tmp_path / name
    TABLE.to_csv(path)
    path.write_bytes(path.read_bytes()[:50])
    with pytest.raises(SituspaceError, match=f"{name}: damaged"):
        read(path)


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_an_archive_may_hold_a_folder_but_only_one_file(folder, kind):
    folder.write("data/m.csv", TABLE.to_csv())
    assert read(folder / shutil.make_archive("m", kind, base_dir="data")).equals(TABLE)
    folder.write("data/notes.txt", "")
    with pytest.raises(SituspaceError, match="holds 2 files"):
        read(folder / shutil.make_archive("m", kind, base_dir="data"))


def test_a_name_that_r_has_made_ambiguous_is_refused(folder):
    with pytest.raises(SituspaceError, match="could be"):
        read_matrix(folder.write("m", "on.a.b.\n1\n0"), ("on(a,b)", "on(a-b)"))


def test_the_papers_samples_under_other_names(paper, folder):
    rows = paper.pool[::200]
    table = pd.DataFrame(rows.astype(int), columns=paper.world.atoms)
    header = ",".join(atom.replace(",", ", ") for atom in table)
    for name, other in {
        "play_game(": "play(",
        "play_toy(": "play(",
        "hide_n_seek": "hide&seek",
        "win_manner(with_ease)": "manner(win(someone), easily)",
    }.items():
        header = header.replace(name, other)
    text = f"{header}\n{table.to_csv(header=False, index=False)}"
    (folder / "m.csv.gz").write_bytes(gzip.compress(text.encode()))
    section = (
        "\n  source: m.csv.gz\n  names:\n    play: [play_game, play_toy]\n"
        "    hide&seek: hide_n_seek\n    manner(win(someone), easily): win_manner(with_ease)\n"
    )
    settings = load_study([folder.write("own.yaml", f"sampling:{section}space:{section}")]).settings
    np.testing.assert_array_equal(imported_samples(paper.world, settings.sampling), rows)
    vectors = imported_vectors(paper.world, settings.space, [])
    np.testing.assert_array_equal(vectors[list(paper.world.atoms)], rows)


def test_only_an_impossible_atom_may_lack_its_column(folder):
    text = "sorts: {lamp: [aa, bb]}\npredicates: {on: lamp}\nhard: {broken: -on(%s)}"
    given = Source(source=str(folder.write("m", "on(bb)\n1\n0")))
    assert imported_samples(world_of(text % "aa"), given).tolist() == [
        [False, True],
        [False, False],
    ]
    assert imported_vectors(world_of(text % "aa"), given, [])["on(aa)"].tolist() == [0, 0]
    with pytest.raises(SituspaceError, match=r"m:1: no column for on\(aa\)$"):
        imported_samples(world_of(text % "bb"), given)


@pytest.mark.parametrize("section", ["sampling", "space"])
def test_names_count_towards_a_spaces_identity(folder, section):
    def identity(**settings):
        return Identities(load_study(overrides={"world": "template", section: settings})).space(0)

    atoms = build_world(read_world_files("template")).atoms
    source = str(folder.write("m", "\n".join([" ".join(atoms), *["0 " * len(atoms)] * 2])))
    plain = identity(source=source)
    assert plain == identity(source=source, names=None)
    assert plain != identity(source=source, names={"at": "is_in"})
    with pytest.raises(SituspaceError, match="`source`, which is not set"):
        identity(names={"at": "is_in"})


def test_an_export_quotes_variables_and_says_what_is_lost(tmp_path, caplog):
    crisp = pd.DataFrame({"see(Ann,bob)": [True, False], "Rain": [1.0, 0.0]})
    write_matrix(tmp_path / "m", crisp)
    assert (tmp_path / "m").read_text() == "see('Ann',bob) 'Rain'\n1 1\n0 0\n"
    assert not caplog.text
    write_matrix(tmp_path / "m", TABLE)
    assert "every value above 0 for true" in caplog.text
    pd.testing.assert_frame_equal(read(tmp_path / "m"), TABLE, check_exact=True)


@pytest.mark.parametrize("cell", ["#DIV/0!", "#N/A", "#WERT!", "###"])
def test_a_spreadsheets_error_is_no_comment(folder, cell):
    path = folder.write("matrix.csv", f"aa,bb\n# 2 comments\n#so far\n0,1\n{cell},1\n1,1\n")
    with pytest.raises(SituspaceError, match=r"matrix\.csv:5: aa is '#"):
        read_matrix(path, ("aa", "bb"))

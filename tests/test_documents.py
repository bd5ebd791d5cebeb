"""Neither an encoding nor YAML's own signs change a value in silence."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from situspace import SituspaceError
from situspace.io.documents import decode, parse_yaml, read_text
from situspace.study.config import load_study

TEXTS = ["", "a: é\n", "rule: -(p(x) & q(x)) -> ((r))  # Müller’s\n", "Zoë: ±½ §§ ¿¡\n" * 900]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_text_is_the_same_however_it_is_saved(tmp_path, encoding):
    for text in TEXTS:
        mark = "\ufeff" if encoding == "utf-16-be" else ""
        (tmp_path / "f").write_bytes((mark + text.replace("\n", "\r\n")).encode(encoding))
        notes = []
        assert read_text(tmp_path / "f", notes) == text
        assert bool(notes) == (encoding == "cp1252" and not text.isascii())


@given(st.text("¬∧∨→∀λ±−’éøжね aa(),:#\n"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
@example("hard: {a: ¬aa∧bb→cc}", "utf-8")  # Statistics of letters take this for Windows-1252.
def test_unicode_is_never_taken_for_another_encoding(text, encoding):
    notes = []
    assert decode("f", text.encode(encoding), notes) == text and not notes


@pytest.mark.parametrize("ascii_lines", [0, 6_000_000])
def test_other_letters_are_never_read_in_silence(caplog, ascii_lines):
    decode("f", ("a\n" * ascii_lines + "100% jiří").encode("cp1250"))
    assert f"f:{ascii_lines + 1}: the file is not UTF-8" in caplog.text and "'jiøí'" in caplog.text


@pytest.mark.parametrize("raw", [b"a: \x81\x9d", "a: b".encode("utf-16-le"), b"PK\3\4\0\0"])
def test_other_bytes_are_refused(tmp_path, raw):
    (tmp_path / "f").write_bytes(raw)
    with pytest.raises(SituspaceError, match="f: not text in UTF-8"):
        read_text(tmp_path / "f")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rule: ! rain", "takes `!` for a tag"),
        ("rule: !!rain", "takes `!!rain` for a tag"),
        ("soft: {!rain : 2}", "takes `!rain` for a tag"),
        ("rule: - rain", "single quotes"),
        (r'rule: "at_most(1, \a.does(p,a))"', r"turns `\\a` into another character"),
        (r'rule: "at_most(1, \x.win(x))"', "single quotes"),
        ("hard: {rule: see(ann,bob)}", "cuts at every comma"),
    ],
)
def test_what_yaml_would_change_is_refused(line, message):
    with pytest.raises(SituspaceError, match=f"f:2: .*{message}"):
        parse_yaml("f", f"first: 1\n{line}")


@pytest.mark.parametrize(
    ("line", "note"),
    [
        ("label: Model #2", "takes `#2` for a comment"),
        ("label: &co ltd", "takes `&co` for an anchor"),
        ("label: Model # the second", None),
        ("seeds: 2 #few", None),
        ("rate: &rate 1e-3\nother: *rate", None),
    ],
)
def test_what_yaml_may_have_dropped_is_noted(line, note):
    assert [note in found for found in parse_yaml("f", line).notes] == ([True] if note else [])


def test_a_whole_number_may_have_an_exponent(folder):
    text = "world: template\nstudy: 1e3\nsampling: {steps: 6e4, fixed_atoms: [0, 1.2E+1]}"
    settings = load_study([folder.write("own.yaml", text)]).settings
    assert (settings.sampling.steps, settings.sampling.fixed_atoms) == (60_000, [0, 12])
    assert settings.study == "1e3"
    with pytest.raises(SituspaceError, match=r"own.yaml:3: sampling.steps: .*integer.*'6e-1'"):
        load_study([folder.write("own.yaml", text.replace("6e4", "6e-1"))])


def test_changing_a_document_does_not_change_the_next_reading():
    first = parse_yaml("a.yaml", "a: [b]")
    first.data["a"].append("c")
    first.faults.append("a fault")
    second = parse_yaml("a.yaml", "a: [b]")
    assert (second.data, second.faults) == ({"a": ["b"]}, [])

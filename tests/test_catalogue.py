"""The catalogue turns the makers' entries into one study's tables and figures."""

import pytest

from situspace.report.catalogue import catalogue
from situspace.report.contents import NUMBERED
from situspace.report.report_item import ENTRIES, Entry
from situspace.report.requirements import requirements
from situspace.report.results import Results
from synthetic import study


@pytest.fixture
def entries():
    before = dict(ENTRIES)
    yield
    ENTRIES.clear()
    ENTRIES.update(before)


def test_every_number_of_the_paper_is_a_target():
    headings = {item.heading for item in catalogue(study()).values()} - {""}
    tables, figures = (
        {f"{k} {n + 1}" for n in range(c)} for k, c in [("Table", 24), ("Figure", 25)]
    )
    assert headings == tables | figures


def test_a_number_and_a_name_give_the_same_item():
    items = catalogue(study())
    pairs = {number: name for number, name in NUMBERED.items() if name in items}
    pairs |= {"figure_04": "figure_training_gru", "figure_19": "figure_gap_rope_h80"}
    for number, name in pairs.items():
        ours, theirs = (vars(items[key]) | {"name": "", "shown": True} for key in (number, name))
        assert ours == theirs


def test_every_requirement_of_an_entry_exists():
    """The search for a reason stops at the first, so a misspelt later one would go unseen."""
    needs = {need.format(architecture="gru") for it, _ in ENTRIES.values() for need in it.needs}
    assert needs <= requirements(Results(study(), {})).keys()


def test_a_new_entry_comes_last_and_lacks_what_its_tables_need(entries):
    Entry("table_mine", "My {{ headline }}", "", ["scores"])(lambda results: None)
    Entry("table_words", "Words", "", ["measures"])(lambda results: None)
    *_, mine, words = catalogue(study()).values()
    assert (mine.title, mine.shown, mine.lacking) == ("My advantage", True, "")
    assert words.lacking == "it needs `items`"


@pytest.mark.parametrize("name", ["table_summary", "summary"])
def test_a_name_must_be_new_and_say_its_kind(entries, name):
    with pytest.raises(ValueError, match=name):
        Entry(name, "", "")(lambda results: None)


def test_a_label_in_a_title_stays_text():
    networks = study().settings.model_dump()["networks"]
    networks["gru"]["label"] = "{{ 1 + 1 }} <b>"
    assert catalogue(study(networks=networks))["figure_04"].title == "Training, {{ 1 + 1 }} <b>"

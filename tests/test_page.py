"""The page replaces a table of claims by one sentence if none of its rows has a verdict."""

from dataclasses import replace

import pytest

import synthetic
from situspace.analysis.claims import FAILS, HOLDS, NO_VERDICT, UNDECIDED
from situspace.report.catalogue import catalogue
from situspace.report.general.finding_tables import needs_note
from situspace.report.page import render_page

CLAIMS_TABLES = ["table_findings", "table_effects"]
UNDEFINED = "not defined for every model"


def claims(*verdicts):
    """Return a table as the page receives it, with a row for each verdict."""
    return {
        "columns": ["Claim", "Ours", "Verdict"],
        "cells": [["Entities help", "+0.123", verdict] for verdict in verdicts],
        "numeric": [False, True, False],
        "notes": needs_note(["5 seeds", "750 epochs"] if NO_VERDICT in verdicts else []),
    }


def page_of(tables):
    study = synthetic.study()
    items = [replace(catalogue(study)[name], lacking="") for name in tables]
    return render_page(study, items, tables, {}, [], {}, False)


@pytest.mark.parametrize("name", CLAIMS_TABLES)
def test_a_table_without_a_verdict_becomes_one_sentence(name):
    page = page_of({name: claims(NO_VERDICT, NO_VERDICT)})
    assert page.split(f'<section id="{name}">')[1].split("</h3>")[1].split("</section>")[0] == (
        "\n<p>The claims get no verdict, because this study cannot judge them (it would "
        "need 5 seeds and 750 epochs); they are listed with their estimates in "
        f"<code>tables/{name}.csv</code>.</p>\n"
    )
    assert page.count("no verdict") == page.count("750 epochs") == 1


@pytest.mark.parametrize("verdict", [HOLDS, FAILS, UNDECIDED])
def test_one_verdict_keeps_the_table_and_the_page_says_once_what_is_lacking(verdict):
    page = page_of({name: claims(verdict, NO_VERDICT) for name in CLAIMS_TABLES})
    assert page.count("<table>") == 2 and page.count("+0.123") == 4
    assert page.count("750 epochs") == 1
    assert "Of 2 claims that this study can judge" in page
    assert ("This does not hold: “Entities help”." in page) == (verdict == FAILS)


def test_each_table_is_replaced_or_kept_by_itself():
    page = page_of({"table_findings": claims(NO_VERDICT), "table_effects": claims(HOLDS)})
    assert page.count("<table>") == page.count("750 epochs") == 1
    assert "table_findings.csv" in page and "table_effects.csv" not in page


@pytest.mark.parametrize("verdicts", [[UNDEFINED], [UNDEFINED, NO_VERDICT]])
def test_an_undefined_effect_is_not_blamed_on_the_size_of_the_study(verdicts):
    page = page_of({"table_effects": claims(*verdicts)})
    assert "<table>" not in page and page.count(UNDEFINED) == 1
    assert ("cannot judge" in page) == (NO_VERDICT in verdicts)


def test_a_table_without_claims_stays():
    empty = {"columns": ["Result"], "cells": [["Nothing fits."]], "numeric": [False], "notes": []}
    page = page_of({"table_findings": empty})
    assert "Nothing fits." in page and "no verdict" not in page

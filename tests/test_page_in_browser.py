"""The report is opened in Chromium, on a desk, on a phone and in print."""

import shutil
from dataclasses import replace
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest

import synthetic
from situspace.io.files import read_json
from situspace.report.general.finding_tables import verdict_table
from situspace.report.page import render_page
from situspace.report.results import Results
from situspace.report.writing import write_item

pytest_plugins = ["browser"]
pytestmark = pytest.mark.xdist_group("browser")
DESK, PHONE = {"width": 1280, "height": 720}, {"width": 390, "height": 720}
A4 = {"width": 680, "height": 1009}  # within the page's margins
UNFOLD = "document.querySelectorAll('details').forEach(fold => fold.open = true)"
RIGHT_EDGES = "cells => cells.map(cell => cell.getBoundingClientRect().right)"


@pytest.fixture
def report(finished):
    return finished / "reports/tiny/index.html"


@pytest.fixture
def wide(tmp_path):
    """A page whose table of claims has long names and thirty columns of wide numbers."""
    row = {"Claim": "A long claim, " * 9, "Network": "W" * 40, "Verdict": "does not hold"}
    row |= {f"Measure {n}": -1234.5 - n for n in range(30)} | {"Remark": "(1|a:b)+" * 20}
    row |= {"Ours": 1, "Lower": 0, "Upper": 2, "name": "A", "decides": True, "needs": []}
    own = synthetic.Report(tmp_path)
    item = replace(own.items["table_findings"], maker=lambda _: verdict_table([row], {}, []))
    tables = {item.name: write_item(item, Results(own.study, {}), [])}
    path = tmp_path / "wide.html"
    path.write_text(render_page(own.study, [item], tables, {}, [], {}, False), encoding="utf-8")
    return path


def test_every_link_resolves_and_every_item_offers_its_files(finished, report, page):
    page.goto(report.as_uri())
    for address in map(urlsplit, page.eval_on_selector_all("a", "all => all.map(a => a.href)")):
        target = finished.path / url2pathname(address.path)
        assert address.scheme == "file" and target.is_file()
        if target == report:
            assert page.locator(f"[id='{address.fragment}']").count() == 1
    files = [*report.parent.glob("tables/*"), *report.parent.glob("figures/*")]
    assert len(files) > 30
    for file in files:
        assert page.locator(f"#{file.stem} a[href$='/{file.name}']").count() == 1


def test_the_page_alone_has_everything_and_says_which_links_need_the_folder(report, page, tmp_path):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(alone := shutil.copy(report, tmp_path / "alone.html").as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [alone]
    assert all(page.eval_on_selector_all("img", "all => all.map(image => image.naturalWidth)"))
    around = "all => all.map(a => a.parentElement.textContent)"
    texts = page.eval_on_selector_all("a:not([href^='#'])", around)
    assert texts and all("the report's folder" in text for text in texts)


@pytest.mark.parametrize("screen", [DESK, PHONE], ids=["desk", "phone"])
def test_the_answer_is_on_the_first_screen_and_no_verdict_is_hidden(report, wide, page, screen):
    page.set_viewport_size(screen)
    for path in (wide, report):
        page.goto(path.as_uri())
        box = page.locator("#answer").bounding_box()
        assert box["y"] + box["height"] < screen["height"] and page.locator("nav").is_visible()
        assert page.evaluate("document.documentElement.scrollHeight") < 6000
        page.evaluate(UNFOLD)
        assert page.evaluate("document.documentElement.scrollWidth") == screen["width"]
        for verdicts in (".claims b", "th:text-is('Verdict')"):
            assert max(page.locator(verdicts).evaluate_all(RIGHT_EDGES)) <= screen["width"]


def test_print_shows_every_column_legibly_and_keeps_a_figure_whole(finished, report, wide, page):
    page.set_viewport_size(A4)
    page.emulate_media(media="print", color_scheme="dark")
    style = "(all, key) => all.map(element => getComputedStyle(element)[key])"
    for path in (wide, report):
        page.goto(path.as_uri())
        cells = page.locator("th, td, img")
        assert cells.evaluate_all("all => all.every(cell => cell.checkVisibility())")
        assert max(cells.evaluate_all(RIGHT_EDGES)) <= A4["width"]
        sizes = page.locator("table").evaluate_all(style, "fontSize")
        assert min(float(size.removesuffix("px")) for size in sizes) >= 9  # nearly 7 points
        if path == wide:
            headings = page.locator("th").all_text_contents()
            assert [f"Measure {n}" for n in range(30)] == [h for h in headings if "Measure" in h]
    columns = read_json(next(finished.run.glob("stages/report/*/page/table_findings.json")))[
        "columns"
    ]
    assert {*page.locator("#table_findings th").all_text_contents()} == {*columns}
    figures = page.locator("figure:has(img):has(figcaption)")
    assert figures.evaluate_all(style, "breakInside") == ["avoid"] * page.locator("img").count()
    assert max(figures.evaluate_all("all => all.map(it => it.offsetHeight)")) < A4["height"]
    assert page.locator("body").evaluate_all(style, "backgroundColor") == ["rgb(255, 255, 255)"]


def test_a_keyboard_can_skip_the_contents_and_the_page_follows_dark_mode(report, page):
    page.goto(report.as_uri())
    page.keyboard.press("Tab")
    assert page.locator(".skip:focus").bounding_box()["y"] >= 0
    page.keyboard.press("Enter")
    assert page.evaluate("document.activeElement.tagName") == "MAIN"
    red = "key => +getComputedStyle(document.body)[key].match(/\\d+/)[0]"
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        contrast = page.evaluate(red, "color") - page.evaluate(red, "backgroundColor")
        assert abs(contrast) > 200 and (contrast > 0) == (scheme == "dark")

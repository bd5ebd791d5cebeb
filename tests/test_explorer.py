"""The explorer is driven in Chromium, and what it shows is held to `trace`."""

import numpy as np
import pytest

from helpers import write_world
from situspace import open_run
from situspace.cli import main
from situspace.report.explorer import content

pytest_plugins = ["browser"]
pytestmark = pytest.mark.xdist_group("browser")
GRU, ROPE = "gru_truth_split1_seed0", "rope_truth_split1_seed0"
ROUNDING = 0.0051
FACTS = """rows => Object.fromEntries(rows.map(row => [
    row.cells[0].textContent,
    [...row.querySelectorAll(".before, .now, .value")].map(number => +number.textContent)
]))"""


def visit(page, address):
    page.goto("about:blank")
    page.goto(address)
    page.wait_for_selector(".fact")


def assert_shows(page, run, *readings):
    """Each reading is a model and the words that it has read."""
    facts = page.eval_on_selector_all(".fact", FACTS)
    moved = 0
    for column, (model, text) in enumerate(readings):
        trace = run.trace(model, text)
        shown = [numbers[3 * column : 3 * column + 2] for numbers in facts.values()]
        np.testing.assert_allclose(shown, trace[list(facts)][-2:].T, atol=ROUNDING)
        moved = np.maximum(moved, trace[run.world.atoms].diff().iloc[-1].abs())
        for measure in ("surprisal", "entropy"):
            cells = page.locator(".reading").nth(column).locator(f".{measure} td:not(.later)")
            values = [float(cell or "nan") for cell in cells.all_inner_texts()]
            np.testing.assert_allclose(values, trace[measure], atol=ROUNDING)
    assert moved[next(iter(facts))] > moved.max() - 4 * ROUNDING
    return facts


def test_a_sentence_a_step_back_a_comparison_and_a_link(finished, page):
    run = open_run(finished.run)
    assert 'href="explore.html"' in (finished / "reports/tiny/index.html").read_text()
    visit(page, (finished / "reports/tiny/explore.html").as_uri())
    first, second = page.locator(".reading").all()
    assert_shows(page, run, (GRU, first.locator(".text").input_value()))
    assert first.locator(".last-word").is_visible()

    first.get_by_text("Clear").click()
    for word in ("ann", "cooks", "in", "the", "kitchen"):
        first.locator(".next").get_by_text(word, exact=True).click()
    sentence = "ann cooks in the kitchen"
    for atom, (*_, correct) in assert_shows(page, run, (GRU, sentence)).items():
        assert correct == pytest.approx(run.world.probability(atom, sentence), abs=ROUNDING)
    page.keyboard.press("ArrowLeft")
    facts = assert_shows(page, run, (GRU, "ann cooks in the"))
    corpus = finished.table("corpus").query("consistent")
    rows = corpus[corpus["sentence"].str.startswith("ann cooks in the ")]
    mean = np.average([run.world.vector(text) for text in rows["sentence"]], 0, rows["frequency"])
    for atom, (*_, correct) in facts.items():
        assert correct == pytest.approx(run.world.vector(atom) @ mean / mean.sum(), abs=ROUNDING)

    page.select_option("#compare", "network")
    second.locator(".back").dispatch_event("click")
    assert_shows(page, run, (GRU, "ann cooks in"), (ROPE, "ann cooks in"))
    assert "R<b>&_$%#" in page.inner_text("#facts thead")
    page.select_option("#compare", "sentence")
    second.locator(".text").fill("Bob sings.")
    facts = assert_shows(page, run, (GRU, "ann cooks in"), (GRU, "bob sings"))

    visit(page, page.url)
    assert page.eval_on_selector_all(".fact", FACTS) == facts
    assert first.locator(".text").input_value() == sentence
    first.locator(".text").fill("ann flies")
    assert "continues with “flies”" in first.locator(".problem").inner_text()

    first.locator("summary").click()
    first.locator(".wrong button").first.press("Enter")
    page.check("#all")
    errors = {
        text: sum(abs(run.world.probability(a, text) - p) for a, p in beliefs.items())
        for text in corpus.dropna(subset="held_out_1")["sentence"][::8]
        for beliefs in [run.trace(GRU, text)[run.world.atoms].iloc[-1]]
    }
    shown = page.eval_on_selector_all(".fact", FACTS).values()
    assert sum(abs(now - correct) for _, now, correct, *_ in shown) > max(errors.values()) - 0.1
    assert "held out of training" in first.locator(".training").inner_text()
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_words_stay_text_and_a_large_language_is_sampled(small, page, monkeypatch):
    word = "</script><b>&#"
    write_world(small, grammar=("'ann'", f'"{word}"'))
    small.write("items.csv", f"sentence\n{word} cooks in the\n")
    small.make("scores", "--config", "world=own", "items=items.csv", "seeds=1")
    monkeypatch.setattr(content, "MOST_PREFIXES", 60)
    assert main(["explore", "--to", "few.html"]) == 0
    visit(page, (small / "few.html").as_uri())
    visit(page, page.url)
    assert page.locator(".course button").all_inner_texts()[1:] == [word, "cooks", "in", "the"]
    assert_shows(page, open_run("tiny"), (GRU, f"{word} cooks in the"))
    assert "of the 470 sentences" in page.inner_text("#coverage")


def test_each_model_is_set_beside_the_correct_values_of_its_own_space(small, page):
    small.make("scores", "--config", "spaces=2")
    assert main(["explore", GRU, GRU.replace("seed0", "seed1"), "--to", "two.html"]) == 0
    visit(page, (small / "two.html").as_uri())
    page.select_option("#compare", "network")
    page.locator(".text").first.fill("ann cooks in the kitchen")
    page.check("#all")
    facts = page.eval_on_selector_all(".fact", FACTS)
    for column, name in enumerate(["space", "space_1"]):
        space = small.table(name)
        kitchen = space["does(ann,cooking)"] * space["is_in(ann,kitchen)"]
        shown = [numbers[3 * column + 2] for numbers in facts.values()]
        np.testing.assert_allclose(
            shown, kitchen @ space[list(facts)] / kitchen.sum(), atol=ROUNDING
        )

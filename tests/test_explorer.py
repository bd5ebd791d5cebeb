"""The explorer is driven in Chromium, and what it shows is held to `trace`, Z3 and brute force."""

import numpy as np
import pytest

from helpers import write_world
from situspace import SituspaceError, open_run
from situspace.cli import main
from situspace.report.explorer import content
from situspace.world.formulas import evaluate, from_smtlib

pytest_plugins = ["browser"]
pytestmark = pytest.mark.xdist_group("browser")
GRU, ROPE = "gru_truth_split1_seed0", "rope_truth_split1_seed0"
ROUNDING = 0.0051
BINARY = """\
world: template
architectures: [gru]
splits: [1]
seeds: 2
sampling: {source: samples.csv}
space: {kind: situations, samples: 1000}
training: {epochs: 15, batch_size: 16, targets_at: every_word}
"""
FACTS = """rows => Object.fromEntries(rows.map(row => [
    row.cells[0].textContent,
    [...row.querySelectorAll(SELECTOR)].map(number => number.textContent)
]))"""
TYPE = """(input, texts) => texts.map(text => {
    input.value = text;
    input.dispatchEvent(new Event("input"));
    return [".problem", ".training"].map(part => document.querySelector(part).textContent);
})"""
IN_VIEW = """elements => elements.every(element => {
    const box = element.getBoundingClientRect();
    const middle = [box.x + box.width / 2, box.y + box.height / 2];
    return element.contains(document.elementFromPoint(...middle));
})"""


def visit(page, address):
    page.goto("about:blank")
    page.goto(address)
    page.wait_for_selector("#cannot-run", state="detached")
    return page.locator(".reading").all()


@pytest.fixture
def address(finished):
    return (finished / "reports/tiny/explore.html").as_uri()


def shown(page, selector):
    return page.eval_on_selector_all(".fact", FACTS.replace("SELECTOR", repr(selector)))


def numbers(page, selector):
    return {atom: [*map(float, texts)] for atom, texts in shown(page, selector).items()}


def assert_shows(page, run, *readings):
    """Each reading is a model and the words that it has read."""
    facts = numbers(page, ".before, .now")
    moved = 0
    for column, (model, text) in enumerate(readings):
        trace = run.trace(model, text)
        beliefs = [values[2 * column : 2 * column + 2] for values in facts.values()]
        np.testing.assert_allclose(beliefs, trace[list(facts)][-2:].T, atol=ROUNDING)
        moved = np.maximum(moved, trace[run.world.atoms].diff().iloc[-1].abs())
        for measure in ("surprisal", "entropy"):
            cells = page.locator(".reading").nth(column).locator(f".{measure} td:not(.later)")
            values = [float(cell or "nan") for cell in cells.all_inner_texts()]
            np.testing.assert_allclose(values, trace[measure], atol=ROUNDING)
    assert moved[next(iter(facts))] > moved.max() - 4 * ROUNDING
    return facts


def meaning_of(folder, text):
    """Return a sentence's formula, or else the disjunction of its completions' formulas."""
    forms = folder.table("corpus").query("consistent").set_index("sentence")["formula"]
    begun = forms[forms.index.str.startswith(f"{text} ".lstrip())].unique()
    return forms.get(text, f"(or {' '.join(begun)})" if text else "true")


def assert_worlds_truth(page, folder, text, situations, weights, fewest=0):
    """Hold the column of the world to Z3 and to a count. Return the kinds of value that it has."""
    world, meaning = open_run(folder.run).world, meaning_of(folder, text)
    page.locator(".text").first.fill(text)
    columns = {atom: situations[atom].to_numpy() for atom in world.atoms}
    fits = evaluate(from_smtlib(meaning), columns) & (weights > 0)
    kinds = set()
    for atom, (value,) in shown(page, ".world").items():
        logic = world.entails(meaning, atom)
        if logic.entails or not logic.compatible:
            assert value == str(logic.entails).lower(), (text, atom)
        elif fits.sum() < fewest:
            assert value == "open"
        else:
            expected = np.average(columns[atom][fits], weights=weights[fits])
            rounded = {"<0.01": 0, ">0.99": 1}.get(value, value)
            assert float(rounded) == pytest.approx(expected, abs=ROUNDING), (text, atom)
            assert value not in ("0.00", "1.00")
        kinds.add(value if value.isalpha() else "number")
    return kinds


def assert_ranks_the_worst(page, folder, score):
    run, first = open_run(folder.run), page.locator(".reading").first
    scores = run.scores().query("phase == 'test' and seed == 0 and objective == 'truth'")
    scores = scores.query("architecture == 'gru'").merge(folder.table("corpus"), on="sentence")
    lowest = scores.groupby("formula")[score].min().sort_values()[:12]
    lowest = lowest[lowest < 0.999] if score == "mcc" else lowest
    first.locator("summary").click()
    assert first.locator(".wrong .hint:visible b").inner_text() == score
    texts = first.locator(".wrong button span").all_inner_texts()
    np.testing.assert_allclose(scores.set_index("sentence")[score][texts], lowest, atol=1e-5)
    labels = [label.split() for label in first.locator(".wrong small").all_inner_texts()]
    assert {name for name, _ in labels} == {score}
    values = [float(value.replace("−", "-")) for _, value in labels]
    np.testing.assert_allclose(values, lowest, atol=ROUNDING)
    page.uncheck("#all")
    for place in (0, len(texts) - 1):
        first.locator(".wrong button").nth(place).press("Enter")
        beliefs = run.trace(GRU, texts[place])[run.world.atoms].iloc[-1]
        errors = (beliefs - [run.world.probability(a, texts[place]) for a in beliefs.index]).abs()
        atom = next(iter(shown(page, ".now")))
        assert errors[atom] > errors.max() - 4 * ROUNDING
        assert f"worst error is {atom}" in first.locator(".worst").inner_text()
        assert f"“{texts[place]}” was held out" in first.locator(".training").inner_text()


def test_a_sentence_a_step_back_a_comparison_and_a_link(finished, page, address):
    run = open_run(finished.run)
    assert 'href="explore.html"' in (finished / "reports/tiny/index.html").read_text()
    first, second = visit(page, f"{address}#order=word")
    assert_shows(page, run, (GRU, first.locator(".text").input_value()))
    first.get_by_text("Clear").click()
    for word in ("ann", "cooks", "in", "the", "kitchen"):
        first.locator(".next").get_by_text(word, exact=True).click()
    page.keyboard.press("ArrowLeft")
    assert_shows(page, run, (GRU, "ann cooks in the"))
    assert first.locator(".last-word").is_visible()

    page.select_option("#compare", "network")
    second.locator("[aria-current=true]").press("ArrowLeft")
    assert_shows(page, run, (GRU, "ann cooks in"), (ROPE, "ann cooks in"))
    assert "R<b>&_$%#, without entities, split 1, seed 0" in page.inner_text("#facts thead")
    page.select_option("#compare", "sentence")
    second.locator(".text").fill("Bob sings.")
    facts = assert_shows(page, run, (GRU, "ann cooks in"), (GRU, "bob sings"))

    visit(page, page.url)
    assert numbers(page, ".before, .now") == facts
    assert first.locator(".text").input_value() == "ann cooks in the kitchen"


def test_a_fuzzy_space_gives_the_target_and_the_world_gives_the_truth(finished, page, address):
    visit(page, f"{address}#all")
    world, pool = open_run(finished.run).world, finished.table("situations")
    for text in ("", "someone sings outdoors", "ann cooks in", "in the garden cleo", "ann cooks"):
        assert_worlds_truth(page, finished, text, pool, pool["probability"].to_numpy())
        if text == "ann cooks in":
            assert {target for (target,) in shown(page, ".target").values()} == {"–"}
    targets = numbers(page, ".target")
    for atom, (target,) in targets.items():
        assert target == pytest.approx(world.probability(atom, "ann cooks"), abs=ROUNDING)
    assert next(iter(shown(page, ".world").items())) == ("does(ann,cooking)", ["true"])
    assert shown(page, ".world")["is_in(ann,kitchen)"] == ["true"]
    assert targets["is_in(ann,kitchen)"][0] < 0.95
    assert_ranks_the_worst(page, finished, "advantage")


@pytest.mark.long
def test_a_binary_space_for_each_model_and_a_sampled_world(finished, small, page):
    atoms = open_run(finished.run).world.atoms
    finished.table("samples")[atoms][::100].astype(int).to_csv(small / "samples.csv", index=False)
    small.write("tiny.yaml", BINARY)
    small.make("scores")
    assert main(["explore", GRU, GRU.replace("seed0", "seed1"), "--to", "two.html"]) == 0
    visit(page, f"{(small / 'two.html').as_uri()}#all")
    samples, kinds = small.table("samples"), set()
    for text in ("someone", "bob sings in the kitchen", "ann is outdoors"):
        kinds |= assert_worlds_truth(page, small, text, samples, np.ones(len(samples)), fewest=100)
    assert kinds == {"true", "false", "open", "number"}
    assert f"from {len(samples):,} sampled situations" in page.inner_text("footer")
    assert_ranks_the_worst(page, small, "mcc")

    page.select_option("#compare", "network")
    page.check("#all")
    corpus = small.table("corpus").query("consistent")
    taught = corpus[corpus["sentence"].str.startswith("robert ") & corpus["held_out_1"].isna()]
    for text, rows in ("ann cooks", corpus.query("sentence == 'ann cooks'")), ("robert", taught):
        page.locator(".text").first.fill(text)
        targets = numbers(page, ".target")
        for column, name in enumerate(["space", "space_1"]):
            space = small.table(name).astype(bool)
            columns = {atom: space[atom].to_numpy() for atom in targets}
            true = [evaluate(from_smtlib(formula), columns) for formula in rows["formula"]]
            mean = np.average(true, 0, rows["frequency"])
            values = [target[column] for target in targets.values()]
            np.testing.assert_allclose(values, mean @ space[[*targets]] / mean.sum(), atol=ROUNDING)


def reason_of_the_commands(world, text):
    try:
        return "" if world.meaning(text).consistent else "can never be true"
    except SituspaceError as error:
        reasons = {"unknown word": "not a word", "cannot stand": "order", "`distinct`": "distinct"}
        return next(reason for cause, reason in reasons.items() if cause in str(error))


def test_a_faulty_sentence_gets_the_reason_that_the_commands_give(finished, page, address):
    world, corpus = open_run(finished.run).world, finished.table("corpus")
    sample = [*corpus["sentence"][::40], *corpus.query("not consistent")["sentence"][::10]]
    texts = [*sample, *(f"{text.title()}." for text in sample[::3])]
    for words in map(str.split, sample):
        texts += [" ".join([*words[:-1], "tennis"]), " ".join([words[0], *words])]
    texts += ["ann ann tennis", "cooks ann", "ann cooks in the garden bob"]
    first, _ = visit(page, address)
    reasons = [reason_of_the_commands(world, text) for text in texts]
    assert {*reasons} == {"", "can never be true", "not a word", "order"}
    said = first.locator(".text").evaluate(TYPE, texts)
    for text, reason, (problem, _) in zip(texts, reasons, said, strict=True):
        assert reason in problem if reason else not problem, text
    assert said[-1][0].endswith("“bob” cannot follow “ann cooks in the garden”.")

    first.locator(".text").fill("in the garden ann is")
    assert "cooking" not in first.locator(".next button").all_inner_texts()
    first.locator(".text").fill("ann coo")
    assert first.locator(".next button").all_inner_texts() == ["cooks"]
    assert first.locator(".problem").is_hidden()


def test_the_mark_of_training_is_about_the_words_whose_facts_are_shown(finished, page, address):
    tests = finished.table("corpus").query("consistent").set_index("sentence")["held_out_1"]
    held = next(text for text in tests.dropna().index if text.endswith("the garden"))
    first, _ = visit(page, address)
    texts = [held, f"{held} tennis", "cleo rests tennis", "cleo rests outdoors"]
    marks = [mark for _, mark in first.locator(".text").evaluate(TYPE, texts)]
    assert all(mark.startswith(f"“{held}” was held out of training") for mark in marks[:2])
    assert tests[["cleo rests", "cleo rests outdoors"]].isna().all()
    assert marks[3] == "The network was trained on “cleo rests outdoors”."
    first.locator(".back").click()
    assert first.locator(".training").inner_text() == marks[2]
    assert marks[2] == "The network was trained on “cleo rests”."
    first.locator(".text").fill(held)
    first.locator(".back").click()
    begun = held.removesuffix(" garden")
    assert (
        first.locator(".training").inner_text() == f"The sentence is not finished after “{begun}”."
    )


def test_typed_text_survives_both_back_buttons_and_keys_stay_in_their_panel(page, address):
    first, second = visit(page, f"{address}#compare=sentence&sentence2=bob")
    first.locator(".text").fill("Ann cooks  tennis ")
    first.locator(".back").click()
    page.goto("about:blank")
    page.go_back()
    first.get_by_text("Clear").click()
    page.go_back()
    page.wait_for_function("document.querySelector('.text').value === 'Ann cooks  tennis '")

    def places():
        return page.locator("[aria-current=true]").all_inner_texts()

    second.locator(".next").get_by_text("sings").click()
    for key in ("ArrowLeft", "ArrowLeft", "ArrowRight"):
        page.keyboard.press(key)
    assert places() == ["ann", "bob"]
    second.locator(".training").click()
    page.keyboard.press("ArrowRight")
    page.locator("#all").press("ArrowLeft")
    assert places() == ["ann", "sings"]


@pytest.mark.parametrize("link", ["network=", "compare=network&network2="])
def test_a_link_to_a_model_that_the_page_lacks_shows_no_other(page, address, link):
    visit(page, f"{address}#{link}gru_truth_split1_seed1&sentence=ann+sings")
    visit(page, page.url)
    assert "“gru_truth_split1_seed1”" in page.inner_text(".lacking:visible")
    assert not page.locator(".fact, .course:visible").count()
    page.locator(".network:visible").last.select_option(ROPE)
    assert "R<b>&_$%#, without entities, split 1, seed 0, after “ann sings”" in page.text_content(
        "thead"
    )
    assert not page.locator(".lacking:visible").count()


def test_the_skip_link_dark_mode_and_a_phone(page, address):
    first, _ = visit(page, f"{address}#sentence=ann&all")
    link, colour = page.url, "getComputedStyle(document.body).backgroundColor"
    for target in page.eval_on_selector_all("a", "links => links.map(a => a.getAttribute('href'))"):
        assert page.locator(target).is_visible()
    page.keyboard.press("Tab")
    assert page.eval_on_selector_all("#skip", IN_VIEW)
    page.keyboard.press("Enter")
    assert (page.evaluate("document.activeElement.id"), page.url) == ("beliefs", link)
    assert page.evaluate(colour) == "rgb(255, 255, 255)"
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(colour) == "rgb(22, 22, 24)"

    page.set_viewport_size({"width": 360, "height": 640})
    for compare in ("", "network", "sentence"):
        page.select_option("#compare", compare)
        page.locator(".fact").last.evaluate("row => row.scrollIntoView({block: 'end'})")
        parts = ".controls > *:visible, .fact:last-child"
        assert page.eval_on_selector_all(parts, IN_VIEW)
        assert compare == "sentence" or page.eval_on_selector_all(".next button:visible", IN_VIEW)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    many = "next => next.append(...Array.from({length: 60}, () => next.lastChild.cloneNode(true)))"
    first.locator(".next").evaluate(many)
    assert first.locator(".next").evaluate("next => next.scrollHeight <= next.clientHeight")


@pytest.mark.parametrize("scripts", [False, True])
def test_a_browser_that_cannot_run_the_page_gets_a_message(browser, address, scripts):
    with browser.new_context(offline=True, java_script_enabled=scripts) as context:
        context.add_init_script("delete window.DecompressionStream")
        page = context.new_page()
        page.goto(address)
        assert "cannot run the explorer" in page.inner_text("body")
        assert page.locator("main").is_hidden()


def test_words_stay_text_and_a_large_language_is_sampled(small, page, monkeypatch):
    word = "</script><b>&#"
    write_world(small, grammar=("'ann'", f'"{word}"'))
    small.write("items.csv", f"sentence\n{word} cooks in the\n")
    small.make("scores", "--config", "world=own", "items=items.csv", "seeds=1")
    monkeypatch.setattr(content, "MOST_PREFIXES", 90)
    assert main(["explore", "--to", "few.html"]) == 0
    visit(page, f"{(small / 'few.html').as_uri()}#order=word")
    first, _ = visit(page, page.url)
    assert page.locator(".course button").all_inner_texts()[1:] == [word, "cooks", "in", "the"]
    assert_shows(page, open_run("tiny"), (GRU, f"{word} cooks in the"))
    assert "of the 470 sentences" in page.inner_text("#coverage")
    corpus = small.table("corpus")[::5]
    said = first.locator(".text").evaluate(TYPE, corpus["sentence"].tolist())
    problems = corpus.assign(problem=[problem for problem, _ in said]).query("problem != ''")
    assert problems["problem"].str.contains("only a sample").equals(problems["consistent"])
    assert problems["problem"].str.contains("never be true").sum() == sum(~corpus["consistent"])
    assert_ranks_the_worst(page, small, "advantage")


@pytest.mark.long
@pytest.mark.long
def test_the_papers_world(small, page):
    small.edit("tiny.yaml", "template", "frank2009")
    small.make("explore", "--config", "seeds=1")
    first, _ = visit(page, f"{(small / 'reports/tiny/explore.html').as_uri()}#all")
    world, pool = open_run("tiny").world, small.table("situations")
    for text in ("heidi plays with", "charlie loses at chess"):
        assert_worlds_truth(page, small, text, pool, pool["probability"].to_numpy())
    assert shown(page, ".world")["lose(charlie)"] == ["true"]
    texts = ["plays tennis", "sophia beats", "plays soccer inside", "beats heidi"]
    texts = [f"heidi {text}" for text in texts]
    reasons = [reason_of_the_commands(world, text) for text in texts]
    assert reasons == ["not a word", "order", "can never be true", "distinct"]
    said = first.locator(".text").evaluate(TYPE, texts)
    assert all(reason in problem for reason, (problem, _) in zip(reasons, said, strict=True))

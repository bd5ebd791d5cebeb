"""The command, the API and the explorer show the counterexamples that brute force finds."""

import json
from itertools import compress, product

import numpy as np
import pytest
import torch

from situspace import SituspaceError, open_run, open_study
from situspace.cli import main
from situspace.experiment import counterexamples
from situspace.report.explorer import content
from situspace.training.checkpoint import Checkpoint

pytest_plugins = ["browser"]
pytestmark = pytest.mark.xdist_group("browser")
READER, GRU = "reader_truth_split1_seed0", "gru_truth_split1_seed0"
PEOPLE = ["ada", "ben"]
WORLD = {
    "world.yaml": """\
sorts: {person: [ada, ben], thing: [book, rose]}
predicates: {give: [person, thing, person], smile: [person]}
hard: {to another: '-give(x,t,x)', gladly: 'give(x,rose,y) -> smile(y)'}
""",
    "grammar.fcfg": """\
S[SEM=<give(?a,?t,?b)>] -> P[SEM=?a] 'gives' P[SEM=?b] T[SEM=?t]
S[SEM=<smile(?a)>] -> P[SEM=?a] 'smiles'
S[SEM=<-smile(?a)>] -> P[SEM=?a] 'frowns'
P[SEM=<ada>] -> 'ada'
P[SEM=<ben>] -> 'ben'
T[SEM=<book>] -> 'books'
T[SEM=<rose>] -> 'roses'
""",
    "tests.yaml": "groups: {new: {hold_out: {1: [{words: [roses]}, {words: [ada, frowns]}]}}}",
}
# A sentence is true if its atom has this value. Nobody can give anything to themselves.
MEANINGS = {
    f"{a} gives {b} {thing}s": (f"give({a},{thing},{b})", True)
    for a, thing, b in product(PEOPLE, ["book", "rose"], PEOPLE)
} | {f"{a} {v}": (f"smile({a})", v == "smiles") for a in PEOPLE for v in ("smiles", "frowns")}
POSSIBLE = [text for text in MEANINGS if len({*text.split()}) == len(text.split())]
ATOMS = sorted({MEANINGS[text][0] for text in POSSIBLE})
SITUATIONS = [
    facts
    for facts in ({*compress(ATOMS, values)} for values in product([0, 1], repeat=len(ATOMS)))
    if all(
        f"smile({b})" in facts for a, b in product(PEOPLE, PEOPLE) if f"give({a},rose,{b})" in facts
    )
]
STUDY = {"study": "tiny", "world": "gifts", "entities": [False], "seeds": 1}
NETWORK = {"family": "gru", "width": 16, "peak_rate": 1e-2, "readout": "situations"}
STUDY |= {"networks": {"reader": NETWORK}}
STUDY |= {"architectures": ["reader", "gru"], "space": {"units": 12}}
STUDY |= {"sampling": {"chains": 2, "steps": 4000, "burn_in": 500}}
STUDY |= {"training": {"epochs": 60, "batch_size": 2}}


@pytest.fixture
def run(built_once, monkeypatch):
    def build(folder):
        for name, text in WORLD.items():
            folder.write(f"gifts/{name}", text)
        folder.write("tiny.yaml", json.dumps(STUDY))
        folder.make("scores", "explore")

    monkeypatch.chdir(built_once("counterexamples", build).path)
    return open_run("tiny")


def misjudged(run, text):
    """Ask the torch module about each situation, and return the wrong outputs by their facts."""
    module, (atom, value), wrong = run.module(READER), MEANINGS[text], {}
    rows = [[name in facts for name in run.world.atoms] for facts in SITUATIONS]
    module.output.situations = torch.tensor(rows).float()
    for facts, output in zip(SITUATIONS, module(*run.encode(READER, [text]))[0], strict=True):
        if (output > 0.5) != ((atom in facts) == value):
            wrong[frozenset(facts)] = output.item()
    return wrong


def test_every_sentence_gets_a_smallest_misjudged_situation_or_none(run):
    model, counts = open_study("tiny.yaml").train(READER), set()
    scores = run.scores().query("architecture == 'reader'").set_index("sentence")
    for text in MEANINGS:
        found, wrong = run.counterexample(READER, text), misjudged(run, text)
        assert (found.misjudged, found.searched) == (len(wrong), len(SITUATIONS))
        assert not found.sampled and repr(found) == repr(model.counterexample(f"{text.title()}."))
        counts.add(bool(wrong))
        if not wrong:
            assert found.facts is found.true is found.output is None
            continue
        assert len(found.facts) == min(map(len, wrong))
        assert found.output == pytest.approx(wrong[frozenset(found.facts)], abs=1e-5)
        assert found.true == (found.output <= 0.5)
        if text in scores.index:
            assert (" & ".join(found.facts) or "(no fact)") == scores["counterexample"][text]
    assert counts == {True, False}


def test_the_command_shows_the_facts_or_says_that_there_are_none(run, capsys):
    for text in "ada gives ben roses", "ada smiles":
        found = run.counterexample(READER, text)
        assert main(["counterexample", READER, *text.split()]) == 0
        first, *rest = capsys.readouterr().out.splitlines()
        assert first.endswith(f"{found.misjudged or 'none'} of the 36 situations of the world.")
        assert bool(rest) == (text != "ada smiles")
        if rest:
            assert f"the sentence is {found.true}, but".lower() in rest[0]
            assert f"says {not found.true} ({found.output:.2f})".lower() in rest[0]
            assert [line.strip() for line in rest[1:-1]] == (found.facts or ["(no fact)"])


@pytest.mark.parametrize(
    ("model", "text", "cause"),
    [(GRU, "ada smiles", "only one with `readout: situations`"), (READER, "ada", "ends too soon")],
)
def test_what_has_no_counterexample_is_refused(run, model, text, cause):
    with pytest.raises(SituspaceError, match=cause):
        run.counterexample(model, text)


def test_a_situation_without_facts_is_a_counterexample(run, monkeypatch, capsys):
    monkeypatch.setattr(Checkpoint, "judge", lambda _, texts, rows: np.ones((1, len(rows))))
    assert run.counterexample(READER, "ada smiles").facts == []
    main(["counterexample", READER, "ada smiles"])
    assert "is false, but the network says true (1.00):\n  (no fact)\n" in capsys.readouterr().out


def ask(page, file, text):
    page.goto("about:blank")
    page.goto(f"{file.resolve().as_uri()}#sentence={text}")
    page.wait_for_selector("#cannot-run", state="detached")
    return page.locator(".counterexample").first


def test_the_explorer_shows_a_readers_counterexamples(run, page, tmp_path, monkeypatch):
    monkeypatch.setattr(counterexamples, "_BATCH", 3)
    file = run.explore(tmp_path / "page.html")
    for text in POSSIBLE:
        part, wrong = ask(page, file, text), misjudged(run, text)
        assert f"in {len(wrong) or 'none'} of the 36 situations of the world." in part.inner_text()
        assert "sample" not in part.inner_text()
        assert part.locator(".situation").is_visible() == bool(wrong)
        if wrong:
            facts = frozenset(part.locator("li").all_inner_texts()) - {"(no fact)"}
            assert len(facts) == min(map(len, wrong))
            assert f"says {wrong[facts] > 0.5} ({wrong[facts]:.2f})".lower() in part.inner_text()
    page.locator("summary").first.click()
    scores = run.scores().query("architecture == 'reader' and world_all_right == 0")
    mcc, listed = scores.set_index("sentence")["world_mcc"], page.locator(".wrong").first
    ranked = mcc[listed.locator("span").all_inner_texts()]
    assert ranked.tolist() == sorted(mcc) and mcc.nunique() > 1
    labels = [f"world_mcc {value:.4f}".replace("-", "−") for value in ranked]
    assert listed.locator("small").all_inner_texts() == labels
    page.locator(".network").first.select_option(GRU)
    assert not part.is_visible() and not ask(page, file, "ada gives").is_visible()

    monkeypatch.setattr(content, "MOST_JUDGEMENTS", 3 * len(SITUATIONS))
    run.explore(file)
    for text in POSSIBLE:
        assert ("not searched" in ask(page, file, text).inner_text()) == (text not in mcc)


@pytest.mark.long
def test_a_sample_is_called_one_and_gains_situations_for_the_sentence(folder, page, capsys):
    for name, text in WORLD.items():
        folder.write(f"gifts/{name}", text)
    # No sample has a book in it.
    rows = [[int(a in facts) for a in ATOMS] for facts in SITUATIONS if "book" not in str(facts)]
    folder.write("few.txt", "\n".join(" ".join(map(str, row)) for row in [ATOMS, *rows]))
    given = {"sampling": {"source": "few.txt"}, "space": {"source": "few.txt"}}
    given |= {"architectures": "reader", "training": {"epochs": 1}}
    folder.write("tiny.yaml", json.dumps(STUDY | given))
    folder.make("scores")
    run, text = open_run("tiny"), "ada gives ben books"
    found, wrong = run.counterexample(READER, text), misjudged(run, text)
    assert found.sampled and len(rows) < found.searched < len(SITUATIONS)
    assert found.true and frozenset(found.facts) in wrong
    for row in run.scores().itertuples():
        scored = run.counterexample(READER, row.sentence)
        assert (" & ".join(scored.facts) or "(no fact)") == row.counterexample
        assert scored.mcc == row.world_mcc
    main(["counterexample", READER, text])
    part = ask(page, run.explore("page.html"), text)
    for said in capsys.readouterr().out, part.inner_text():
        assert "situations in a sample of the world." in said and "Only a sample" in said

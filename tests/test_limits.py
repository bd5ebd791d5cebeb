"""Whatever is too large is refused with its place and its limit, before any work on it."""

import pytest

from helpers import CASES, world_of, write_world
from situspace import SituspaceError, open_study, open_world
from situspace.cli import main


def names(count):
    return ", ".join(f"e_{n}" for n in range(count))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"sampling": {"steps": "1e11"}}, "sampling.steps: .* 100,000,000"),
        ({"sampling": {"chains": "1e6"}}, "sampling.chains: .* 10,000"),
        ({"sampling": {"steps": "1e7"}}, "number of samples is 49,950,000.*raise `thin`"),
        ({"sampling": {"steps": "1e8", "thin": "1e4"}}, "chains × steps × atoms is 48,000,000,000"),
        ({"world": "market", "sampling": {"steps": "2e6"}}, "samples × atoms is 626,850,000"),
        ({"training": {"epochs": "1e9"}}, "training.epochs: .* 1,000,000"),
        ({"training": {"batch_size": "1" + "0" * 30}}, "batch_size: .* 1,000,000,000"),
        ({"networks": {"gru": {"patience": "1e20"}}}, "patience: .* 1,000,000,000"),
        ({"networks": {"gru": {"peak_rate": [0.1] * 101}}}, "peak_rate: .* at most 100 items"),
        ({"training": {"epochs": "1e6"}, "seeds": 100}, "epochs in all, .* 200,000,000"),
    ],
)
def test_a_study(settings, message):
    with pytest.raises(SituspaceError, match=message):
        open_study(**{"world": "template"} | settings)


def test_merges_that_double_at_each_step(capsys, monkeypatch):
    study = CASES / "worlds/repeated-merge/study.yaml"
    with pytest.raises(SituspaceError, match=r"study.yaml:\d+: more than the limit of 200,000"):
        open_study(study)
    # Snakemake would read the file first, with a reader that has no such limit.
    monkeypatch.setattr("os.execv", lambda *command: None)
    assert main(["run", "--configfile", str(study)]) == 1
    assert "limit of 200,000" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("entities", "rest", "message"),
    [
        (2001, "predicates: {rain: []}", "sorts: 2,001 entities"),
        (1, f"predicates: {{near: [{'thing, ' * 21}]}}", "near: should have at most 20 items"),
        (
            40,
            "predicates: {near: [thing, thing]}\nhard:"
            + "".join(f"\n  r{n}: all x y z.(near(x,y) | near(y,z))" for n in range(99)),
            "20,000,000 subformulas in all",
        ),
        (1, "#" * 5_000_000, "limit of 5,000,000 characters"),
    ],
    ids=["entities", "arguments", "constraints", "characters"],
)
def test_a_world(entities, rest, message):
    with pytest.raises(SituspaceError, match=message):
        world_of(f"sorts: {{thing: [{names(entities)}]}}\n{rest}")


def test_the_meanings_of_a_grammar(folder):
    folder.write(
        "own/world.yaml", f"sorts: {{thing: [{names(40)}]}}\npredicates: {{near: [thing, thing]}}"
    )
    rules = ["S[SEM=<near(?a,?b) & all x y z.(near(x,y) | near(y,z))>] -> N[SEM=?a] N[SEM=?b]"]
    rules += [f"N[SEM=<e_{n}>] -> 'w{n}'" for n in range(40)]
    folder.write("own/grammar.fcfg", "\n".join(rules))
    with pytest.raises(SituspaceError, match=r"fcfg:1: the 1,600 meanings are too large"):
        open_world("own").check()
    folder.write("own/grammar.fcfg", "S -> 'word'\n" * 50_001)
    with pytest.raises(SituspaceError, match=r"fcfg:50001: more than the limit of 50,000"):
        open_world("own")


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [
        ("corpus.MAX_PRESENTATIONS", 549_999, r"repeat: an epoch would have 550,000 sentences"),
        ("corpus.MAX_SELECTIONS", 1000, r"tests.yaml: \d+ patterns × 550 sentences"),
        ("draws.MAX_SELECTIONS", 1000, "2 drawn splits × 550 sentences"),
    ],
)
def test_products_with_the_sentences(folder, monkeypatch, limit, value, message):
    write_world(folder, tests=("groups:", "repeat: {all: {times: 1000}}\ngroups:"))
    monkeypatch.setattr(f"situspace.language.{limit}", value)
    with pytest.raises(SituspaceError, match=message):
        open_study(world="own", splits="drawn", seeds=2).sentences()

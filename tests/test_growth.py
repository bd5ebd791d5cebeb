"""The audits' shortcuts change no result, and a useless hold-out stops a run at once."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import world_of, write_world
from situspace import SituspaceError, open_world
from situspace.analysis import baselines
from situspace.cli import main
from situspace.cli.bench import stages as bench_stages
from situspace.language.tables import checked_corpus
from situspace.space.vectors import Space
from situspace.world import formulas
from situspace.world.entailment import entailments
from situspace.world.files import read_world_files
from situspace.world.pool import enumerate_pool

WORLD = world_of(
    "sorts: {lamp: [aa, bb, cc]}\npredicates: {on: lamp, hot: lamp}\n"
    "hard:\n  heat: hot(x) -> on(x)\n  fuse: at_most(2, \\x.on(x))\n  dark: on(aa) | on(bb)"
)
FORMULAS = st.recursive(
    st.sampled_from([*WORLD.atoms * 3, formulas.TRUE, formulas.FALSE]),
    lambda part: st.one_of(
        part.map(formulas.negation),
        st.lists(part, min_size=2, max_size=3).map(formulas.conjunction),
        st.lists(part, min_size=2, max_size=3).map(formulas.disjunction),
        st.lists(part, min_size=3, max_size=3).map(lambda parts: formulas.at_least(2, parts)),
    ),
    max_leaves=8,
)


@given(st.lists(FORMULAS, min_size=25, max_size=25))
def test_entailments_are_those_of_the_truth_table(forms):
    columns = WORLD.columns(enumerate_pool(WORLD, 100))
    truths = np.array([formulas.evaluate(form, columns) for form in forms])
    expected = [np.flatnonzero((truths >= own).all(axis=1)).tolist() for own in truths]
    assert [found.tolist() for found in entailments(WORLD, forms)] == expected


def test_the_bag_of_words_recovers_a_linear_map_across_blocks():
    rng = np.random.default_rng(0)
    texts = sorted({" ".join(rng.choice(list("abcdefgh"), rng.integers(1, 6))) for _ in range(900)})
    counts = np.array([[text.count(word) for word in "abcdefgh"] for text in texts])
    targets = 1 / (1 + np.exp(0.3 - counts @ rng.normal(0, 0.5, (8, 3))))
    corpus = pd.DataFrame({"sentence": texts, "formula": [f"|{text}|" for text in texts]})
    corpus = corpus.assign(consistent=True, held_out_1=None, repeats=1)
    outputs = baselines.linear_bag_of_words(
        corpus, 1, Space(pd.DataFrame(targets.T, columns=texts)), texts
    )
    np.testing.assert_allclose(outputs, targets, atol=1e-3)


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("{words: [robert, ann]}", "the pattern matches no consistent sentence"),
        ("[{words: reads}, {words: [cooks, porch]}]", "pattern 2 matches no consistent sentence"),
        ("{agent: present}", "the pattern matches every consistent sentence"),
    ],
)
def test_a_pattern_that_matches_nothing_or_everything_stops_the_corpus(folder, pattern, message):
    world = write_world(folder, tests=("{words: [robert, reads]}", pattern))
    with pytest.raises(SituspaceError, match=f"tests.yaml:8: groups.synonym.hold_out.1: {message}"):
        checked_corpus(read_world_files(world), {})
    assert any(message in note for note in open_world(world).check().notes)


@pytest.mark.long
def test_the_benchmark_times_every_stage(monkeypatch, capsys):
    short = {
        "sampling": {"exact": True, "chains": 2, "steps": 400, "burn_in": 0},
        "space": {"samples": 50},
    }
    load = bench_stages.load_study
    monkeypatch.setattr(bench_stages, "load_study", lambda overrides: load((), overrides | short))
    monkeypatch.setattr(bench_stages, "WORLDS", {1: "template", 10: "market"})
    monkeypatch.setattr(baselines, "ITERATIONS", 2)
    monkeypatch.setattr(baselines, "STEPS", 2)
    assert main(["bench", "--stages"]) == 0
    rows = {line.split()[0]: line.split() for line in capsys.readouterr().out.splitlines() if line}
    assert rows["sentences"][1:3] == ["550", "2280"]
    assert {"world", "samples", "space", "corpus", "competitors", "leakage", "floors"} < set(rows)

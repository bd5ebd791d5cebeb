"""Drawn splits are held to their definitions, and so are hold-outs by length, depth and list."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import event, given
from hypothesis import strategies as st

from helpers import CASES, write_world
from situspace import SituspaceError, open_study
from situspace.analysis.mixed_models import fit_mixed_model
from situspace.language.draws import Draws
from situspace.language.tables import checked_corpus, checked_evaluation
from situspace.study.config import load_study
from situspace.study.identities import Identities
from situspace.world.files import WorldFiles, read_world_files

PETS = {"world": "pets"}
PEOPLE = ["ann", "bob", "cleo"]
NAMES = {"ann": ["ann"], "bob": ["bob"], "robert": ["bob"], "cleo": ["cleo"], "someone": PEOPLE}
ATOMS = [f"sleep({p})" for p in PEOPLE] + [f"see({p},{q})" for p, q in product(PEOPLE, repeat=2)]
TRUE = dict(zip(ATOMS, np.array(list(product([False, True], repeat=12))).T, strict=True))
WORLD = """
sorts: {person: [ann, bob, cleo]}
predicates: {sleep: [person], see: [person, person]}
roles: [agent, patient]
events: {sleep: {asserts: ["sleep(agent)"]}, see: {asserts: ["see(agent,patient)"]}}
"""
GRAMMAR = """% start S
S[EVENT=sleep, AGENT=?a] -> N[REF=?a] 'sleeps' | N[REF=?a] 'dozes'
S[EVENT=see, AGENT=?a, PATIENT=?p] -> N[REF=?a] 'sees' N[REF=?p] | N[REF=?p] 'strikes' N[REF=?a]
"""


def small_world(names, rules, drawn):
    hard = [
        f"  rule {n}: '{a} -> {'' if sign else '-'}{b}'" for n, (a, b, sign) in enumerate(rules)
    ]
    refers = {name: "person" if NAMES[name][1:] else NAMES[name][0] for name in names}
    texts = {
        "world.yaml": "\n".join([WORLD, "hard:", *hard]),
        "grammar.fcfg": GRAMMAR + "".join(f"N[REF={r}] -> '{n}'\n" for n, r in refers.items()),
        "tests.yaml": f"drawn: {drawn}",
    }
    return WorldFiles({name: [(name, text)] for name, text in texts.items()})


def roles_of(sentence):
    first, verb, *second = sentence.split()
    order = ["patient", "agent"] if verb == "strikes" else ["agent", "patient"]
    return dict(zip(order, [first, *second], strict=False))


def asserted_atoms(sentence, rules):
    """Try all 4,096 assignments."""
    holds = np.all(
        [~TRUE[a] | (TRUE[b] == sign) for a, b, sign in rules] + [np.ones(4096, bool)], 0
    )
    roles = roles_of(sentence)
    fillers = product(*(NAMES[roles[role]] for role in sorted(roles)))
    ways = [TRUE[f"{'see' if ways[1:] else 'sleep'}({','.join(ways)})"] for ways in fillers]
    situations = holds & np.any(ways, 0)
    return {atom for atom in ATOMS if TRUE[atom][situations].all()}


def is_in_role(sentence, word, role):
    """A synonym in the role counts if the word is there too, since neither can be told apart."""
    roles = roles_of(sentence)
    return word in roles.values() and NAMES.get(roles.get(role)) == NAMES[word]


@given(
    st.lists(st.sampled_from(list(NAMES)), min_size=3, unique=True),
    st.lists(st.tuples(st.sampled_from(ATOMS), st.sampled_from(ATOMS), st.booleans()), max_size=3),
    st.integers(1, 2),
    st.integers(0, 99),
)
def test_draws_keep_to_their_definitions(names, rules, count, seed):
    groups = f"{{a: {{atoms: {count}, scored: 3}}, r: {{share: 0.1}}, w: {{words_in_roles: 1}}}}"
    try:
        corpus = checked_corpus(small_world(names, rules, groups), {}, Draws(seed, 2))
    except SituspaceError as error:
        assert "cannot be drawn" in str(error) or "no sentence can be true" in str(error)
        event("no draw")
        return
    corpus = corpus[corpus["consistent"]].set_index("sentence")
    asserts = {sentence: asserted_atoms(sentence, rules) for sentence in corpus.index}
    for split in (1, 2):
        held_out, drawn, scored = (corpus[f"{c}_{split}"] for c in ("held_out", "drawn", "group"))
        atoms, (word_in_role,) = (set(drawn[held_out == group]) for group in "aw")
        by_atom = {s for s in corpus.index if asserts[s] & atoms}
        by_word = {s for s in corpus.index if is_in_role(s, *word_in_role.split(" as "))}
        assert len(atoms) == count and set(corpus.index[held_out == "a"]) == by_atom
        assert set(corpus.index[held_out == "w"]) == by_word - by_atom
        assert (held_out == "r").sum() == max(round(0.1 * len(corpus)), 1)
        assert 2 * len(by_atom | by_word) <= len(corpus)
        training = corpus.index[held_out.isna()]
        assert set(" ".join(training).split()) == set(" ".join(corpus.index).split())
        tested = scored[held_out.notna()].dropna()
        assert tested.equals(held_out[tested.index].rename(tested.name))
        assert not set(tested.index) & by_atom & by_word and set(tested) == set("arw")
        for_atoms = [asserts[s] & atoms for s in tested.index[tested == "a"]]
        assert len(for_atoms) <= 3 and {atom for (atom,) in for_atoms} == atoms


def test_the_scored_training_sentences_are_those_of_a_second_draw():
    files = small_world(NAMES, [], "{a: {atoms: 1}, w: {words_in_roles: 1}}")
    corpus = checked_corpus(files, {}, Draws(0, 10)).set_index("sentence")
    for split in range(1, 11):
        compared = corpus.loc[corpus[f"held_out_{split}"].isna(), f"group_{split}"]
        for_atom, for_word = (compared.index[compared == group] for group in "aw")
        assert len(for_atom) and set.intersection(*(asserted_atoms(s, []) for s in for_atom))
        assert len(for_word) and any(
            all(is_in_role(sentence, word, role) for sentence in for_word)
            for word, role in product(NAMES, ["agent", "patient"])
        )


def test_each_draw_is_its_own_and_every_atom_gets_its_turn():
    files = small_world(NAMES, [], "{a: {atoms: 1}}")
    few, many = (checked_corpus(files, {}, Draws(5, number)) for number in (2, 120))
    pd.testing.assert_frame_equal(few, many[few.columns])
    assert set(many.filter(like="drawn_").stack().dropna()) == set(ATOMS)
    assert not few["drawn_1"].equals(checked_corpus(files, {}, Draws(6, 1))["drawn_1"])
    among = checked_corpus(small_world(NAMES, [], "{a: {atoms: 3, among: sleep}}"), {}, Draws(0, 1))
    assert set(among["drawn_1"].dropna()) == set(ATOMS[:3])


@pytest.mark.parametrize(
    ("drawn", "cause"),
    [
        ("{a: {atoms: 13}}", "asks for 13, and of the 12 atoms, 12 can be held out alone"),
        ("{a: {atoms: 12}}", r"at most \d+ fitted together"),
        ("{a: {words_in_roles: 5}}", r"at most \d+ fitted together"),
        ("{b: {share: 0.5}, a: {share: 0.5}}", "the last with one of its words"),
        ("{a: {atoms: 1, share: 0.1}}", "give one of"),
        ("{a: {atoms: 1, among: slep}}", "did you mean 'sleep'"),
    ],
)
def test_a_draw_that_cannot_be_had_says_why(drawn, cause):
    with pytest.raises(SituspaceError, match=rf"^tests.yaml:1: drawn.a.*{cause}"):
        checked_corpus(small_world(NAMES, [], drawn), {}, Draws(0, 1))


def test_a_drawn_sentence_rules_out_each_of_its_competitors():
    # Here "sees" means seeing in a dream, and all dreamers see the same person. So "someone sees
    # bob" rules out "someone sees cleo", but not see(ann,cleo), because Ann may be awake.
    texts = {
        "world.yaml": WORLD.replace(
            '["see(agent,patient)"]', '["see(agent,patient)", "sleep(agent)"]'
        )
        + "hard: {one sight: 'see(p,x) & sleep(p) & see(q,y) & sleep(q) -> x = y'}",
        "grammar.fcfg": GRAMMAR
        + "".join(f"N[REF={r}] -> '{r}'\n" for r in PEOPLE)
        + "N[REF=person] -> 'someone'",
        "tests.yaml": "drawn: {a: {share: 0.5}}\ncompetitors: {see: {change_event: [patient]}}",
    }
    files, draws = WorldFiles({name: [(name, text)] for name, text in texts.items()}), Draws(0, 9)
    competitors = checked_evaluation(files, checked_corpus(files, {}, draws), draws)[1]
    found = competitors.groupby("sentence")["competitor"].agg(set)
    assert found["ann sees bob"] == {"see(ann,ann)", "see(ann,cleo)"}
    assert "someone sees bob" not in found


def test_a_word_with_one_role_is_not_drawn(folder):
    write_world(folder, tests=("atoms: 2", "words_in_roles: 1"))
    with pytest.raises(SituspaceError, match=r"(\d+) words in roles, \1 would take a word out of"):
        open_study(world="own", splits="drawn").sentences()
    with pytest.raises(SituspaceError, match="splits: the world has no groups to draw"):
        open_study(world="market", splits="drawn")


@pytest.mark.long
def test_a_drawn_study_grows_by_seeds_and_opens_from_its_archive(small):
    drawn = ["--config", "splits=drawn", "spaces=3"]
    small.make("archive", "table_draws", "table_leakage", *drawn)
    scores, sentences = small.table("scores"), small.table("sentences").set_index("sentence")
    assert set(zip(scores["seed"], scores["split"], scores["space"], strict=True)) == {
        (0, 1, 0),
        (1, 2, 1),
    }
    for split, rows in scores.groupby("split"):
        own = sentences.loc[rows["sentence"]]
        assert rows["group"].tolist() == own[f"group_{split}"].tolist()
        assert (rows["phase"] == "test").tolist() == own[f"held_out_{split}"].notna().tolist()
    assert set(small.table("novelty").query("group == 'atoms'")["status"]) <= {
        "novel",
        "same_vector",
    }
    assert small.planned("scores", *drawn, "seeds=3")["train"] == 1
    again = ["study=again", "archive=reports/tiny/archive"]
    small.make("scores", *drawn, *again)
    pd.testing.assert_frame_equal(pd.read_parquet(small / "data/runs/again/scores.parquet"), scores)
    assert not (small / "data/runs/again/models").exists()
    assert "cannot be mixed" in small.make("scores", "--config", "spaces=3", *again, fails=True)


def drawn_scores(rng, draws=8):
    """Networks do not differ on average, but each draw suits one of them better."""
    rows = pd.MultiIndex.from_product(
        [range(draws), ["a", "b"], range(12)], names=["seed", "architecture", "number"]
    ).to_frame(index=False)
    parts = [["seed"], ["seed", "architecture"], ["seed", "number"], [*rows.columns]]
    advantage = sum(rng.normal(size=len(rows))[rows.groupby(p).ngroup()] for p in parts)
    rows = rows.assign(sentence=rows["number"].astype(str), advantage=advantage)
    return rows.assign(split=rows["seed"] + 1, objective="truth", group="g", phase="test", space=0)


def test_the_mixed_model_of_draws_is_the_paired_t_test_over_them():
    from scipy.stats import ttest_rel

    scores = drawn_scores(np.random.default_rng(1))
    fit = fit_mixed_model(scores, "g", "test", {"a": True, "b": False}, select=False, drawn=True)
    assert fit["selection"]["formula"].item() == "arch + (1|sentence) + (1|model_id) + (1|draw)"
    means = scores.pivot_table("advantage", "seed", "architecture")
    expected = ttest_rel(means["a"], means["b"])
    found = fit["pairwise"].loc[0, ["t", "df", "p"]].astype(float)
    np.testing.assert_allclose(found, [expected.statistic, expected.df, expected.pvalue], rtol=1e-3)


def held_out_by(folder, pattern, name="own"):
    write_world(folder, name, tests=("1: {words: [robert, reads]}", f"1: {pattern}"))
    return lambda: set(
        checked_corpus(read_world_files(name), {}).query("held_out_1 == 'synonym'")["sentence"]
    )


def test_sentences_above_a_length_are_held_out(folder):
    held_out = held_out_by(folder, "{longer_than: 5, without: [sings]}")()
    sentences = checked_corpus(read_world_files("own"), {})["sentence"]
    assert held_out == {s for s in sentences if s.count(" ") >= 5 and "sings" not in s} != set()


def pets_with(folder, groups):
    """Its phrases branch only to the right, so the depth of `Nom` is that of a chain of nouns."""
    folder.write("pets/world.yaml", f"extends: {CASES / 'worlds/pets'}\nmax_words: 8")
    folder.write("pets/tests.yaml", f"groups: {{length: null, negcomb: null, {groups}}}")
    files = read_world_files("pets")
    return checked_evaluation(files, checked_corpus(files, {}))[0].query("consistent")


def test_nested_phrases_are_held_out_but_not_those_side_by_side(folder):
    table = pets_with(folder, "deep: {hold_out: {1: {deeper_than: {Nom: 1}}}}")
    nested = table["sentence"].str.contains("that chases (?:every|some|no)")
    assert table["held_out_1"].notna().equals(nested) and nested.any()
    assert (table["sentence"][~nested].str.count("dog|cat") == 2).any()


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("deeper_than: {Nomm: 1}", "unknown category 'Nomm'; did you mean 'Nom'"),
        ("deeper_than: {Nom: 2}", "the pattern matches no consistent sentence"),
        ("deeper_than: {Nom: -1}", "deeper_than.Nom: .*0"),
        ("deeper_than: 2", "deeper_than: .*should"),
        ("random_share: 5", "random_share: .*1"),
    ],
)
def test_a_bad_depth_or_share_is_refused_with_its_place(folder, pattern, message):
    with pytest.raises(SituspaceError, match=rf"tests.yaml:1: .*{message}"):
        pets_with(folder, f"deep: {{hold_out: {{1: {{{pattern}}}}}}}")


def test_an_exclusive_group_scores_nothing_that_another_holds_out(folder):
    groups = (
        "some: {hold_out: {1: {random_share: 0.2}}, evaluate: {random_share: 0.5}, exclusive: %s}, "
        "rex: {hold_out: {1: {words: [rex]}}}"
    )
    plain, before = pets_with(folder, groups % "false"), Identities(load_study([], PETS))
    table, after = pets_with(folder, groups % "true"), Identities(load_study([], PETS))
    held_out, selected = plain["held_out_1"] == "some", plain["pattern"] == "some"
    assert [held_out.mean(), selected.mean()] == pytest.approx([0.2, 0.5], abs=0.06)
    assert selected[held_out].all() and table["held_out_1"].equals(plain["held_out_1"])
    has_rex = table["sentence"].str.contains("rex")
    assert (table["pattern"] == "some").equals(selected & ~has_rex) and (selected & has_rex).any()
    assert before.corpus == after.corpus and before.evaluation != after.evaluation


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("list.txt", "\ufeff# ours\r\nAnn cooks.\r\n\r\n bob  reads\r\nann cooks"),
        ("list.csv", "item;Sentence\n1;bob reads\n2;ann cooks\n"),
    ],
)
def test_listed_sentences_are_held_out(folder, file, text):
    held_out = held_out_by(folder, f"{{listed_in: {file}}}")
    with pytest.raises(SituspaceError, match=rf"tests.yaml:\d+: .*no such file: own/{file}"):
        held_out()
    folder.write(f"own/{file}", text)
    assert held_out() == {"ann cooks", "bob reads"}

    def identities():
        return [trial.identity for trial in open_study(world="own", seeds=1).trials[:2]]

    before = identities()
    folder.write(f"own/{file}", "sentence\n" * (file == "list.csv") + "bob reads\nann cooks")
    assert identities() == before
    folder.edit(f"own/{file}", "ann cooks", "ann reads")
    assert identities()[0] != before[0] and identities()[1] == before[1]  # split 2 is untouched
    folder.edit(f"own/{file}", "ann reads", "ann raeds")
    with pytest.raises(SituspaceError, match=rf"own/{file}:[23]: .*did you mean 'reads'"):
        held_out()

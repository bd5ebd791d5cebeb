"""A stated probability is met by the world, and kept by the space."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special

from helpers import CASES, ROOT, world_of
from situspace import SituspaceError, open_study, open_world
from situspace.cli import main
from situspace.experiment.exact_measures import ExactMeasures
from situspace.experiment.items import Item
from situspace.space.design import Distribution, design_targets
from situspace.world.fitting import fitted_world
from situspace.world.formulas import negation
from situspace.world.pool import enumerate_pool, exact_distribution
from situspace.world.sampling import draw_samples
from situspace.world.sampling_settings import Sampling
from situspace.world.solver import Solver

RESTAURANT = CASES / "items/restaurant"
BASE = ROOT / "data/studies/word_by_word.yaml"
QUICK = {"sampling": {"chains": 2, "steps": 20000, "burn_in": 1000}}
HEAD = "sorts: {thing: [ab, cd]}\npredicates: {rain: [], wind: [], cold: [], wet: [thing]}\n"
FORMULAS = {
    "rain": lambda s: s[0],
    "wind": lambda s: s[1],
    "-cold": lambda s: not s[2],
    "(rain | cold)": lambda s: s[0] or s[2],
    "wind & wet(ab)": lambda s: s[1] and s[3],
    "exists x.wet(x)": lambda s: s[3] or s[4],
}


def stating(*statements, rest=""):
    return world_of(HEAD + rest + "\nprobabilities:\n" + "".join(f"  - {s}\n" for s in statements))


def fit(world):
    pool = enumerate_pool(world, 10**6)
    return pd.DataFrame(pool, columns=world.atoms).assign(
        probability=exact_distribution(fitted_world(world, pool, None), pool)
    )


def fitted_distribution(world):
    return Distribution.of(world, fit(world), samples=pd.DataFrame(), imported=False)


def chance(table, atom, given=None):
    weights = table.get("probability", 1) * (table[given] if given else np.ones(len(table)))
    return np.average(table[atom], weights=weights)


FORMULA = st.sampled_from(list(FORMULAS))
STATEMENT = st.tuples(
    FORMULA, st.none() | FORMULA, st.none() | FORMULA, st.sampled_from(["=", ">=", "<="])
)


@given(st.lists(STATEMENT, min_size=1, max_size=3, unique_by=lambda s: s[0]), st.integers(0, 999))
def test_the_fit_is_the_nearest_distribution_that_meets_the_statements(parts, seed):
    """The oracle minimises the divergence directly, over the probabilities of all 24 situations."""
    rng = np.random.default_rng(seed)
    situations = [s for s in product([False, True], repeat=5) if s[3] or not s[0]]
    holds = {text: np.array([*map(f, situations)], float) for text, f in FORMULAS.items()}
    holds[None], factor = np.ones(24), round(rng.uniform(0.2, 5), 2)
    prior = factor ** holds["wind & wet(ab)"] / (factor ** holds["wind & wet(ab)"]).sum()
    feasible = rng.dirichlet(np.ones(24))  # so that the statements can be met
    texts, rows = [], {"eq": [], "ineq": []}
    for first, second, condition, sign in parts:
        bar = f" | {condition}" if condition else ""
        total = holds[first] - (0.5 * holds[second] if second else 0)
        value = np.average(total, weights=feasible * holds[condition]).round(13)
        texts.append(f"P({first}{bar}) {sign} {f'0.5 * P({second}{bar})' * bool(second)} {value:+}")
        row = holds[condition] * (total - value) * (-1 if sign == "<=" else 1)
        rows["eq" if sign == "=" else "ineq"].append(row)
    rest = f"hard: {{soaks: rain -> wet(ab)}}\nsoft: {{wind & wet(ab): {factor}}}"
    found = fit(stating(*texts, rest=rest))
    assert [*map(tuple, found.to_numpy()[:, :5])] == situations

    # The solver needs its equations to be independent of each other.
    _, sizes, directions = np.linalg.svd([*rows["eq"], np.zeros(24)])
    constraints = [optimize.LinearConstraint(np.ones(24), 1, 1)]
    constraints += [optimize.LinearConstraint(d, 0, 0) for d in directions[: (sizes > 1e-9).sum()]]
    constraints += [optimize.LinearConstraint(row, 0) for row in rows["ineq"]]
    nearest = optimize.minimize(
        lambda p: (special.rel_entr(p, prior).sum(), np.log(p / prior) + 1),
        feasible,
        jac=True,
        method="SLSQP",
        bounds=[(1e-12, 1)] * 24,
        constraints=constraints,
        options={"ftol": 1e-13, "maxiter": 1000},
    )
    np.testing.assert_allclose(found["probability"], nearest.x, atol=1e-5)


@pytest.mark.parametrize(
    "written",
    [
        "P(wet(x) | rain) = 80%",
        "4/5 = Pr(wet(x)|rain)",
        "P(wet(x) | rain): 0.8",
        "P(wet(ab) | rain) = P(wet(cd) | rain) = .8",
        "P(wet(x) | rain & thing(x)) ≥ 8e-1",
        "2 * P(wet(x) | rain) - 1 = 0.6",
    ],
)
def test_a_statement_may_be_written_in_several_ways(written):
    expected = fit(stating("P(wet(cd) | rain) = 0.8", "P(wet(ab) | rain) = 0.8"))
    assert chance(expected, "wet(ab)", "rain") == pytest.approx(0.8)
    pd.testing.assert_frame_equal(fit(stating(written)), expected, atol=1e-7)


def test_facts_choose_the_instances_and_rare_conditions_are_met():
    facts = "facts: {outside: [[ab]]}"
    rare = ["P(rain) = 1e-5", "P(wet(x) | rain & outside(x)) = 0.999"]
    found = fit(stating(*rare, rest=facts))
    values = [chance(found, "rain"), *(chance(found, f"wet({x})", "rain") for x in ("ab", "cd"))]
    np.testing.assert_allclose(values, [1e-5, 0.999, 0.5], rtol=1e-2, atol=1e-7)


def possible(world):
    return set(map(tuple, enumerate_pool(world, 10**6)))


@pytest.mark.parametrize(
    ("statements", "constraint"),
    [
        (["P(wind | rain) = 1"], "rain -> wind"),
        (["P(wet(x)) <= 0%"], "-wet(x)"),
        (["P(wind | rain) + P(cold | rain) >= 2"], "rain -> wind & cold"),
        (["P(rain & wind) = P(rain)"], "rain -> wind"),
        (["P(rain) = 0.3", "P(rain & wind) = 0.3"], "rain -> wind"),
        (["P(wind & cold | rain) = 0.8", "P(-wind | rain) = 0.2"], "rain & wind -> cold"),
        (["P(rain) = 0.4", "P(wind | rain) = 0.5", "P(wind) = 0.2"], "wind -> rain"),
        (["P(rain) >= 0", "P(wind) <= 1", "P(cold) = 1e-9"], "rain | -rain"),
    ],
)
def test_what_has_no_chance_is_ruled_out(statements, constraint):
    both = stating(*statements, rest=f"hard:\n  rule: {constraint}")
    assert possible(stating(*statements)) == possible(
        world_of(f"{HEAD}hard:\n  rule: {constraint}")
    )
    assert not both.implied  # so a world that had the constraint keeps its identity


@given(st.lists(STATEMENT, min_size=1, max_size=4), st.lists(st.integers(0, 31), min_size=1))
def test_a_situation_is_possible_if_some_distribution_gives_it_a_chance(parts, seen):
    """The statements are those of a few situations, and the oracle maximises each one's chance."""
    situations = list(product([False, True], repeat=5))
    holds = {text: np.array([*map(f, situations)], int) for text, f in FORMULAS.items()}
    holds[None], texts, rows = np.ones(32, int), [], [np.zeros(32)]
    for first, _, condition, sign in parts:
        condition = condition if holds[condition][seen].any() else None
        true, total = (holds[first] * holds[condition])[seen].sum(), holds[condition][seen].sum()
        texts.append(f"P({first}{f' | {condition}' * bool(condition)}) {sign} {true}/{total}")
        row = holds[condition] * (total * holds[first] - true)
        rows += {"=": [row, -row], "<=": [row], ">=": [-row]}[sign]
    # Each situation has a weight, and a mark that is at most 1 and at most that weight.
    limits = np.block([[np.array(rows), np.zeros((len(rows), 32))], [-np.eye(32), np.eye(32)]])
    bounds = [(0, None)] * 32 + [(0, 1)] * 32
    marks = optimize.linprog([0] * 32 + [-1] * 32, limits, [0] * len(limits), bounds=bounds).x[32:]
    assert possible(stating(*texts)) == {
        s for s, m in zip(situations, marks, strict=True) if m > 0.5
    }


def test_options_that_sum_to_1_leave_no_other_in_a_large_world():
    guests = ", ".join(f"guest{n}" for n in range(33))
    world = world_of(
        f"sorts: {{guest: [{guests}]}}\npredicates: {{tea: guest, beer: guest, pay: guest}}\n"
        "hard: {one drink: -(tea(g) & beer(g)), one pays: 'at_most(1, \\g.(pay(g) & tea(g)))'}\n"
        "probabilities: [P(tea(g)) = 0.8, P(beer(g)) = 0.2]"
    )
    assert Solver(world).entails(negation("tea(guest7)"), "beer(guest7)")


def test_a_word_that_a_statement_rules_out_has_an_infinite_exact_surprisal():
    world = stating("P(wind | rain) = 0", "P(cold | rain) = 1e-5")
    exact = fitted_distribution(world)
    words = ["wind", "cold"]
    items = [Item(0, "", "1", word, ["rain", word], [2], {}, {}) for word in words]
    corpus = pd.DataFrame({"sentence": [i.sentence for i in items] + ["rain only"]})
    corpus["formula"] = [*(f"(and |rain| |{word}|)" for word in words), "|rain|"]
    found = ExactMeasures(items, corpus, world, exact)._surprisals(corpus)
    assert found[[1, 3]] == pytest.approx([np.inf, -np.log(1e-5)], rel=1e-3)


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("P(rain | wind | cold) = 0.5", "P((rain | wind) | cold) or P(rain | (wind | cold))"),
        ("P(rain | wind) = P(rain | cold)", "not linear"),
        ("P(rain | wind) = P(rain)", "not linear"),
        ("P(rain & wind) = P(rain) * P(wind)", "not linear"),
        ("P(rain) > P(wind)", "write >="),
        ("P(rain) = 80", "between 0 and 1"),
        ("P(rain) = 0,8", "decimal point"),
        ("P(rain | wind, cold) = 0.8", "write & for the comma"),
        ("P(rain)", "needs `=`"),
        ("rain | wind = 0.8", "should look like"),
        ("P(rian) = 0.5", "did you mean 'rain'"),
    ],
)
def test_a_statement_that_cannot_be_fitted_is_refused(written, cause):
    with pytest.raises(SituspaceError, match=r"^world.yaml:6: probabilities: ") as error:
        stating("P(cold) = 0.5", written)
    assert cause in str(error.value)


@pytest.mark.parametrize("limit", [10**6, 4])
@pytest.mark.parametrize(
    ("at_fault", "hard"),
    [
        (["P(rain) = 0.2", "P(rain & wind) = 0.3"], []),
        (["P(wind | rain) = 0.8", "P(-wind | rain) = 0.3"], []),
        (["P(rain) = 0", "P(wind | rain) = 0.8"], []),
        (["P(wet(ab) | rain) = 0.9"], ["soaks"]),
        (["P(rain) = 0.6", "P(wind) <= 0.5"], ["soaks", "dries"]),
    ],
)
def test_a_contradiction_is_named_as_a_minimal_set(at_fault, hard, limit):
    rules = "hard: {soaks: rain -> wet(ab), chills: wet(cd) -> cold, dries: wet(ab) -> wind}"
    world = stating("P(cold) = 0.7", *at_fault, "P(wet(cd)) = 0.1", rest=rules if hard else "")
    sampling = Sampling(chains=1, steps=16, burn_in=0, thin=1, fixed_atoms=[0], pool_limit=limit)
    with pytest.raises(SituspaceError, match="No distribution meets these together") as error:
        draw_samples(world, sampling, 0)
    named = [line.split(": ")[-1] for line in str(error.value).splitlines()[1:]]
    assert sorted(named) == sorted([*at_fault, *(f"hard.{name}" for name in hard)])


def test_a_world_that_is_not_enumerated_is_fitted_by_sampling():
    world = stating("P(rain) = 0.05", "P(wet(x) | rain) = 0.9", "P(wind) = P(wet(ab))")
    sampling = Sampling(chains=2, steps=40000, burn_in=800, thin=1, fixed_atoms=[0], pool_limit=4)
    drawn, exact = draw_samples(world, sampling, 0), fit(world)
    assert drawn.situations.empty
    for atom, condition in product(world.atoms, [None, "rain"]):
        expected = chance(exact, atom, condition)
        assert chance(drawn.samples, atom, condition) == pytest.approx(expected, abs=0.03)


def test_a_sampled_fit_goes_on_until_it_reaches_a_distant_distribution():
    world = stating("P(rain) = 0.998", "P(wind | rain) = 0.003")
    pool, rng = enumerate_pool(world, 32), np.random.default_rng(0)

    def sample(present, number, last):
        return rng.choice(pool, 10**5 if last else 10**4, p=exact_distribution(present, pool))

    weights = exact_distribution(fitted_world(world, None, sample), pool)
    found = pd.DataFrame(pool, columns=world.atoms).assign(probability=weights)
    assert chance(found, "rain") == pytest.approx(0.998, abs=0.0006)
    assert chance(found, "wind", "rain") == pytest.approx(0.003, abs=0.0006)


@pytest.mark.parametrize(
    ("formula", "meant"),
    [
        ("wind|rain", "P(wind | rain)"),
        ("(wind) ∨ (rain)", "P(wind | rain)"),
        ("rain & cold → wet(x)", "P(wet(x) | (rain & cold))"),
        ("wind | cold | rain", "P((wind | cold) | rain)"),
        ("wind <-> cold | rain", "P(wind <-> cold | rain)"),
    ],
)
def test_a_soft_constraint_that_looks_like_a_probability_is_refused(formula, meant):
    with pytest.raises(SituspaceError, match=r"^world.yaml:4: soft") as error:
        world_of(f"{HEAD}soft:\n  {formula}: 1")
    assert f"`- {meant} = 1`" in str(error.value) and f"`({formula}): 1`" in str(error.value)
    assert stating(f"{meant} = 0.5").statements
    for line in (f"({formula}): 0.8", f"{formula}: 3", "wet(x) & rain: 0.5"):
        assert world_of(f"{HEAD}soft:\n  {line}").soft
    with pytest.raises(SituspaceError, match="belongs under `probabilities`"):
        world_of(f"{HEAD}soft:\n  {meant}: 0.8")


def restaurant_errors(table):
    """Return the errors of all 32 statements, which are written out again here."""
    things = {"restaurant": "menu", "apartment": "mail", "library": "book", "garage": "toolbox"}
    errors = []
    for person, (place, thing) in product(["john", "mary"], things.items()):
        enters, leaves = (f"{verb}({person},{place})" for verb in ("enter", "leave"))
        opens = f"open({person},{thing})"
        errors += [chance(table, enters) - 0.1, chance(table, leaves) - chance(table, enters)]
        errors += [chance(table, opens, enters) - 0.8, chance(table, opens, leaves) - 0.05]
    return np.abs(errors)


def test_the_restaurant_design_survives_from_its_statements_to_its_report(folder):
    folder.config, folder.run = str(BASE), folder / "data/runs/word_by_word"
    settings = ["--config", f"world={RESTAURANT}/stated", f"items={RESTAURANT}/items.csv"]
    settings += ["seeds=1", "sampling={chains: 2, steps: 20000}", "training={epochs: 400}"]
    folder.make("table_probabilities", "table_conditions", "table_learning", *settings)
    assert restaurant_errors(folder.table("situations")).max() < 1e-4
    assert restaurant_errors(folder.table("space")).max() <= 0.02
    tables = folder / "reports/word_by_word/tables"
    stated = pd.read_csv(tables / "table_probabilities.csv", index_col="Statement")
    row = stated.loc["P(open(mary,book) | enter(mary,library)) = 0.8"]
    in_space = chance(folder.table("space"), "open(mary,book)", "enter(mary,library)")
    assert len(stated) == 32 and row.tolist() == pytest.approx([0.8, 0.8, in_space])
    assert pd.read_csv(tables / "table_learning.csv")["Score"].item() >= 0.95

    # After "opened the", something has been opened. The things that are not named share the rest.
    expected = -np.log([0.8 / 0.95, 0.05 / (1 - 0.95 / 4), 0.05 / 0.95])
    conditions = pd.read_csv(tables / "table_conditions.csv")
    np.testing.assert_allclose(conditions["Exact surprisal"], expected, atol=1e-6)
    critical = folder.table("measures").query("critical")
    assert (critical["semantic_surprisal"] - critical["exact_surprisal"]).abs().max() < 0.11


def test_a_space_keeps_a_small_probability_to_a_tenth_of_its_value():
    world = stating("P(wind | rain) = 0.03", "P(cold) = 0.5")
    exact = fitted_distribution(world)
    tolerances = {target.value: target.tolerance for target in design_targets(world, exact)}
    assert tolerances == pytest.approx({0.03: 0.003, 0.5: 0.02})


def test_too_few_units_get_a_number_that_does(caplog):
    def errors(units):
        space = {"units": units}
        study = open_study(BASE, world=RESTAURANT / "stated", seeds=1, space=space, **QUICK)
        return restaurant_errors(study.vectors())

    assert errors(90).max() > 0.02
    (warning,) = (text for text in caplog.messages if "too few" in text)
    assert errors(int(warning.split(" would do")[0].split()[-1])).max() <= 0.02


def test_only_a_space_that_matches_the_items_depends_on_them(folder):
    def space(text, **keys):
        folder.write("items.csv", text)
        return open_study(BASE, seeds=1, items="items.csv", space=keys).trials[0].space

    cooks, renamed, sings = "sentence\nann *cooks*", "item,sentence\n7,ann *cooks*", "sentence\nann"
    assert space(cooks) == space(renamed) != space(sings)
    assert space(cooks, units=150) == space(sings, units=150)
    assert space(cooks, units=150, match_items=True) != space(sings, units=150, match_items=True)
    assert space(cooks, match_items=False) == space(sings, match_items=False)


def test_check_shows_each_statement(folder, capsys):
    assert main(["check", str(RESTAURANT / "stated")]) == 0
    printed = " ".join(capsys.readouterr().out.split())
    assert "P(open(john,menu) | leave(john,restaurant)) = 0.05 0.0500 0.0500 0.05" in printed
    world = open_world(RESTAURANT / "stated")
    assert world.world_probability("open(john,mail)", "enter(john,apartment)") == pytest.approx(0.8)
    folder.write("workflow_config.yaml", "space: {units: 8}")  # too few for 16 conditions
    fuzzy = open_world(RESTAURANT / "stated", "competitive").check()
    assert any(note.startswith("The space misses") for note in fuzzy.notes)


@pytest.mark.long
@pytest.mark.parametrize("world", [RESTAURANT / "stated", "dss2019", "dfs2022"])
def test_the_base_study_learns_without_tuning(world):
    study = open_study(BASE, world=world, seeds=4)
    for trial in study.trials:
        history = study.train(trial).history
        assert history["train_score"].iloc[-1] >= 0.95

"""Constraints, the pool and both samplers."""

import itertools

import numpy as np
import pytest
import z3

from helpers import checksum, world_of
from situspace.world import formulas
from situspace.world.block_mcmc import block_chain
from situspace.world.diagnostics import convergence, diagnose, mixing_problems
from situspace.world.files import read_world_files
from situspace.world.model import build_world
from situspace.world.pool import enumerate_pool, exact_distribution
from situspace.world.pool_mcmc import pool_chain
from situspace.world.solver import Solver


def streams(count):
    return np.random.default_rng(0).spawn(count)


def test_the_papers_situations(paper):
    assert paper.pool.shape == (28_676, 44)
    assert len(paper.world.signature.entities) == 17
    lines = ("".join(map(str, row)) for row in paper.pool.astype(int))
    assert checksum(lines) == "afaa68108ae3f4ca118e1d062658bc8f4c1bbfe4c252c047e3ebebd5c6a9b97f"


def test_z3_reads_the_written_constraints_and_finds_the_pool():
    world = build_world(read_world_files("template"))
    solver, atoms = z3.Solver(), [z3.Bool(atom) for atom in world.atoms]
    solver.from_string(world.to_smtlib())
    given = ["does(ann,singing)", "does(bob,reading)"]
    solver.add(*map(z3.Bool, given))
    found = set()
    while solver.check() == z3.sat:
        values = tuple(z3.is_true(solver.model().eval(atom, True)) for atom in atoms)
        found.add(values)
        solver.add(z3.Or([atom != value for atom, value in zip(atoms, values, strict=True)]))
    pool = enumerate_pool(world, 10**6)
    expected = pool[np.all([world.columns(pool)[atom] for atom in given], axis=0)]
    assert found and found == set(map(tuple, expected))


@pytest.mark.parametrize(
    ("formula", "holds"),
    [
        (r"exactly(2, \x.on(x))", lambda on, lit: sum(on) == 2),
        (r"at_least(3, \x.(on(x) | lit))", lambda on, lit: lit or sum(on) >= 3),
        (r"at_most(1, \x.(odd(x) & on(x)))", lambda on, lit: not (on[0] and on[2])),
        ("lit <-> all x.on(x)", lambda on, lit: lit == all(on)),
        ("on(x) -> exists y.(on(y) & (x != y))", lambda on, lit: sum(on) != 1),
        ("(next(x,y) & on(x)) -> on(y)", lambda on, lit: on[0] <= on[1] <= on[2]),
    ],
)
def test_grounding_against_python(formula, holds):
    world = world_of(
        "sorts: {lamp: [aa, bb, cc, dd]}\nsets: {odd: [aa, cc]}\npredicates: {on: lamp, lit: []}\n"
        f"facts: {{next: [[aa, bb], [bb, cc]]}}\nhard:\n  rule: {formula}"
    )
    rows = itertools.product([False, True], repeat=5)
    assert enumerate_pool(world, 100).tolist() == [list(r) for r in rows if holds(r[:4], r[4])]


def random_formula(rng, atoms, depth):
    if depth == 0:
        return str(rng.choice(atoms))
    parts = [random_formula(rng, atoms, rng.integers(depth)) for _ in range(3)]
    options = formulas.conjunction(parts), formulas.disjunction(parts), formulas.at_least(2, parts)
    chosen = options[rng.integers(3)]
    return formulas.negation(chosen) if rng.integers(2) else chosen


def test_random_formulas_mean_the_same_in_z3_in_the_pool_and_as_text(paper):
    rng, verdicts = np.random.default_rng(0), set()
    for _ in range(200):
        formula = random_formula(rng, paper.world.atoms, 3)
        assert formulas.from_smtlib(formulas.to_smtlib(formula)) == formula
        verdicts.add(possible := paper.solver.satisfiable(formula))
        assert possible == formulas.evaluate(formula, paper.columns).any()
    assert verdicts == {True, False}


@pytest.mark.long
def test_pool_mcmc_reaches_the_exact_distribution(paper):
    weights = paper.world.log_weights(paper.pool)
    draws = pool_chain(paper.pool, weights, streams(20), range(10_000, 60_000, 4), (0, 29))
    exact = exact_distribution(paper.world, paper.pool) @ paper.pool
    table = diagnose(draws, paper.world.atoms, exact)
    assert draws.shape == (20, 12_500, 44)
    assert table["error"].max() < 0.02
    assert table["r_hat"].max() < 1.02
    assert mixing_problems(table) == []
    stuck = pool_chain(paper.pool, weights, streams(4), range(0, 2000), (40, 40))
    assert "R-hat" in mixing_problems(diagnose(stuck, paper.world.atoms, exact))[0]


def test_effective_size_of_an_autoregressive_chain():
    noise = np.random.default_rng(0).normal(size=(8, 20_000))
    for step in range(1, noise.shape[1]):
        noise[:, step] += 0.8 * noise[:, step - 1]
    r_hat, size = convergence(noise)
    assert r_hat == pytest.approx(1, abs=0.002)
    assert size == pytest.approx(noise.size * 0.2 / 1.8, rel=0.1)


def test_block_moves_join_situations_that_single_flips_cannot():
    world = world_of(
        "sorts: {lamp: [aa, bb, cc, dd, ee], slot: [one, two, three]}\n"
        "predicates: {on: lamp, dial: slot}\n"
        "hard:\n  together: on(x) -> on(y)\n  one: exactly(1, \\s.dial(s))\n"
        "soft:\n  on(x): 1.3\n  on(aa) & dial(two): 0.2\n  -dial(one): 2"
    )
    pool = enumerate_pool(world, 100)
    assert (pool[:, None] != pool).sum(axis=2)[~np.eye(len(pool), dtype=bool)].min() > 1
    weights = [1.3 ** (5 * s[0]) * 0.2 ** (s[0] * s[6]) * 2 ** (1 - s[5]) for s in pool.astype(int)]
    np.testing.assert_allclose(exact_distribution(world, pool), weights / np.sum(weights))
    draws = block_chain(world, streams(1), range(100, 60_000))[0]
    frequencies = (draws[:, None] == pool).all(axis=2).mean(axis=0)
    np.testing.assert_allclose(frequencies, weights / np.sum(weights), atol=0.01)


def test_the_order_of_the_constraints_changes_no_sample():
    hard = ["  a: on(x) -> on(y)", "  b: exactly(1, \\s.dial(s))", "  c: -(on(aa) & dial(one))"]
    soft = ["  on(x): 1.3", "  dial(two): 0.2"]

    def draws(step):
        start = "sorts: {lamp: [aa, bb], slot: [one, two, six]}\npredicates: {on: lamp, dial: slot}"
        world = world_of("\n".join([start, "hard:", *hard[::step], "soft:", *soft[::step]]))
        return block_chain(world, streams(2), range(300))

    np.testing.assert_array_equal(draws(1), draws(-1))


@pytest.mark.long
def test_block_moves_reach_the_papers_distribution(paper):
    draws = np.concatenate(block_chain(paper.world, streams(4), range(2000, 80_000, 8)))
    assert set(map(bytes, draws)) <= set(map(bytes, paper.pool))
    pool, draws = paper.pool.astype(float), draws.astype(float)
    exact = pool.T * exact_distribution(paper.world, paper.pool) @ pool
    assert np.abs(draws.T @ draws / len(draws) - exact).max() < 0.04


@pytest.mark.long
def test_a_world_of_114_atoms_mixes(folder):
    # Without chess or a winner each person has 20 states. Of those 20**8 situations, the ones with
    # no lone player already number over 10**10.
    persons = "charlie, heidi, sophia, p_4, p_5, p_6, p_7, p_8"
    folder.write("big/world.yaml", f"extends: frank2009\nsorts: {{person: [{persons}]}}")
    world = build_world(read_world_files("big"))
    assert len(world.atoms) == 114
    assert enumerate_pool(world, 10**6) is None
    draws = block_chain(world, streams(20), range(10_000, 60_000, 4))
    assert mixing_problems(diagnose(draws, world.atoms, None)) == []


def test_a_contradiction_is_named_by_a_minimal_set():
    world = world_of(
        "sorts: {lamp: [aa, bb]}\npredicates: {on: lamp, lit: []}\nhard:\n"
        "  first: on(aa)\n  idle: lit | on(aa)\n  spreads: on(x) -> on(y)\n  last: -on(bb)"
    )
    assert Solver(world).contradiction() == ["first", "spreads", "last"]

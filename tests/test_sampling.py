"""Samples have the world's distribution, or the run stops."""

import math
import shutil

import numpy as np
import pytest

from helpers import CASES, ROOT, world_of
from situspace import SituspaceError
from situspace.study.config_merge import read_config
from situspace.world.files import read_world_files
from situspace.world.model import build_world
from situspace.world.sampling import draw_samples
from situspace.world.sampling_settings import Sampling

TWO_MODES = CASES / "worlds/two-modes"


def sampling(**keys):
    usual = {"chains": 4, "steps": 6000, "burn_in": 500, "thin": 1, "fixed_atoms": [0, 29]}
    return Sampling(**usual | keys)


def lamps(count, *lines):
    names = ", ".join(f"lamp{n}" for n in range(count))
    return world_of("\n".join([f"sorts: {{lamp: [{names}]}}", "predicates: {lit: lamp}", *lines]))


def test_an_enumerated_world_is_drawn_exactly():
    weights = [math.comb(16, k) * 1.5 ** (k**2 + (16 - k) ** 2) * 1.1**k for k in range(17)]
    expected = np.average(np.arange(17) / 16, weights=weights)
    drawn = draw_samples(build_world(read_world_files(TWO_MODES)), sampling(exact=True), 0)
    lit = drawn.samples["lit(lamp0)"].astype(float)
    assert (drawn.method, round(expected, 3)) == ("exact", 0.821)
    assert lit.mean() == pytest.approx(expected, abs=0.01)
    assert abs(lit.autocorr()) < 0.03


@pytest.mark.parametrize("keys", [{}, {"exact": True, "method": "pool"}, {"method": "blocks"}])
def test_chains_that_stay_in_one_mode_are_refused(keys):
    world = lamps(12, "soft: {(lit(x) <-> lit(y)): 2, lit(x): 1.1}")
    with pytest.raises(SituspaceError, match=r"have not mixed.*exact: true, method: auto"):
        draw_samples(world, sampling(steps=1000, **keys), 0)


@pytest.mark.parametrize("chains", [1, 4])
@pytest.mark.parametrize(
    "soft",
    [
        "{(lit(x) <-> lit(y)): 1.5, lit(x): 1.1}",
        # Each of these gives one situation most of the probability, and no random start finds it.
        "{all x.lit(x): 1e12}",
        r"{'lit(lamp1) & lit(lamp2) & exactly(2, \x.lit(x))': 1e12}",
    ],
)
@pytest.mark.long
def test_two_modes_are_refused_in_a_world_too_large_to_enumerate(soft, chains):
    settings = sampling(chains=chains, steps=2000 // chains + 500, exact=True, pool_limit=10)
    with pytest.raises(SituspaceError, match=r"have not mixed.*raise `sampling.steps`"):
        draw_samples(lamps(28, f"soft: {soft}"), settings, 0)


def test_chains_of_a_few_draws_are_refused():
    with pytest.raises(SituspaceError, match="effective size is under"):
        draw_samples(lamps(8), sampling(steps=2, burn_in=0, pool_limit=10), 0)


@pytest.mark.long
def test_a_sampled_fit_that_misses_a_statement_is_refused():
    world = lamps(4, "probabilities: P(lit(lamp0)) = 1e-7")
    with pytest.raises(SituspaceError, match=r"they give .* for P\(lit\(lamp0\)\) = 1e-7"):
        draw_samples(world, sampling(chains=1, steps=3000, pool_limit=4), 0)


def test_unmixed_chains_stop_a_run_before_its_space(folder):
    shutil.copytree(TWO_MODES, folder / "lamps")
    chains = "{exact: false, chains: 2, steps: 500, burn_in: 100}"
    folder.write("tiny.yaml", f"study: tiny\nworld: lamps\nsampling: {chains}")
    assert "have not mixed" in folder.make("data/runs/tiny/space.parquet", fails=True)
    assert not list(folder.run.glob("s[ap]*.parquet"))


@pytest.mark.long
@pytest.mark.parametrize("file", sorted(ROOT.glob("data/studies/*.yaml")), ids=lambda f: f.stem)
def test_the_chains_of_a_shipped_study_mix(file):
    study = read_config([file], {})[0].data
    world = build_world(read_world_files(study["world"]))
    drawn = draw_samples(world, Sampling(**study["sampling"]), int(study["seed"]))
    assert drawn.diagnostics["r_hat"].max() < 1.02

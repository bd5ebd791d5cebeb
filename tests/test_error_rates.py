"""Simulated studies with no true effect, whose tests should be wrong in 5% of cases.

Each simulation's size and seed were fixed before it first ran.
"""

import numpy as np
import pandas as pd
import pytest

from situspace.analysis.mixed_models import fit_mixed_model
from situspace.analysis.replicate_tests import f_test, pairwise

pytestmark = pytest.mark.long

LIMIT = 0.07
MODEL = ["architecture", "objective", "split", "seed"]
# Between seeds, one network varies four times as much as the others.
UNEQUAL = {"a": 4, "b": 1, "c": 1, "d": 1}


def null_study(rng, spreads, objectives=("truth",), splits=(1,), own_spaces=False):
    """Models, spaces and sentences differ at random, and so do the gaps of models and spaces."""
    levels = [list(spreads), objectives, splits, range(5), range(12)]
    rows = pd.MultiIndex.from_product(levels, names=[*MODEL, "sentence"]).to_frame(index=False)
    held_out = (rows["sentence"] + rows["split"]) % 2 == 0
    rows = rows.assign(
        group="g", space=rows["seed"] * own_spaces, phase=np.where(held_out, "test", "train")
    )

    def noise(*terms):
        return sum(rng.normal(size=len(rows))[rows.groupby(term).ngroup()] for term in terms)

    shared, own = [["sentence"]], [MODEL, [*MODEL, "phase"], [*MODEL, "sentence"]]
    if own_spaces:
        shared += [["space"], ["space", "phase"], ["space", "sentence"]]
        own += [["space", "architecture", "phase"], ["space", "architecture", "objective"]]
    return rows.assign(mcc=noise(*shared) + rows["architecture"].map(spreads) * noise(*own))


def false_verdicts(rows, phase, **options):
    recurrent = dict.fromkeys(rows["architecture"], True)
    tables = fit_mixed_model(rows, "g", phase, recurrent, response="mcc", select=False, **options)
    assert tables["selection"]["fitted"].item()
    found = tables["anova"].set_index("effect")["p"].to_dict()
    found |= dict(tables["pairwise"].groupby("condition")["p"].min().add_prefix("networks, "))
    entities = tables["entity_effects"]
    found |= dict(
        entities.groupby(entities["architecture"] == "all")["p"].min().add_prefix("pool ")
    )
    return pd.Series(found) < 0.05


def gap_rates(runs=500, **options):
    rng = np.random.default_rng(1)
    studies = (null_study(rng, {"a": 1, "b": 1}) for _ in range(runs))
    return pd.DataFrame(false_verdicts(rows, "gap", **options) for rows in studies).mean()


def default_design_rates(runs=240, **options):
    rng = np.random.default_rng(2)
    studies = (null_study(rng, UNEQUAL, ("truth", "entities"), (1, 2), True) for _ in range(runs))
    return pd.DataFrame(false_verdicts(rows, "gap", **options) for rows in studies).mean()


def test_the_by_model_term_holds_the_gap_model_to_its_rate():
    rates = gap_rates(method="paper")
    print(rates)
    assert rates["arch:phase"] <= LIMIT


def test_the_gap_model_of_a_new_study_holds_its_rate():
    """With so few runs, one of many rates would pass the limit by chance, so they are averaged."""
    rates = default_design_rates(method="replicates")
    print(rates)
    assert rates["arch:phase"] <= LIMIT
    for kind in ("arch", "phase", "entity", "networks", "pool"):
        assert rates.filter(like=kind).mean() <= LIMIT


def test_contrasts_between_networks_hold_their_family_wise_rate():
    rng = np.random.default_rng(3)
    means = pd.MultiIndex.from_product([UNEQUAL, range(5)], names=["arch", "replicate"])
    means = means.to_frame(index=False).assign(entity="truth")
    spreads = means["arch"].map(UNEQUAL)
    studies = [means.assign(response=rng.normal(0, spreads)) for _ in range(3000)]
    contrasts = np.mean([pairwise(study)["p"].min() < 0.05 for study in studies])
    effect = np.mean([f_test(study, ["arch"])["p"] < 0.05 for study in studies])
    print(contrasts, effect)
    assert contrasts <= LIMIT and effect <= LIMIT

"""Verdicts, and the comparison with a paper, against scipy."""

from itertools import product
from statistics import fmean, stdev

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import synthetic
from helpers import write_world
from situspace.analysis.claims import (
    FAILS,
    HOLDS,
    UNDECIDED,
    Claim,
    contrast_by_replicate,
    interval,
)
from situspace.errors import SituspaceError
from situspace.study.claims import claims_of
from situspace.study.config import load_study
from synthetic import GROUPS, PAPER, Report, by_model, study, values, where


def by_space(column="advantage", **wanted):
    """Each model counts once in each group, and the groups count alike."""
    rows = where(synthetic.scores(), **{"phase": "test", "objective": PAPER} | wanted)
    groups = {row["group"] for row in rows}
    return np.array(
        [fmean(by_model(where(rows, space=s, group=g), column) for g in groups) for s in (0, 1)]
    )


def estimate(sample):
    return [sample.mean(), *stats.ttest_1samp(sample, 0).confidence_interval()]


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ({"plus": {}}, lambda: by_space()),
        (
            {"plus": {"entities": True}, "minus": {"entities": False}, "response": "shortfall"},
            lambda: (
                by_space("shortfall", objective="entities")
                - by_space("shortfall", objective="truth")
            ),
        ),
        (
            {"plus": {"objective": "atoms"}, "minus": {"objective": "roles"}},
            lambda: by_space(objective="atoms") - by_space(objective="entities"),
        ),
        (
            {"where": {"objective": "atoms"}, "plus": {}, "minus": {"entities": False}},
            lambda: by_space(objective="atoms") - by_space(objective="truth"),
        ),
        (
            {
                "where": {"group": "pairing", "modifiers": "place"},
                "plus": [{"architecture": "gru"}, {"phase": "train"}],
                "minus": {"group": "synonym"},
            },
            lambda: (
                by_space(group="pairing", modifiers="place", architecture="gru")
                + by_space(group="pairing", modifiers="place", phase="train")
                - by_space(group="synonym", modifiers="place")
            ),
        ),
    ],
)
def test_a_claim_is_a_contrast_of_means(claim, expected):
    found = contrast_by_replicate(
        pd.DataFrame(synthetic.scores()), Claim(**claim, above=0), "roles"
    )
    np.testing.assert_allclose(found, expected())


@pytest.mark.parametrize(
    ("bounds", "lower", "upper", "verdict"),
    [
        ({"above": 0}, 0.1, 9, HOLDS),
        ({"above": 0}, 0, 9, UNDECIDED),
        ({"above": 0}, -0.1, 9, UNDECIDED),
        ({"above": 0}, -9, 0, FAILS),
        ({"below": 0}, -9, -0.1, HOLDS),
        ({"below": 0}, -9, 0.1, UNDECIDED),
        ({"below": 0}, 0, 9, FAILS),
        ({"above": -1, "below": 1}, -0.5, 0.5, HOLDS),
        ({"above": -1, "below": 1}, -2, 2, UNDECIDED),
        ({"above": -1, "below": 1}, 1.1, 2, FAILS),
        ({"above": 0}, *interval(pd.Series([5.0])), UNDECIDED),
    ],
)
def test_a_verdict_needs_the_whole_interval(bounds, lower, upper, verdict):
    assert Claim(plus={}, **bounds).verdict(lower, upper) == verdict


def test_the_table_of_verdicts(tmp_path):
    claims = """
    High: {plus: {}, above: 0, paper: 0.7}
    Low: {plus: {}, below: 0}
    Level:
      {plus: {architecture: [gru, srn]}, minus: {architecture: rope},
       above: -0.001, below: 0.001, paper: 0.1}
    Absent: {plus: {architecture: srn}, above: 0}
    Roles: {plus: {objective: roles}, above: 0}
    """
    table = Report(tmp_path, study({"claims.yaml": claims}), scores=synthetic.scores())[
        "table_findings"
    ]

    def exceptions(**wanted):
        networks = synthetic.NETWORKS.items()
        return ", ".join(
            n for a, n in networks if estimate(by_space(architecture=a, **wanted))[1] < 0
        )

    roles = {"objective": "entities"}
    level = by_space(architecture="gru") - by_space(architecture="rope")
    for row in table.rows:  # test_power.py has these two
        del row["Seeds that show it"], row["Seeds needed"]
        assert row.pop("Response") == "advantage"
    assert [row.pop("Paper's") for row in table.rows] == [0.7, None, None, None]
    assert [row.pop("Verdict") for row in table.rows] == [HOLDS, FAILS, UNDECIDED, HOLDS]
    synthetic.assert_rows(
        table,
        ["Claim", "Claimed", "Ours", "Lower", "Upper", "Not shown for"],
        [
            ["High", "above 0", *estimate(by_space()), exceptions()],
            ["Low", "below 0", *estimate(by_space()), exceptions()],
            ["Level (GRU, RoPE only)", "within ±0.001", *estimate(level), ""],
            ["Roles", "above 0", *estimate(by_space(**roles)), exceptions(**roles)],
        ],
    )
    assert "about the models without entities and with entities, pooled" in table.notes[-1]


@pytest.mark.parametrize(
    ("settings", "shown"),
    [
        ({}, [0.1, None, None, 0.4, 0.5]),
        ({"architectures": ["gru", "rope"]}, [None, 0.2, None, 0.4, 0.5]),
        ({"entities": [True]}, [0.1, None, None, None, 0.5]),
    ],
)
def test_the_papers_value_stands_only_beside_the_same_pool(tmp_path, settings, shown):
    claims = """
    Same: {plus: {}, above: 0, paper: 0.1, paper_networks: [gru, lstm, rope, rope_h80]}
    Fewer: {plus: {}, above: 0, paper: 0.2, paper_networks: [gru, rope]}
    More: {plus: {}, above: 0, paper: 0.3, paper_networks: [srn, gru, lstm, rope, rope_h80]}
    Pooled: {plus: {}, above: 0, paper: 0.4, needs: &both {objectives: [truth, entities]}}
    Named: {plus: {entities: true}, above: 0, paper: 0.5, needs: *both}
    """
    own = study({"claims.yaml": claims}, **settings)
    table = Report(tmp_path, own, scores=synthetic.scores())["table_findings"]
    assert [row["Paper's"] for row in table.rows] == shown


def test_a_pooled_verdict_names_the_networks_that_do_not_show_it(tmp_path):
    scores = pd.DataFrame(synthetic.scores())
    levels = scores["architecture"].map({"gru": 1, "lstm": 1, "rope": 3, "rope_h80": 1})
    scores["advantage"] = levels + scores["advantage"] / 100
    claims = """
    Attention leads:
      {plus: {architecture: [rope, rope_h80]}, minus: {architecture: [gru, lstm]}, above: 0.5}
    All understand: {plus: {}, above: 0.5}
    """
    rows = Report(tmp_path, study({"claims.yaml": claims}), scores=scores)["table_findings"].rows
    assert [(row["Verdict"], row["Not shown for"]) for row in rows] == [
        (HOLDS, "RoPE H80"),
        (HOLDS, ""),
    ]


def test_a_seed_that_lacks_one_side_is_no_replicate():
    rows = product(["gru"], ["truth"], [1], range(3), ["g"], ["train", "test"])
    columns = ["architecture", "objective", "split", "seed", "group", "phase"]
    scores = pd.DataFrame(rows, columns=columns).assign(advantage=[9, 9, 3, 1, 5, 2])[1:]
    gap = Claim(plus=[{"phase": "train"}], minus=[{"phase": "test"}], above=0)
    assert contrast_by_replicate(scores, gap).tolist() == [2, 3]


def test_seeds_that_share_one_space_are_the_replicates():
    scores = pd.DataFrame(synthetic.scores()).assign(space=0)
    found = contrast_by_replicate(scores, Claim(plus={"group": "pairing"}, above=0))
    rows = synthetic.held_out(group="pairing", objective=PAPER)
    np.testing.assert_allclose(found, [by_model(where(rows, seed=seed)) for seed in range(3)])


@pytest.mark.long
@pytest.mark.parametrize("share_of_space", [0.3, 0.9])
def test_claims_about_shared_spaces_are_wrong_one_time_in_twenty(share_of_space):
    rng, claim = np.random.default_rng(0), Claim(plus={}, above=0)
    model = {"architecture": "gru", "objective": "truth", "split": 1, "group": "g", "phase": "test"}
    scores = pd.DataFrame({"seed": range(20), "space": np.arange(20) % 5} | model)
    verdicts = []
    for _ in range(2000):
        scores["advantage"] = rng.normal(0, share_of_space**0.5, 5)[scores["space"]]
        scores["advantage"] += rng.normal(0, (1 - share_of_space) ** 0.5, 20)
        verdicts.append(claim.verdict(*interval(contrast_by_replicate(scores, claim))))
    print(f"false verdicts: {1 - verdicts.count(UNDECIDED) / 2000:.3f}")
    assert 0.93 <= verdicts.count(UNDECIDED) / 2000 <= 0.97


def test_a_world_without_claims_gets_the_general_ones(tmp_path):
    table = Report(tmp_path, scores=synthetic.scores())["table_findings"]
    sides = {
        "{} has a generalisation gap": ("phase", "train", "test"),
        "Entity vectors help on {}": ("objective", "entities", "truth"),
        "Recurrent networks beat the others on {}": (
            "architecture",
            ["gru", "lstm"],
            ["rope", "rope_h80"],
        ),
    }
    expected = {
        text.format(GROUPS[g]): fmean(by_space(group=g, **{key: a}) - by_space(group=g, **{key: b}))
        for (text, (key, a, b)), g in product(sides.items(), GROUPS)
    }
    assert {row["Claim"]: row["Ours"] for row in table.rows} == pytest.approx(expected)
    assert {row["Claimed"] for row in table.rows} == {"above 0"}


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("{plus: {}}", "without a bound"),
        ("{plus: {}, above: -.inf}", "above"),
        ("{plus: {}, above: 1, below: 1}", "nothing is above 1 and below 1"),
        ("{plus: {}, abvoe: 0}", "abvoe"),
        ("{plus: {gruop: pairing}, above: 0}", "gruop"),
        ("{plus: {group: pairng}, above: 0}", "unknown group 'pairng'"),
        ("{plus: {}, minus: {architecture: rpoe}, above: 0}", "unknown architecture 'rpoe'"),
        ("{plus: {}, where: {modifiers: plcae}, above: 0}", "unknown modifiers 'plcae'"),
        ("{plus: {phase: tset}, above: 0}", "unknown phase 'tset'"),
        ("{plus: {objective: atom}, above: 0}", "unknown objective 'atom'"),
        ("{plus: {objective: atoms, entities: false}, above: 0}", "not both"),
    ],
)
def test_a_misspelt_or_unbounded_claim_is_an_error(folder, claim, message):
    world = write_world(folder)
    folder.write("own/reference/claims.yaml", f"Sound: {{plus: {{}}, above: 0}}\nMine: {claim}\n")
    with pytest.raises(SituspaceError, match=rf"claims\.yaml:2.*{message}"):
        load_study(overrides={"world": str(world)})


def test_cell_means_beside_a_papers(tmp_path):
    cells = [("synonym", "gru", "truth", 0.05, 0.3), ("pairing", "rope", "entities", -3, 0.01)]
    lines, expected = ["group,architecture,entities,paper_mean,paper_sd,paper_ceiling"], []
    for group, a, objective, gap, sd in cells:
        ours = by_space(group=group, architecture=a, objective=objective)
        ceiling = by_space("ceiling", group=group, architecture=a, objective=objective).mean()
        theirs, their_ceiling = ours.mean() - gap, ceiling - gap
        lines.append(f"{group},{a},{objective == 'entities'},{theirs},{sd},{their_ceiling}")
        sample = theirs + sd * stats.zscore(range(5), ddof=1)
        welch = stats.ttest_ind(ours, sample, equal_var=False).confidence_interval()
        names = [GROUPS[group], synthetic.NETWORKS[a], synthetic.OBJECTIVES[objective]]
        numbers = [ours.mean(), stdev(ours), theirs, sd, gap, *welch, ceiling, their_ceiling]
        expected.append(pytest.approx(names + numbers))
    report = Report(
        tmp_path, study({"cell_means.csv": "\n".join(lines)}), scores=synthetic.scores()
    )
    table = report["table_comparison"]
    assert values(table) == expected
    assert table.notes[0] == (
        "1 of 2 means are within 0.1 of the paper's; measured from each space's own ceiling, 2 "
        "are. The interval leaves out 0 for 1."
    )

    (axes,) = report["figure_comparison"].axes
    for row, (point, _, (across, upright)) in zip(table.rows, axes.containers, strict=True):
        x, y, dx, dy = (row[key] for key in ("Paper's", "Ours", "Paper's SD", "Our SD"))
        np.testing.assert_allclose(point.get_xydata(), [[x, y]])
        np.testing.assert_allclose(across.get_segments(), [[[x - dx, y], [x + dx, y]]])
        np.testing.assert_allclose(upright.get_segments(), [[[x, y - dy], [x, y + dy]]])
        assert (point.get_markerfacecolor() == "white") == (row["Entities"] == "without")
    ceilings = sorted([row["Paper's ceiling"], row["Our ceiling"]] for row in table.rows)
    np.testing.assert_allclose(sorted(axes.lines[-1].get_xydata().tolist()), ceilings)


def test_a_study_may_name_its_own_claims(folder):
    folder.write("mine.yaml", "Mine: {plus: {group: word}, above: 0}")
    assert list(claims_of(load_study(overrides={"claims": "mine.yaml"}), {})) == ["Mine"]
    with pytest.raises(SituspaceError, match=r"claims: no such file: other\.yaml"):
        load_study(overrides={"claims": "other.yaml"})

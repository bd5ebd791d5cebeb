"""Each test group and phase has one mixed model, with its ANOVA and its contrasts."""

from collections.abc import Mapping

import pandas as pd

from situspace.analysis import replicate_tests
from situspace.analysis.formula_check import FIXED
from situspace.analysis.r_bridge import call_r
from situspace.analysis.summaries import replicate_of
from situspace.errors import SituspaceError

PHASES = ("test", "train", "gap")
_INFERENCE = ["estimate", "se", "df", "lower", "upper", "t", "p"]
COLUMNS = {
    "anova": ["effect", "F", "num_df", "den_df", "p", "test"],
    "pairwise": ["condition", "first", "second", *_INFERENCE],
    "entity_effects": ["architecture", "contrast", *_INFERENCE],
    "variances": ["term", "column", "sd"],
    "selection": [
        *("fitted", "formula", "source", "start", "singular", "singular_in_lme4"),
        *("aic", "warnings", "reason"),
    ],
}


def rows_to_fit(scores: pd.DataFrame, group: str, phase: str) -> pd.DataFrame:
    """Return a group's scores in one phase, or in both if `phase` is "gap"."""
    phases = ["test", "train"] if phase == "gap" else [phase]
    return scores[(scores["group"] == group) & scores["phase"].isin(phases) & (scores["split"] > 0)]


def modelled_phases(headline: str) -> dict[str, tuple[str, ...]]:
    """Return each response that gets mixed models, with their phases."""
    return {headline: PHASES} | ({"shortfall": PHASES[:2]} if headline == "advantage" else {})


def fit_mixed_model(
    scores: pd.DataFrame,
    group: str,
    phase: str,
    recurrent: Mapping[str, bool],
    *,
    response: str = "advantage",
    method: str = "paper",
    formula: str = "",
    select: bool = True,
    correlate: bool = False,
    alpha: float = 0.05,
    seed: int = 0,
    drawn: bool = False,
) -> dict[str, pd.DataFrame]:
    """Fit the mixed model of one group and phase, and return the tables named in COLUMNS.

    `recurrent` says whether each architecture is recurrent, in the order in which to report them.
    If the data cannot support the model, `selection` gives the reason and the other tables are
    empty. Any other failure raises an error. `drawn` says that each seed has its own split.
    The `method` "replicates" makes tests that allow for unequal variances, and "paper" does not.
    """
    rows = rows_to_fit(scores.assign(replicate=replicate_of(scores)), group, phase)
    # A sentence that no model has a value for lacks a competitor. Any other gap is a failure.
    defined = rows[response].notna().groupby(rows["sentence"]).transform("any")
    rows = rows[defined] if defined.any() else rows
    tables: dict[str, pd.DataFrame] = {}
    reason = _reason_for_no_fit(rows, phase, response)
    warnings = ""
    if not reason:
        data = _r_frame(rows, recurrent, response)
        data = _with_random_splits(data) if drawn else data
        options = formula, method == "paper", select, correlate, alpha, seed % 2**31
        tables = call_r("analyse_scores", data, *options)
        warnings, reason, error = tables.pop("notes").loc[0, ["warnings", "reason", "error"]]
        if error:
            raise SituspaceError(f"R failed on {group} ({phase}): {' '.join(error.split())}")
        if "anova" in tables:
            tables["anova"]["test"] = "mixed model"
        if method != "paper" and not reason:
            tables |= _over_replicates(data, tables.get("anova"))
        _restore_names(tables, list(recurrent))
    unfitted = pd.DataFrame(
        {"formula": [formula], "start": "", "singular": False, "singular_in_lme4": False}
    )
    tables["selection"] = tables.get("selection", unfitted).assign(
        fitted=not reason,
        source="pinned" if formula else "selected" if select else "base",
        warnings=warnings,
        reason=reason,
    )
    return {
        name: tables.get(name, pd.DataFrame())
        .assign(group=group, phase=phase)
        .reindex(columns=["group", "phase", *columns])
        for name, columns in COLUMNS.items()
    }


def _reason_for_no_fit(rows: pd.DataFrame, phase: str, response: str) -> str:
    """Return the reason why these scores cannot support a mixed model, or "" if they can."""
    if rows["sentence"].nunique() < 2:
        return "it has fewer than two sentences"
    if phase == "gap" and rows["phase"].nunique() < 2:
        return "its sentences are all in one phase"
    if rows["seed"].nunique() < 2:
        return "one seed leaves nothing to estimate the variation between models from"
    if rows["replicate"].nunique() < 2:
        return "its sentences are scored in only one of the spaces"
    if rows[response].isna().any():
        return "some scores are not numbers"
    if rows.groupby("sentence")[response].std().max() < 1e-12:
        return "the scores are constant across models"
    by_network = rows.groupby(["architecture", "objective", "split", "sentence"])
    if by_network[response].std().max() < 1e-12:
        return "all seeds give the same scores, which leaves no error to test against"
    return ""


def _r_frame(rows: pd.DataFrame, recurrent: Mapping[str, bool], response: str) -> pd.DataFrame:
    """Return the data for R. Architectures get codes, which its contrast labels cannot garble."""
    position = {name: index for index, name in enumerate(recurrent)}
    rows = rows.assign(arch=rows["architecture"].map(position))
    ranks = {"truth": 0, "entities": 1}
    rows = rows.assign(rank=rows["objective"].map(ranks).fillna(len(ranks)))
    model = ["arch", "rank", "objective", "split", "seed"]
    rows = rows.sort_values([*model, "sentence"]).reset_index(drop=True)
    return pd.DataFrame(
        {
            "response": rows[response].astype(float),
            "arch": "a" + rows["arch"].astype(str),
            "entity": rows["objective"],
            "is_recurrent": rows["architecture"].map(recurrent).astype(int),
            "split": rows["split"],
            "phase": rows["phase"],
            "space": rows.get("space", 0),
            "replicate": rows["replicate"],
            "sentence": pd.factorize(rows["sentence"])[0],
            "model_id": rows.groupby(model).ngroup(),
        }
    ).astype(dict.fromkeys(("arch", "entity", "phase"), "category"))


def _with_random_splits(data: pd.DataFrame) -> pd.DataFrame:
    """Make drawn splits a random factor, `draw`, within which the sentences are nested.

    Each draw samples the language anew, so a sentence that two draws share counts as two. If every
    draw has its own space, the two cannot be told apart, and `draw` stands for both.
    """
    own_spaces = data["space"].nunique() == data["split"].nunique()
    return data.assign(
        draw=data["split"],
        sentence=data.groupby(["split", "sentence"]).ngroup(),
        split=1,
        space=0 if own_spaces else data["space"],
    )


def _over_replicates(data: pd.DataFrame, anova: pd.DataFrame | None) -> dict[str, pd.DataFrame]:
    """Return the contrasts over replicates, and the more cautious of each effect's two F tests.

    The mixed model allows for the differences between sentences, but gives all networks one
    variance. The test over replicates does the opposite, so an effect has to pass both.
    """
    means = data.groupby(["replicate", "model_id", *FIXED], sort=False)["response"].mean()
    models = means.reset_index().astype({"arch": str, "entity": str, "phase": str})
    tables = {}
    if models["arch"].nunique() > 1:
        tables["pairwise"] = replicate_tests.pairwise(models)
    if models["entity"].nunique() > 1:
        tables["entity_effects"] = replicate_tests.entity_effects(models)
    if anova is not None:
        effects = anova.to_dict("records")
        for effect in effects:
            factors = effect["effect"].split(":")
            if set(factors) <= set(FIXED):
                test = replicate_tests.f_test(models, factors)
                if pd.isna(test["p"]) or test["p"] > effect["p"]:
                    effect.update(test, test="replicates")
        tables["anova"] = pd.DataFrame(effects)
    return tables


def _restore_names(tables: dict[str, pd.DataFrame], architectures: list[str]) -> None:
    """Replace the architectures' codes in the tables by their names, in place."""
    names = {"all": "all"} | {f"a{index}": name for index, name in enumerate(architectures)}
    if "pairwise" in tables:
        for side in ("first", "second"):
            tables["pairwise"][side] = tables["pairwise"][side].map(names)
    if "entity_effects" in tables:
        tables["entity_effects"]["architecture"] = tables["entity_effects"]["arch"].map(names)

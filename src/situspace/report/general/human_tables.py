"""These tables compare the measures with people's responses."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from situspace.analysis.item_contrasts import NETWORK, measures_of
from situspace.analysis.summaries import over_seeds
from situspace.report.general.item_tables import title_of
from situspace.report.results import Results, select
from situspace.report.table import Table
from situspace.report.wording import listed


def credit(results: Results) -> list[str]:
    human = results.settings.human
    return [f"People's data: {human.source.rstrip('.')}."] if human and human.source else []


def network_of(results: Results, fit: Any) -> str:
    """Return the name of a regression's network, or "" for a measure of the language."""
    key = [getattr(fit, name) for name in NETWORK]
    return results.network_name(*key) if fit.architecture else ""


def slopes(results: Results) -> Table:
    """Tabulate each regression of the trials, with the best of each response first."""
    fits = results.table("statistics/human_fits", of_splits=False)
    rows = []
    for _, of_response in fits.groupby("response", sort=False):
        most = of_response["trials"].max()
        for fit in of_response.sort_values("aic_gain", ascending=False).itertuples():
            remarks = {
                f"No fit: {fit.reason}.": fit.reason,
                "It is undefined for some trials, so its gain is not comparable.": (
                    not fit.reason and fit.trials < most
                ),
                "A variance is estimated as 0.": fit.singular,
                f"R warned: {fit.warnings}.": fit.warnings,
            }
            rows.append(
                {"Response": fit.response, "Network": network_of(results, fit) or "none"}
                | {"Measure": title_of(fit.measure), "Slope": fit.slope}
                | {"Lower": fit.lower, "Upper": fit.upper, "Per SD": fit.slope * fit.sd}
                | {"df": fit.df, "p": fit.p, "p (Holm)": fit.p_holm, "AIC gain": fit.aic_gain}
                | {"Trials": int(fit.trials)}
                | {"Remarks": " ".join(text for text, applies in remarks.items() if applies)}
            )
    notes = [f"Fitted as {formula}." for formula in fits.query("reason == ''")["formula"].unique()]
    if (human := results.settings.human) and human.covariates:
        coded = (f"covariate{n} is {name}" for n, name in enumerate(human.covariates, 1))
        notes.append(f"In the formula, {listed(coded)}.")
    formats = {"df": ".1f", "p": "p", "p (Holm)": "p", "AIC gain": "+.1f"}
    return Table(rows, 3, formats, "+.4g", notes + credit(results))


def cell_keys(means: pd.DataFrame) -> list[str]:
    return [key for key in ("experiment", "condition", "position") if key in means]


def people_by_cell(results: Results) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield each response, with its `mean` in each condition and at each position, if any."""
    means = results.table("human_means")
    for response, rows in means.groupby("response", sort=False):
        yield str(response), rows.groupby(cell_keys(means), sort=False)[["mean"]].mean()


def networks_by_cell(results: Results, networks: list[str]) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield each network's measures, with their intervals, for the items that people read."""
    means = results.table("human_means")
    keys, read = cell_keys(means), means.drop(columns=["response", "mean", "rows", "critical"])
    measures = select(results.table("measures"), architecture=networks)
    measures = measures if "position" in keys else measures[measures["critical"]]
    by_network = measures.merge(read.drop_duplicates()).groupby(NETWORK, sort=False)
    for network, rows in by_network:
        names = measures_of(rows, results.study.state_measures)
        items = rows.groupby([*NETWORK, "seed", "space", *keys, "item"], sort=False)[names]
        by_item = items.mean(skipna=False).reset_index()
        source = results.network_name(*network) if len(by_network) > 1 else "Network"
        for name in names:
            yield f"{source}: {title_of(name)}", over_seeds(by_item, keys, name).set_index(keys)


def cell_name(key: tuple[Any, ...]) -> str:
    experiment, condition, *position = key
    return ": ".join(filter(None, [experiment, condition])) + "".join(
        f", word {p}" for p in position
    )


def side_by_side(results: Results, networks: list[str]) -> Table:
    """Tabulate people's means and the networks' measures, with a row for each condition."""
    columns = {f"People: {response}": means for response, means in people_by_cell(results)}
    formats = dict.fromkeys(columns, ".2f")
    columns |= networks_by_cell(results, networks)
    table = pd.concat({title: means["mean"] for title, means in columns.items()}, axis=1)
    rows = [{"Condition": cell_name(key), **row} for key, row in table.iterrows()]
    return Table(rows, 1, formats, ".3f", credit(results))

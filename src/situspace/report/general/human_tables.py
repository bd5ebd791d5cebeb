"""These tables compare the measures with people's responses."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from situspace.analysis.human_fits import with_offsets
from situspace.analysis.item_contrasts import NETWORK, measures_of
from situspace.analysis.summaries import over_seeds
from situspace.experiment.human_settings import HumanSettings
from situspace.report.general.item_tables import sign_note, title_of
from situspace.report.report_item import Entry
from situspace.report.results import Results, select
from situspace.report.table import Table
from situspace.report.wording import counted, listed

FITTED_BY = {"reml": "REML", "ml": "maximum likelihood", "logistic": "logistic regression"}
_POOLED = (
    "The trials are joined to the measures by condition, and not by item. A slope on so few "
    "predicted values shows only that people's responses differ between the conditions in that "
    "direction. Any measure that orders the conditions alike would show the same, so this cannot "
    "tell which measure explains the responses."
)


def credit(human: HumanSettings | None) -> list[str]:
    return [f"People's data: {human.source.rstrip('.')}."] if human and human.source else []


def network_of(results: Results, fit: Any) -> str:
    """Return the name of a regression's network, or "" for a measure of the language."""
    key = [getattr(fit, name) for name in NETWORK]
    return results.network_name(*key) if fit.architecture else ""


@Entry(
    "table_human_rows",
    "The rows of people's data that were used",
    "The rules were applied in this order, each to the rows that the earlier ones had left.",
    ["human_rows"],
)
def counts(results: Results) -> Table:
    return Table(results.table("human_rows").rename(columns=str.title).to_dict("records"), 1)


def part_of(results: Results, fit: Any) -> dict[str, str]:
    """Return the values of `by` and the region of a regression, each under its title."""
    human = results.settings.human
    assert human
    titles = [*(f"By {name}" for name in human.by), *["Region"] * bool(human.regions)]
    return {title: getattr(fit, f"label_{n}", "") for n, title in enumerate(titles, 1)}


def best_first(fits: pd.DataFrame) -> pd.DataFrame:
    """Sort a response's slopes by their measure's highest gain in AIC."""
    best = fits.groupby([*NETWORK, "measure"])["aic_gain"].transform("max")
    return fits.loc[best.sort_values(ascending=False, kind="stable").index]


@Entry(
    "table_human_slopes",
    "How well each measure predicts people's trials",
    "Each row is a slope in a mixed-effects regression of a response on one measure, averaged over "
    "seeds. It is the change in the response for one unit of the measure, with its 95% limits, "
    "and “Per SD” is that for one standard deviation. Holm's p allows for all the slopes of a "
    "response. The gain in AIC is over the same model without the measure, and higher is better.",
    ["statistics/human_fits"],
)
def slopes(results: Results) -> Table:
    """Tabulate each regression of the trials, with the best measure of each response first."""
    fits, human = results.table("statistics/human_fits", of_splits=False), results.settings.human
    assert human
    rows = []
    for _, of_response in fits.groupby("response", sort=False):
        most = of_response.groupby("part")["trials"].max()
        for fit in best_first(of_response).itertuples():
            remarks = {
                f"No fit: {fit.reason}.": fit.reason,
                "It is undefined for some trials, so its gain is not comparable.": (
                    not fit.reason and fit.trials < most[fit.part]
                ),
                f"There are only {fit.values} predicted values.": not fit.reason and fit.pooled,
                "It is a slope in log odds.": fit.method == "logistic",
                "A variance is estimated as 0.": fit.singular,
                f"R warned: {fit.warnings}.": fit.warnings,
            }
            names = {"Response": fit.response, "Network": network_of(results, fit) or "none"}
            names |= {"Measure": title_of(fit.measure)} | part_of(results, fit)
            names |= {"Term": fit.term} if fits["term"].nunique() > 1 else {}
            rows.append(
                names
                | {"Slope": fit.slope, "Lower": fit.lower, "Upper": fit.upper}
                | {"Per SD": fit.slope * fit.sd, "SE per SD": fit.se * fit.sd}
                | {"df": fit.df, "p": fit.p, "p (Holm)": fit.p_holm, "AIC gain": fit.aic_gain}
                | {"Trials": int(fit.trials)}
                | {"Remarks": " ".join(text for text, applies in remarks.items() if applies)}
            )
    fitted = fits.query("reason == ''")
    notes = [
        f"Fitted as {formula}, by {FITTED_BY[method]}."
        for formula, method in fitted[["formula", "method"]].drop_duplicates().to_numpy()
    ]
    notes += [*predictor_notes(human), *[_POOLED] * int(fitted["pooled"].any()), *credit(human)]
    formats = {"SE per SD": ".4g", "df": ".1f", "p": "p", "p (Holm)": "p", "AIC gain": "+.1f"}
    return Table(rows, len(names), formats, "+.4g", notes)


def predictor_notes(human: HumanSettings) -> Iterator[str]:
    """Say at which word the measure was taken, and what it was tested over."""
    if human.regions:
        word = "the critical word" if human.spillover else "that region's word"
        yield f"Each region had its own regression, on the measure at {word}."
    if human.by:
        yield f"Each value of {listed(human.by)} had its own regression."
    if human.earlier:
        words = counted(human.earlier, "earlier word")
        yield f"The measures at {words} were predictors too: measure_1 is that of the previous one."
    if others := [*map(title_of, human.baseline), *human.covariates]:
        yield f"Every model, with or without the measure, also had {listed(others)}."


def cell_keys(means: pd.DataFrame) -> list[str]:
    return [key for key in ("experiment", "condition", "position", "offset") if key in means]


def people_by_cell(results: Results) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield each response, with its `mean` in each condition and at each position, if any."""
    means = results.table("human_means")
    for response, rows in means.groupby("response", sort=False):
        yield str(response), rows.groupby(cell_keys(means), sort=False)[["mean"]].mean()


def networks_by_cell(results: Results) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield each main network's measures, with their intervals, for the items that people read."""
    means = results.table("human_means")
    keys, read = cell_keys(means), means.drop(columns=["response", "mean", "rows", "critical"])
    measures = with_offsets(select(results.table("measures"), architecture=results.main_networks))
    measures = measures if keys[2:] else measures[measures["critical"]]
    by_network = measures.merge(read.drop_duplicates()).groupby(NETWORK, sort=False)
    for network, rows in by_network:
        names = measures_of(rows, results.study.state_measures)
        items = rows.groupby([*NETWORK, "seed", "space", *keys, "item"], sort=False)[names]
        by_item = items.mean(skipna=False).reset_index()
        source = results.network_name(*network) if len(by_network) > 1 else "Network"
        for name in names:
            yield f"{source}: {title_of(name)}", over_seeds(by_item, keys, name).set_index(keys)


def cell_name(key: tuple[Any, ...], human: HumanSettings | None = None) -> str:
    experiment, condition, *word = key
    regions = {offset: name for name, offset in human.regions.items()} if human else {}
    places = (regions.get(place, f"word {place}") for place in word)
    return ", ".join([": ".join(filter(None, [experiment, condition])), *places])


@Entry(
    "table_human_means",
    "People's means and the networks'",
    "Each of the study's items that people read counts once, in their means and in the networks'. "
    "If they read their own items, each of their trials counts once.",
    ["human_means", "measures"],
)
def side_by_side(results: Results) -> Table:
    """Tabulate people's means and the networks' measures, with a row for each condition."""
    columns = {f"People: {response}": means for response, means in people_by_cell(results)}
    formats = dict.fromkeys(columns, ".2f")
    columns |= networks_by_cell(results)
    table = pd.concat({title: means["mean"] for title, means in columns.items()}, axis=1)
    human = results.settings.human
    rows = [{"Condition": cell_name(key, human), **row} for key, row in table.iterrows()]
    notes = [f"People's means are over all of {listed(human.by)}."] if human and human.by else []
    return Table(rows, 1, formats, ".3f", notes + sign_note(results) + credit(human))

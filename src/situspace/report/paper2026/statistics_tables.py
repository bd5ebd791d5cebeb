"""Tables 19 to 24 give the results of the mixed models."""

from typing import Any

import pandas as pd

from situspace.report.report_item import Entry
from situspace.report.requirements import PAPER_ARCHITECTURES, pools_as_the_paper
from situspace.report.results import Results, select
from situspace.report.table import Table

_BOTH = ["test", "train"]
_FORMATS = {"p": "p", "F": ".2f", "df": ".0f", "Error df": ".1f"}
_HOLM = "is a paired t test over the replicates, and its p is adjusted by Holm's method"
# For each method, this says how each kind of result is tested.
_TESTS = {
    "paper": {
        "anova": "The effects are tested in mixed-effects models, by Type III F tests with "
        "Satterthwaite's degrees of freedom.",
        "pairwise": "The contrasts come from mixed-effects models, and are adjusted by Tukey's "
        "method.",
        "entity_effects": "The effects come from mixed-effects models, with a multivariate t (mvt) "
        "adjustment for multiple comparisons. If a model has no interaction between architecture "
        "and entities, all architectures share one pooled effect.",
    },
    "replicates": {
        "anova": "Each effect has two F tests, and the one with the larger p is shown. One is the "
        "Type III test of a mixed-effects model, with Satterthwaite's degrees of freedom. The "
        "other is over the replicates, with Greenhouse and Geisser's.",
        "pairwise": f"Each contrast {_HOLM} for all the pairs of networks in its group and phase.",
        "entity_effects": f"Each effect {_HOLM} for all the networks in its group and phase.",
    },
}
_EFFECTS = "Each row is a main effect or an interaction that is significant in one test group."


def _table(
    results: Results, rows: list[dict], keys: int, kind: str, phases: list[str], response: str = ""
) -> Table:
    """Make a table of one kind of result, with notes on its test and on what was not tested."""
    cells = results.fitted("selection", phases, response)
    notes = [
        f"Not fitted, because {reason}: {_places(results, unfitted)}."
        for reason, unfitted in cells[~cells["fitted"]].groupby("reason")
    ]
    tests = results.fitted(kind, phases, response)
    if len(untested := tests[tests["p"].isna()]):
        notes.append(
            "Some differences have no test, because they do not vary between replicates: "
            f"{_places(results, untested)}."
        )
    settings, method = results.settings, results.settings.statistics.method
    formats = _FORMATS | {f"p {name}": "p" for name in results.conditions.values()}
    if method != "paper":
        formats["df"] = ".1f"  # Greenhouse and Geisser's are not whole numbers.
    table = Table(rows, keys, formats, "+.3f", [_TESTS[method][kind], *notes])
    if not rows and notes:
        table = Table([{"Result": note} for note in notes], keys=1)
    pools = pools_as_the_paper(results, settings.architectures, PAPER_ARCHITECTURES)
    table.as_in_paper = pools and method == "paper" and settings.statistics.selection
    if kind == "anova" and len(results.conditions) > 1 + results.compares_entities:
        levels = "; ".join(map(results.phrase, results.conditions))
        table.notes.append(f"Entity has a level for each objective: {levels}.")
    return table


def _places(results: Results, rows: pd.DataFrame) -> str:
    places = (f"{results.groups[row.group]} ({row.phase})" for row in rows.itertuples())
    return ", ".join(dict.fromkeys(places))


def _over_objectives(results: Results, table: Table) -> Table:
    """Add a note that each architecture pools the objectives, if the study has several."""
    if len(results.conditions) > 1:
        table.notes.append(
            f"Each architecture stands for {results.models_of(list(results.conditions))}."
        )
    return table


def _significant(results: Results, rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["p"] < results.settings.statistics.alpha]


def _cell(results: Results, row: Any) -> dict[str, str]:
    return {"Phase": row.phase.title(), "Group": results.groups[row.group]}


def _test(results: Results, row: Any) -> dict[str, Any]:
    test = {"F": row.F, "df": row.num_df, "Error df": row.den_df, "p": row.p}
    return test if results.settings.statistics.method == "paper" else test | {"Test": row.test}


def _contrast(results: Results, row: Any) -> str:
    return f"{results.label(row.first)} − {results.label(row.second)}"


@Entry("table_anova", "Significant effects on the {{ headline }}", _EFFECTS, fits=_BOTH)
@Entry(
    "table_anova_shortfall",
    "Significant effects on the shortfall, with the same formulas",
    _EFFECTS,
    fits=_BOTH,
    needs=["fuzzy space"],
    arguments={"response": "shortfall"},
)
@Entry(
    "table_gap",
    "Significant effects on the {{ headline }} in the generalisation-gap models",
    _EFFECTS,
    fits=["gap"],
    arguments={"phases": ["gap"]},
)
def anova(results: Results, response: str = "", phases: list[str] = _BOTH) -> Table:
    """Tabulate the significant fixed effects of each group's mixed model."""
    effects = _significant(results, results.fitted("anova", phases, response))
    rows = [
        _cell(results, row)
        | {"Effect": row.effect.replace(":", " × ").title()}
        | _test(results, row)
        for row in effects.itertuples()
    ]
    return _table(results, rows, 3, "anova", phases, response)


@Entry(
    "table_wins",
    "Wins and losses between architectures, by {{ headline }}",
    "Each cell counts the other architectures that this one beats significantly, and then those "
    "that significantly beat it.",
    fits=_BOTH,
    needs=["networks"],
)
def dominance(results: Results) -> Table:
    """Tabulate how many significant pairwise contrasts each network wins and loses."""
    contrasts = select(results.fitted("pairwise", _BOTH), condition="all")
    decided = _significant(results, contrasts)
    ahead = decided["estimate"] > 0
    decided = decided.assign(
        winner=decided["first"].where(ahead, decided["second"]),
        loser=decided["second"].where(ahead, decided["first"]),
    )
    rows = []
    for phase in contrasts["phase"].unique():
        for name in results.settings.architectures:
            row: dict[str, Any] = {
                "Phase": phase.title(),
                "Architecture": results.label(name),
            }
            for label, groups in results.groups_and("Total"):
                in_groups = select(decided, phase=phase, group=groups)
                record = (
                    f"{(in_groups['winner'] == name).sum()}–{(in_groups['loser'] == name).sum()}"
                )
                row[label] = None if select(contrasts, phase=phase, group=groups).empty else record
            rows.append(row)
    return _over_objectives(results, _table(results, rows, 2, "pairwise", _BOTH))


@Entry(
    "table_within_family",
    "Contrasts in {{ headline }} within a family",
    "These are the significant contrasts between two recurrent networks, and between two networks "
    "that are not recurrent.",
    fits=_BOTH,
    needs=["networks"],
)
def within_family(results: Results) -> Table:
    """Tabulate the significant contrasts among recurrent networks, and among the others."""
    networks = results.settings.networks
    contrasts = _significant(results, select(results.fitted("pairwise", _BOTH), condition="all"))
    rows = [
        _cell(results, row)
        | {"Contrast": _contrast(results, row), "Estimate": row.estimate, "p": row.p}
        for row in contrasts.itertuples()
        if networks[row.first].is_recurrent == networks[row.second].is_recurrent
    ]
    return _over_objectives(results, _table(results, rows, 3, "pairwise", _BOTH))


@Entry(
    "table_last_group",
    "Contrasts in {{ headline }} on the last test group",
    "These are the contrasts on held-out sentences that involve a recurrent network, without and "
    "with entities.",
    fits=["test"],
    needs=["networks"],
)
def by_condition(results: Results) -> Table:
    """Tabulate the last group's contrasts that involve a recurrent network, for each objective."""
    group = list(results.groups)[-1]
    networks = results.settings.networks
    contrasts = select(results.fitted("pairwise", ["test"]), group=group)
    names = results.conditions
    if len(names) == 1:
        names = {"all": next(iter(names.values()))}
    rows: dict[str, dict] = {}
    for row in select(contrasts, condition=list(names)).itertuples():
        if networks[row.first].is_recurrent or networks[row.second].is_recurrent:
            name = _contrast(results, row)
            condition = names[row.condition]
            values = {f"Estimate {condition}": row.estimate, f"p {condition}": row.p}
            rows.setdefault(name, {"Contrast": name}).update(values)
    table = _table(results, list(rows.values()), 1, "pairwise", ["test"])
    table.notes.insert(0, f"The group is {results.groups[group]}.")
    return table


@Entry(
    "table_entity_tests",
    "Main effect of entities",
    "Each row tests whether teaching entities changes the {{ headline }} on held-out sentences. "
    "Every test is shown, whether or not it is significant.",
    fits=["test"],
    needs=["entities"],
)
def entity_tests(results: Results) -> Table:
    """Tabulate the main effect of entities on each group's held-out sentences."""
    effects = select(results.fitted("anova", ["test"]), effect="entity")
    rows = [
        {"Group": results.groups[row.group], **_test(results, row)} for row in effects.itertuples()
    ]
    return _table(results, rows, 1, "anova", ["test"])


@Entry(
    "table_entity_effects",
    "Entity effects by architecture",
    "Each value is the {{ headline }} with entities minus the {{ headline }} without them. Only "
    "significant effects are shown.",
    fits=_BOTH,
    needs=["entities"],
)
def entity_effects(results: Results) -> Table:
    """Tabulate the significant differences between objectives, for each network and group."""
    fitted = results.fitted("entity_effects", _BOTH)
    rows = []
    for (contrast, phase), effects in fitted.groupby(["contrast", "phase"], sort=False):
        sides = " − ".join(map(results.phrase, contrast.split(" - ")))
        ending = "" if contrast == "entities - truth" else f" ({sides})"
        for name in results.settings.architectures:
            row: dict[str, Any] = {
                "Phase": phase.title(),
                "Architecture": results.label(name) + ending,
            }
            for group, label in results.groups.items():
                # The pooled effect comes first, so the last row is the most specific.
                effect = select(effects, group=group, architecture=["all", name]).tail(1)
                row[label] = next(iter(_significant(results, effect)["estimate"]), None)
            rows.append(row)
    return _table(results, rows, 2, "entity_effects", _BOTH)


@Entry(
    "table_formulas",
    "The fitted models",
    "Each row gives the formula of one mixed-effects model, with any warnings that R gave while "
    "fitting it.",
    fits=[*_BOTH, "gap"],
)
def formulas(results: Results) -> Table:
    """Tabulate each mixed model's formula, with any warnings from fitting it."""
    rows = [
        _cell(results, row)
        | {
            "Formula": row.formula or None,
            "Source": row.source,
            "Singular": ("yes" if row.singular else "no") if row.fitted else None,
            "Remarks": " ".join(filter(None, [row.reason, row.warnings])) or None,
        }
        for row in results.fitted("selection", [*_BOTH, "gap"]).itertuples()
    ]
    return Table(rows, keys=2)

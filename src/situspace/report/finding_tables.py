"""Verdicts on claims, and this study's cell means beside the paper's."""

from typing import Any

import pandas as pd

from situspace.analysis.claims import Claim, Claims, contrast_by_seed, general_claims, interval
from situspace.documents import parse_yaml, read_text
from situspace.report.results import CONDITIONS, MODEL, Results
from situspace.report.score_tables import size_note
from situspace.report.table import Table
from situspace.study.references import reference_file

CLOSE = 0.1


def _claims(results: Results) -> dict[str, Claim]:
    if path := reference_file(results.study, "claims.yaml"):
        return parse_yaml(str(path), read_text(path)).validate(Claims).root
    settings = results.settings
    recurrent = {name: settings.networks[name].is_recurrent for name in settings.architectures}
    return general_claims(results.groups, recurrent)


def _range(claim: Claim) -> str:
    bounds = {"above": claim.above, "below": claim.below}
    if claim.above is not None and claim.below == -claim.above:
        return f"within ±{claim.below:g}"
    return " and ".join(f"{side} {bound:g}" for side, bound in bounds.items() if bound is not None)


def findings(results: Results) -> Table:
    claims, rows = _claims(results), []
    for text, claim in claims.items():
        values = contrast_by_seed(results.table("scores"), claim)
        if values is None:
            continue
        row: dict[str, Any] = {"Source": claim.source} if claim.source else {}
        named = claim.architectures
        present = [results.settings.label(a) for a in results.settings.architectures if a in named]
        partial = len(present) < len(named)
        row |= {"Claim": text + partial * f" ({', '.join(present)} only)", "Claimed": _range(claim)}
        if any(other.paper is not None for other in claims.values()):
            row["Paper's"] = None if partial else claim.paper
        lower, upper = interval(values)
        estimate = {"Ours": values.mean(), "Lower": lower, "Upper": upper}
        rows.append(row | estimate | {"Verdict": claim.verdict(lower, upper)})
    return Table(rows, 1, default_format="+.3f", notes=size_note(results))


def cell_means(scores: pd.DataFrame) -> pd.DataFrame:
    """Held-out means, by model first, with their spread over seeds and their ceiling."""
    cell, held_out = ["group", "architecture", "entities"], scores[scores["phase"] == "test"]
    models = held_out.groupby(["group", *MODEL], sort=False)[["advantage", "ceiling"]].mean()
    seeds = models.groupby([*cell, "seed"], sort=False).mean().groupby(cell, sort=False)
    summary = seeds.agg(
        mean=("advantage", "mean"), sd=("advantage", "std"), ceiling=("ceiling", "mean")
    )
    return summary.reset_index()


def paired_means(results: Results) -> pd.DataFrame:
    paper = pd.read_csv(reference_file(results.study, "cell_means.csv"))
    return paper.merge(
        cell_means(results.table("scores")), on=["group", "architecture", "entities"]
    )


def comparison(results: Results) -> Table:
    pairs = paired_means(results)
    rows = [
        {
            "Group": results.groups[row.group],
            "Architecture": results.settings.label(row.architecture),
            "Entities": CONDITIONS[row.entities],
            "Ours": row.mean,
            "Our SD": row.sd,
            "Paper's": row.paper_mean,
            "Paper's SD": row.paper_sd,
            "Difference": row.mean - row.paper_mean,
            "Our ceiling": row.ceiling,
            "Paper's ceiling": row.paper_ceiling,
        }
        for row in pairs.itertuples()
    ]
    difference = pairs["mean"] - pairs["paper_mean"]
    corrected = difference - (pairs["ceiling"] - pairs["paper_ceiling"])
    note = (
        f"{(difference.abs() <= CLOSE).sum()} of {len(pairs)} means are within {CLOSE} of the "
        f"paper's; measured from each space's own ceiling, {(corrected.abs() <= CLOSE).sum()} are."
    )
    return Table(rows, 3, {"Difference": "+.3f"}, ".3f", [note, *size_note(results)])

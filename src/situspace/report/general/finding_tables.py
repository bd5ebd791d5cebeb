"""These tables judge the claims, and set this study's cell means beside the paper's."""

import io
from typing import Any

import pandas as pd

from situspace.analysis.claims import (
    NO_VERDICT,
    UNDECIDED,
    Bounds,
    Claim,
    contrast_by_replicate,
    difference_interval,
    dissenting_networks,
    interval,
)
from situspace.analysis.power import replicates_needed, usual_effect
from situspace.analysis.summaries import over_seeds, replicate_of
from situspace.report.claim_scope import is_too_small, lacks, pooled_networks, pools_as_the_paper
from situspace.report.report_item import Entry
from situspace.report.results import Results
from situspace.report.table import Table
from situspace.report.wording import counted, listed, size_of
from situspace.study.claims import claims_of
from situspace.study.settings import MOST_SEEDS
from situspace.training.trial import PAPER_CONDITIONS

CLOSE = 0.1
PAPER_SEEDS = 5
_SEEDS_NOTE = (
    "“Seeds needed” is a rough size for a new study that would decide the claim four times in "
    "five, if the effect is as large as assumed: the claim's `effect`, the paper's value, or else "
    "{}. A number no higher than this study's suggests a smaller effect, which needs more seeds. "
    "Fix the size in advance, and run it with another `seed`, because adding seeds until a claim "
    "is decided often gives a wrong verdict."
)
_NEEDS_NOTE = (
    "A published or registered claim gets no verdict from a study that is smaller or shorter "
    "than its own, or has other networks. To judge them all, this one would need: {}."
)
_FIRST = ("Claim", "Network", "Verdict", "Response", "Claimed", "Ours", "Lower", "Upper")
_SPACES_NOTE = " Here each seed stands for a space, so raise `spaces` along with `seeds`."
_MOST_NAMED = 5  # of the claims that are left out
_CELL = ["group", "architecture", "objective"]


def claimed_range(claim: Bounds) -> str:
    """Word the range in which a claim says that its contrast lies, such as "above 0"."""
    bounds = {"above": claim.above, "below": claim.below}
    if claim.above is not None and claim.below == -claim.above:
        return f"within ±{claim.below:g}"
    return " and ".join(f"{side} {bound:g}" for side, bound in bounds.items() if bound is not None)


def verdict_table(
    verdicts: list[dict[str, Any]], formats: dict[str, str], notes: list[str]
) -> Table:
    """Return a table of claims, with each verdict next to its claim.

    The keys in lower case are for the page: a claim's `name` in its file, whether the row `decides`
    it, what the study `needs` to judge it, whether the study is too `small` for that, and any
    verdict `by_headline`.
    """
    first = [key for key in _FIRST if any(key in row for row in verdicts)]
    rows = [
        {key: row.get(key) for key in first} | {k: v for k, v in row.items() if not k.islower()}
        for row in verdicts
    ]
    if missing := dict.fromkeys(need for row in verdicts for need in row["needs"]):
        notes = [*notes, _NEEDS_NOTE.format(listed(missing))]
    return Table(rows, 1 + ("Network" in first), formats, "+.3f", notes, {"verdicts": verdicts})


@Entry(
    "table_findings",
    "Claims and verdicts",
    "Each claim is a contrast of means of the score that “Response” names, with a 95% interval "
    "over seeds. It holds if the interval lies wholly in the claimed range, and does not if it "
    "lies wholly outside. Where a verdict pools several networks, “Not shown for” names those that "
    "do not show it by themselves. A generalisation gap is the score on trained sentences minus "
    "that on similar held-out ones.",
    ["scores", "novelty"],
)
def findings(results: Results) -> Table:
    """Tabulate each claim with its estimate, its 95% interval and its verdict."""
    claims = claims_of(results.study, results.groups)
    settings = results.settings
    scores = results.table("scores")
    rows: list[dict[str, Any]] = []
    left_out = []
    if any(part.status for claim in claims.values() for part in claim.selections):
        scores = results.with_status(scores)
    for text, stated in claims.items():
        claim, strangers = _beside_this_method(results, stated)
        values = contrast_by_replicate(scores, claim, settings.entity_targets)
        named = claim.architectures
        present = [settings.label(a) for a in settings.architectures if a in named]
        partial = len(present) < len(named)
        if values is None or (partial and claim.only.space == "situations"):
            left_out.append(text)
            continue
        row: dict[str, Any] = {"Source": claim.source} if claim.source else {}
        row |= {"Claim": f"{text} ({', '.join(present)} only)" if partial else text}
        if 0 < len(values) < (replicates := replicate_of(scores).nunique()):
            row["Claim"] += f" (in {len(values)} of the {replicates} seeds or spaces)"
        row |= {"Response": claim.response, "Claimed": claimed_range(claim)}
        if results.paper.networks and any(other.paper is not None for other in claims.values()):
            row["Paper's"] = claim.paper if pools_as_the_paper(settings, claim) else None
        lower, upper = interval(values)
        missing = lacks(settings, claim, named) + strangers
        verdict = NO_VERDICT if missing else claim.verdict(lower, upper)
        if values.empty:
            where = "for its sentences" if claim.response in scores else "in a fuzzy space"
            where = "without a reader" if claim.response == "world_mcc" else where
            verdict = f"not defined {where}"
        row |= {"Ours": values.mean(), "Lower": lower, "Upper": upper, "Verdict": verdict}
        exceptions = dissenting_networks(scores, claim, verdict, settings.entity_targets)
        row["Not shown for"] = ", ".join(map(settings.label, exceptions))
        row["Seeds that show it"] = values.between(*claim.limits, "neither").mean()
        needed = replicates_needed(claim, values.std()) if verdict == UNDECIDED else None
        row["by_headline"] = _by_headline(results, scores, claim)
        row |= {"Seeds needed": needed, "name": text, "decides": True, "needs": missing}
        rows.append(row | {"small": is_too_small(settings, claim)})
    notes = [size_of(settings), *_notes(results, rows, left_out)]
    return verdict_table(rows, {"Seeds that show it": ".0%"}, notes)


def _by_headline(results: Results, scores: pd.DataFrame, claim: Claim) -> str | None:
    """Judge a claim on the advantage by the study's headline, if its bound suits any scale."""
    headline = results.headline.column
    scale_free = {claim.above, claim.below} == {0, None} and len(claim.plus) == len(claim.minus)
    if headline == claim.response or claim.response != "advantage" or not scale_free:
        return None
    restated = claim.model_copy(update={"response": headline})
    values = contrast_by_replicate(scores, restated, results.settings.entity_targets)
    return None if values is None else claim.verdict(*interval(values))


def _beside_this_method(results: Results, claim: Claim) -> tuple[Claim, list[str]]:
    """Drop the paper's value if its method gave no such contrast, and say which networks lack.

    A claim of the paper or of its world is not about a network that only has the same name.
    """
    settings, paper = results.settings, results.paper
    networks = pooled_networks(settings, claim)
    theirs = claim.paper is not None or (claim.needs and not settings.claims)
    strangers = [f"the paper's own {name}" for name in networks if paper.is_namesake(name)]
    if not set(networks) <= set(paper.networks):
        claim = claim.model_copy(update={"paper": None})
    return claim, strangers if theirs else []


def _notes(results: Results, rows: list[dict[str, Any]], left_out: list[str]) -> list[str]:
    settings, scores = results.settings, results.scores()
    notes = []
    if left_out and "claims.yaml" in results.study.references:
        named = settings.claims or len(left_out) <= _MOST_NAMED
        notes.append(
            f"This table leaves out {counted(len(left_out), 'claim')} about networks or sentences "
            "that the study does not have"
            + (f": {listed(f'“{text}”' for text in left_out)}." if named else ".")
        )
    for response in dict.fromkeys(row["Response"] for row in rows):
        if response in scores and (share := scores[response].notna().mean()) < 1:
            notes.append(
                f"A claim on {response} covers only the sentences that have a competitor, which "
                f"are {share:.1%} of the scored held-out ones."
            )
    if sized := dict.fromkeys(row["Response"] for row in rows if row["Seeds needed"]):
        effects = listed(f"{usual_effect(response):g} in {response}" for response in sized)
        notes.append(
            _SEEDS_NOTE.format(effects) + _SPACES_NOTE * (1 < settings.spaces < MOST_SEEDS)
        )
    if len(results.conditions) > 1:
        notes.append(
            f"A claim that names no objective is about {results.models_of(results.pools[''])}."
        )
    return notes


def paired_means(results: Results) -> pd.DataFrame:
    """Return our mean and the paper's in each cell, with Welch's interval for the difference."""
    text = results.study.references["cell_means.csv"][1]
    paper = pd.read_csv(io.StringIO(text), converters={"group": str, "architecture": str})
    paper["objective"] = paper["entities"].map(PAPER_CONDITIONS)
    scores = results.scores(architecture=results.paper.networks)
    ours = over_seeds(scores, _CELL, "advantage")
    ours["ceiling"] = over_seeds(scores, _CELL, "ceiling")["mean"]
    pairs = paper.merge(ours, on=_CELL)
    difference = pairs["mean"] - pairs["paper_mean"]
    samples = (pairs["sd"], pairs["replicates"]), (pairs["paper_sd"], PAPER_SEEDS)
    lower, upper = difference_interval(difference, *samples)
    return pairs.assign(difference=difference, lower=lower, upper=upper)


@Entry(
    "table_comparison",
    "Cell means beside the paper's",
    "Each value is a held-out advantage, averaged within each model first. SD is the standard "
    "deviation over seeds, each of which is averaged over the splits. The difference is this "
    "study's mean minus the paper's, with Welch's 95% interval over seeds.",
    ["scores"],
    needs=["reference"],
)
def comparison(results: Results) -> Table:
    """Tabulate our held-out means beside the paper's, and count those that are close."""
    pairs = paired_means(results)
    rows = [
        {
            "Group": results.groups[row.group],
            "Architecture": results.label(row.architecture),
            "Entities": results.conditions[row.objective],
            "Ours": row.mean,
            "Our SD": row.sd,
            "Paper's": row.paper_mean,
            "Paper's SD": row.paper_sd,
            "Difference": row.difference,
            "Lower": row.lower,
            "Upper": row.upper,
            "Our ceiling": row.ceiling,
            "Paper's ceiling": row.paper_ceiling,
        }
        for row in pairs.itertuples()
    ]
    difference = pairs["difference"]
    apart = (pairs["lower"] > 0) | (pairs["upper"] < 0)
    corrected = difference - (pairs["ceiling"] - pairs["paper_ceiling"])
    note = (
        f"{(difference.abs() <= CLOSE).sum()} of {len(pairs)} means are within {CLOSE} of the "
        f"paper's; measured from each space's own ceiling, {(corrected.abs() <= CLOSE).sum()} are. "
        f"The interval leaves out 0 for {apart.sum()}."
    )
    formats = dict.fromkeys(("Difference", "Lower", "Upper"), "+.3f")
    return Table(rows, 3, formats, ".3f", [note, size_of(results.settings)])

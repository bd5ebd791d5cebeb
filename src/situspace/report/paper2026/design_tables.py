"""Tables 13 to 15 count the evaluated sentences and their competitors."""

from typing import Any

from situspace.report.paper2026.captions import COMPETITOR
from situspace.report.report_item import Entry
from situspace.report.results import Results, select
from situspace.report.table import Table


@Entry(
    "table_observations",
    "Evaluated sentences and models",
    "The counts are of the training and the held-out sentences that are evaluated. Each model is "
    "scored on all of them.",
    ["sentences"],
    needs=["fixed groups"],
)
def observations(results: Results) -> Table:
    """Tabulate how many sentences each group evaluates in each split, and on how many models."""
    settings = results.settings
    sentences = results.table("sentences")
    rows = []
    for group, label in results.groups.items():
        for split in settings.splits:
            held_out = select(sentences, group=group)[f"held_out_{split}"]
            rows.append(
                {
                    "Group": label,
                    "Split": split,
                    "Train": int(held_out.isna().sum()),
                    "Test": int(held_out.count()),
                    "Models": sum(model.split == split for model in settings.models),
                }
            )
    total = sentences["group"].count() * len(settings.models)
    return Table(rows, keys=2, notes=[f"That makes {total:,} observations."])


@Entry(
    "table_competitors",
    "Competitors for each sentence{{ ', by phase' if by_phase }}",
    COMPETITOR,
    ["sentences", "competitors"],
    needs=["fixed groups"],
    variants={"": {"by_phase": False}, "_by_phase": {"by_phase": True}},
)
def competitor_counts(results: Results, by_phase: bool) -> Table:
    """Tabulate how many competitors the sentences of each group have."""
    rows: list[dict[str, Any]] = []
    for split in results.settings.splits:
        counts = results.competitor_counts(split)
        if by_phase:
            parts = [
                ({"Group": label, "Phase": phase.title()}, select(counts, group=group, phase=phase))
                for group, label in results.groups.items()
                for phase in ("train", "test")
            ]
        else:
            parts = [({"Group": k}, select(counts, group=g)) for k, g in results.groups_and("All")]
        for key, part in parts:
            summary = part["count"].agg(["mean", "std", "median", "min", "max"]).astype(float)
            names = ("Mean", "SD", "Median", "Min", "Max")
            rows.append(
                {"Split": split, **key, "N": len(part), **dict(zip(names, summary, strict=True))}
            )
    keys = 3 if by_phase else 2
    return Table(rows, keys, dict.fromkeys(("Median", "Min", "Max"), "g"), ".1f")

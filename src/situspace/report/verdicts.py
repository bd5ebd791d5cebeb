"""This module gathers each claim's verdicts, and answers a study's questions from them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from situspace.analysis.claims import FAILS, HOLDS, NO_VERDICT, UNDECIDED
from situspace.study.settings import Settings

Tables = Mapping[str, dict[str, Any]]
MIXED = "depends on the network"
JUDGED = (HOLDS, FAILS, MIXED, UNDECIDED)
# An answer follows from the set of its claims' verdicts.
_ANSWERS: dict[tuple[str, ...], str] = {
    (HOLDS,): "Yes",
    (FAILS,): "No",
    (UNDECIDED,): "Undecided",
    (HOLDS, UNDECIDED): "Only partly shown",
    (FAILS, UNDECIDED): "Not shown",
}


@dataclass(frozen=True)
class Judgement:
    """A `Judgement` is a claim with its rows of a table: one for each network, or one in all."""

    text: str
    rows: list[dict[str, Any]]  # those that decide
    others: list[dict[str, Any]]  # those of the other networks

    @property
    def verdict(self) -> str:
        verdicts = {row["Verdict"] for row in self.rows}
        if len(verdicts) == 1:
            return verdicts.pop()
        if not verdicts or verdicts - {*JUDGED}:
            return NO_VERDICT
        # A network for which a claim is undecided is not shown to differ from the others.
        return MIXED if {HOLDS, FAILS} <= verdicts else UNDECIDED

    @property
    def opposite(self) -> str | None:
        return {HOLDS: FAILS, FAILS: HOLDS}.get(self.verdict)

    @property
    def is_swayed(self) -> bool:
        """Tell whether a network that does not decide has the opposite verdict."""
        return any(row["Verdict"] == self.opposite for row in self.others)

    @property
    def differs_by_headline(self) -> bool:
        """Tell whether the study's headline would give another verdict than the claim's score."""
        return any(row.get("by_headline") not in (None, row["Verdict"]) for row in self.rows)


def judgements(tables: Tables) -> dict[str, Judgement]:
    """Return the study's claims, each under the name that its file gives it."""
    rows: dict[str, list[dict[str, Any]]] = {}
    for table in tables.values():
        for row in table.get("facts", {}).get("verdicts", []):
            rows.setdefault(row["name"], []).append(row)
    return {
        name: Judgement(
            own[0]["Claim"],
            [row for row in own if row["decides"]],
            [row for row in own if not row["decides"]],
        )
        for name, own in rows.items()
    }


def by_verdict(claims: Iterable[Judgement]) -> dict[str, list[Judgement]]:
    """Group claims by their verdict, in the order in which the page tells them."""
    groups: dict[str, list[Judgement]] = {verdict: [] for verdict in (*JUDGED, NO_VERDICT)}
    for claim in claims:
        groups[claim.verdict if claim.verdict in JUDGED else NO_VERDICT].append(claim)
    return {verdict: own for verdict, own in groups.items() if own}


def answers(
    settings: Settings, claims: Mapping[str, Judgement]
) -> list[tuple[str, str, list[Judgement]]]:
    """Return each of the study's questions with its answer and its claims."""
    result = []
    for question, names in (settings.decided_by.questions if settings.decided_by else {}).items():
        own = [claims.get(name) or Judgement(name, [], []) for name in names]
        verdicts = tuple(by_verdict(own))
        # A claim that lacks some of its networks or replicates is a narrower one.
        lacking = NO_VERDICT in verdicts or [claim.text for claim in own] != names
        answer = "No verdict" if lacking else _ANSWERS.get(verdicts, "Only in part")
        result.append((question, answer, own))
    return result

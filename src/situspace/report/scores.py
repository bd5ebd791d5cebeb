"""This module names and explains the scores that a report can lead with."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Score:
    """A `Score` is a column of the scores, with its name in the report and its range."""

    column: str
    name: str
    lowest: float
    highest: float
    meaning: str

    def __str__(self) -> str:
        return self.name

    @property
    def title(self) -> str:
        """Return the name as it heads a column. An abbreviation keeps its case."""
        return self.name if self.name == "mcc" else self.name.capitalize()

    def where_defined(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Return the rows that have this score, with the perfect interpreter's in `perfect`."""
        if self.column != "advantage":
            return rows.assign(perfect=self.highest)
        return rows.assign(perfect=rows["ceiling"]).dropna(subset="perfect")


ADVANTAGE = Score(
    "advantage",
    "advantage",
    -2,
    2,
    "A network's advantage on a sentence is how much it comes to believe what the sentence says, "
    "minus how much it comes to believe what the sentence rules out. It runs from −2 to 2, and is "
    "0 if no belief changes.",
)
MCC = Score(
    "mcc",
    "mcc",
    -1,
    1,
    "A network's mcc on a sentence is the Matthews correlation between the truth values that it "
    "outputs and the right ones, over the situations of the space. It is 1 only if all of them "
    "are right, and 0 for a constant output.",
)
ALL_RIGHT = Score(
    "all_right",
    "share all right",
    0,
    1,
    "The share all right is the share of sentences for which a network outputs the right truth "
    "value in every situation of the space.",
)
# These are the scores that a summary shows, for each headline.
SHOWN = {"advantage": [ADVANTAGE], "mcc": [MCC, ALL_RIGHT], "all_right": [ALL_RIGHT]}
IN_PLACE_OF_MCC = (
    "This study reads an archive that holds neither the networks' outputs nor their mcc, the usual "
    "score in a binary space. The share all right stands in its place, on the archived sentences."
)

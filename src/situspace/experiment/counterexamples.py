"""A reader's wrong answer comes with a situation that shows it, whether or not it is scored."""

from dataclasses import dataclass

import pandas as pd

from situspace.experiment.interpreter import Reader
from situspace.experiment.situations import Situations
from situspace.experiment.world_scores import NO_FACT, scores_in
from situspace.space.vectors import Space

_BATCH = 1024  # More sentences at once would be encoded anew for every few situations.


@dataclass(frozen=True)
class Counterexample:
    """A `Counterexample` is the result of a search for a situation that a reader misjudges.

    Attributes:
        facts: The true atoms of the misjudged situation that has the fewest. All others are false
            in it. This and the next two are None if no situation is misjudged.
        true: Whether the sentence is true in that situation.
        output: The reader's output there. It says "true" if that is above ½.
        misjudged: The number of situations that it misjudges, among those that were searched.
        searched: The number of situations that were searched.
        sampled: Whether those are only a sample of the world, so that others may be misjudged.
        mcc: The correlation between its answers and the truth in those situations.

    Example:
        The other `settings` are those in the docstring of `Study`.

        >>> readers = situspace.open_study(**settings, networks={"gru": {"readout": "situations"}})
        >>> found = readers.train("gru_truth_split1_seed0").counterexample("ann cooks")
        >>> found.true == (found.output > 0.5)
        False
    """

    facts: list[str] | None
    true: bool | None
    output: float | None
    misjudged: int
    searched: int
    sampled: bool
    mcc: float


def counterexamples(
    reader: Reader, sentences: pd.DataFrame, situations: Situations, space: Space, scored: list[str]
) -> list[Counterexample]:
    """Search for each `sentence` where the `scored` formulas are scored, and near its `formula`."""
    rows, found = situations.covering(scored), []
    if not situations.distribution.exact and (others := {*sentences["formula"]} - {*scored}):
        both = pd.concat(map(pd.DataFrame, (rows, situations.covering(others))))
        rows = both.drop_duplicates().to_numpy()
    for start in range(0, len(sentences), _BATCH):
        batch = scores_in(rows, reader, sentences[start : start + _BATCH], situations, space)
        found += [_of_scores(scores, len(rows)) for scores in batch.to_dict("records")]
    return found


def _of_scores(scores: dict, searched: int) -> Counterexample:
    counts = int(scores["misjudged"]), searched, bool(scores["world_sampled"]), scores["world_mcc"]
    if not scores["misjudged"]:
        return Counterexample(None, None, None, *counts)
    facts = [fact for fact in scores["counterexample"].split(" & ") if fact != NO_FACT]
    return Counterexample(facts, bool(scores["true_in_counterexample"]), scores["output"], *counts)

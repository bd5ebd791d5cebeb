"""An evaluation scores any interpreter on the test groups' sentences, in one space and split."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from situspace.errors import SituspaceError
from situspace.experiment.interpreter import Interpreter, Reader
from situspace.experiment.measures import MEASURES
from situspace.experiment.measures.measure import Answers
from situspace.experiment.situations import Situations
from situspace.experiment.splits import held_out, scored_groups
from situspace.experiment.world_scores import world_scores
from situspace.space.fidelity import is_lost
from situspace.space.vectors import Space
from situspace.world.formulas import Formula, from_smtlib, negation

NOT_SELECTED = "the test does not select it"
LOST = "it is true in no unit of the space"
SATURATED = "it is true in every unit of the space"


class Evaluation:
    """This class holds the vectors of the evaluated sentences and of their competitors.

    A sentence is evaluated if it belongs to a test group, whether or not the split holds it out.
    One that the space makes a contradiction or a tautology has no score, and is left out.
    """

    def __init__(
        self, sentences: pd.DataFrame, competitors: pd.DataFrame, space: Space, split: int
    ) -> None:
        self._all, self._space, self._split = sentences, space, split
        grouped = sentences.assign(group=scored_groups(sentences, split)).dropna(subset="group")
        forms = {text: from_smtlib(text) for text in grouped["formula"].unique()}
        self._unscorable = grouped["formula"].map(lambda text: _why_unscorable(space, forms[text]))
        self._table = grouped[self._unscorable.isna()].reset_index(drop=True)
        self.held_out: np.ndarray = held_out(self._table, split).notna().to_numpy()
        competitors = competitors[competitors["sentence"].isin(self._table["sentence"])]
        self.sentences: list[str] = self._table["sentence"].tolist()
        self.formulas: list[str] = self._table["formula"].tolist()
        targets = [space.vector(forms[text]) for text in self._table["formula"]]
        self.targets = np.reshape(targets, (-1, space.units))
        vectors = [space.vector(atom) for atom in competitors["competitor"]]
        self._competitors = np.reshape(vectors, (-1, space.units))
        self._competitor_of = pd.Index(self.sentences).get_indexer(competitors["sentence"])

    def left_out(self) -> pd.DataFrame:
        """Return each held-out `sentence` that gets no score, with its `group` and the `reason`."""
        groups = held_out(self._all, self._split)
        reasons = self._unscorable.combine_first(self._all.get("unscored", self._unscorable))
        table = self._all[["sentence"]].assign(group=groups, reason=reasons)
        rows = table[groups.notna() & ~table["sentence"].isin(self.sentences)]
        return rows.fillna({"reason": NOT_SELECTED}).astype("str")[["group", "sentence", "reason"]]

    def measure(self, outputs: np.ndarray) -> pd.DataFrame:
        """Apply every measure to `outputs`, which has a row for each evaluated sentence.

        Only the truth conditions are measured. Any further columns, such as entity vectors, are
        ignored.
        """
        states = outputs[:, : self.targets.shape[1]]
        answers = Answers(states, self.targets, self._competitors, self._competitor_of)
        columns = {"sentence": np.array(self.sentences)}
        for measure in MEASURES.values():
            if values := measure.take(answers):
                columns |= dict(zip(measure.columns, values, strict=True))
        return pd.DataFrame(columns)

    @cached_property
    def _ideal(self) -> pd.DataFrame:
        """Return the scores of a perfect interpreter, which outputs the target itself."""
        perfect = self.measure(self.targets)
        probability = self.targets.mean(axis=1)
        return pd.DataFrame(
            {
                "ceiling_described": perfect["described"],
                "ceiling_competing": perfect["competing"],
                "ceiling": perfect["described"] - perfect["competing"],
                "probability": probability,
                "unstable": np.minimum(probability, 1 - probability) < 1 / self.targets.shape[1],
            }
        )

    def complete(self, measured: pd.DataFrame, unused: Mapping[str, str] = {}) -> pd.DataFrame:
        """Add the columns that follow from the sentence, the space and the split.

        Two of them are derived scores: advantage = described − competing, and
        shortfall = ceiling − advantage. `unused` has the phase of each sentence that is neither
        held out nor trained on.
        """
        rows = pd.Index(measured["sentence"]).get_indexer(self.sentences)
        if (rows < 0).any() or "described" not in measured:
            raise SituspaceError("the models were scored otherwise than this study scores them")
        measured = measured.iloc[rows].reset_index(drop=True)
        phases = [unused.get(sentence, "train") for sentence in self.sentences]
        scores = pd.DataFrame(
            {
                "group": self._table["group"],
                "phase": np.where(self.held_out, "test", phases),
                "sentence": self.sentences,
                "modifiers": self._table["modifiers"],
                "described": measured["described"],
                "competing": measured["competing"],
                "advantage": measured["described"] - measured["competing"],
            }
        )
        shortfall = (self._ideal["ceiling"] - scores["advantage"]).rename("shortfall")
        others = measured.drop(columns=["sentence", "described", "competing"])
        return pd.concat([scores, self._ideal, shortfall, others], axis=1)

    def score(
        self,
        interpreter: Interpreter,
        unused: Mapping[str, str] = {},
        situations: Situations | None = None,
    ) -> pd.DataFrame:
        """Run the interpreter on the evaluated sentences, and return its table of scores.

        A reader is also scored in the world's `situations`.
        """
        measured = self.measure(interpreter.interpret(self.sentences))
        if situations:
            assert isinstance(interpreter, Reader)
            measured = measured.join(
                world_scores(interpreter, self._table, situations, self._space)
            )
        return self.complete(measured, unused)


def _why_unscorable(space: Space, form: Formula) -> str | None:
    return LOST if is_lost(space, form) else SATURATED if is_lost(space, negation(form)) else None

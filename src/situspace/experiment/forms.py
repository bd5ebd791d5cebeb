"""A parser's logical forms can be asked about any situation, just as a reader can."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from situspace.space.vectors import Space
from situspace.world.closed_formulas import read_formula
from situspace.world.formulas import FALSE, Formula, evaluate, from_smtlib
from situspace.world.limits import FORM_GROWTH, MAX_FORM_SIZE, MAX_PROOF_STEPS
from situspace.world.model import World
from situspace.world.notation import TooLargeError, UnknownNameError
from situspace.world.solver import Solver, UndecidedError

FORM_COLUMNS = ("equivalent", "fault")
MALFORMED, UNKNOWN, TOO_LARGE = FAULTS = "malformed", "unknown symbol", "past the limits"
_CODE_FENCE = re.compile(r"\A\s*(?:```[\w-]*[ \r]*\n|`+)|`{1,3}\s*\Z")  # as chat models add it


class Forms:
    """This class reads each sentence's form, and compares it with the `formula` in `sentences`.

    A form with a fault is true nowhere. One that is equivalent is replaced by the correct formula,
    since fuzzy values would otherwise depend on its spelling.
    """

    def __init__(self, texts: Mapping[str, str], sentences: pd.DataFrame, world: World) -> None:
        self._world, self._solver = world, Solver(world, most_steps=MAX_PROOF_STEPS)
        correct = sentences[sentences["sentence"].isin(texts)].set_index("sentence")["formula"]
        pairs = {sentence: (texts[sentence], formula) for sentence, formula in correct.items()}
        read = {pair: self._read(*pair) for pair in dict.fromkeys(pairs.values())}
        self._formulas = {sentence: read[pair][0] for sentence, pair in pairs.items()}
        verdicts = [read[pair][1:] for pair in pairs.values()]
        self.verdicts = pd.DataFrame(verdicts, correct.index, FORM_COLUMNS).astype({"fault": "str"})

    def _read(self, text: str, correct: str) -> tuple[Formula, float, str | None]:
        """Return the formula, 1 if it is equivalent to the correct one or else 0, and its fault."""
        most, meaning = max(MAX_FORM_SIZE, FORM_GROWTH * len(correct)), from_smtlib(correct)
        text = " ".join(_CODE_FENCE.sub("", text).split())
        try:
            formula = read_formula(text, self._world.signature, [], most)
        except (TooLargeError, RecursionError):
            return FALSE, 0.0, TOO_LARGE
        except UnknownNameError:
            return FALSE, 0.0, UNKNOWN
        except Exception:  # NLTK raises nearly anything for a text that is no formula
            return FALSE, 0.0, MALFORMED
        try:
            equivalent = self._solver.equivalent(formula, meaning)
        except UndecidedError:
            return FALSE, 0.0, TOO_LARGE
        return meaning if equivalent else formula, float(equivalent), None

    def vectors(self, space: Space) -> dict[str, np.ndarray]:
        return {sentence: space.vector(formula) for sentence, formula in self._formulas.items()}

    def judge(self, sentences: Sequence[str], situations: np.ndarray) -> np.ndarray:
        """Return the truth values as sentences × situations, given situations × atoms."""
        formulas = [self._formulas.get(sentence, FALSE) for sentence in sentences]
        columns = self._world.columns(situations)
        values = {formula: evaluate(formula, columns) for formula in set(formulas)}
        return np.array([values[formula] for formula in formulas])

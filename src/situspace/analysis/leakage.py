"""Whether training already holds what a held-out sentence means."""

import numpy as np
import pandas as pd

from situspace.world.formulas import Formula, evaluate, from_smtlib, negation
from situspace.world.model import World
from situspace.world.solver import Solver

STATUSES = ("equivalent", "entailed", "novel")


class _Entailment:
    """Z3's verdicts. Its counter-examples are kept, and they refute most later questions."""

    def __init__(self, world: World, forms: list[Formula]) -> None:
        self._world, self._solver, self._forms = world, Solver(world), forms
        self._truths = [0] * len(forms)  # for each form, a bit for each known situation
        self._pending = [self._solver.example(form) for form in forms]
        self._learn()

    def _learn(self) -> None:
        columns = self._world.columns(np.array(self._pending))
        for index, form in enumerate(self._forms):
            bits = np.packbits(evaluate(form, columns)).tobytes()
            self._truths[index] = self._truths[index] << 8 * len(bits) | int.from_bytes(bits)
        self._pending = []

    def entails(self, premise: int, conclusion: int) -> bool:
        if self._truths[premise] & ~self._truths[conclusion]:
            return False
        example = self._solver.example(self._forms[premise], negation(self._forms[conclusion]))
        if example is not None:
            self._pending.append(example)
            if len(self._pending) == 64:
                self._learn()
        return example is None


def audit_leakage(sentences: pd.DataFrame, world: World, splits: list[int]) -> pd.DataFrame:
    """A row for each consistent held-out sentence of each split.

    `entailing` counts the training sentences that entail it, and `witness` is one of them.
    """
    sentences = sentences[sentences["consistent"]]
    codes, texts = pd.factorize(sentences["formula"])
    logic = _Entailment(world, [from_smtlib(text) for text in texts])
    sentences, parts = sentences.assign(form=codes), []
    for split in splits:
        group = sentences[f"held_out_{split}"]
        seen = sentences[group.isna()].groupby("form")["sentence"]
        counts, example = seen.size().to_dict(), seen.first().to_dict()
        rows = []
        for form in sentences["form"][group.notna()].unique():
            stronger = [other for other in counts if logic.entails(other, form)]
            same = next((other for other in stronger if logic.entails(form, other)), None)
            status = "equivalent" if same is not None else "entailed" if stronger else "novel"
            witness = example.get(stronger[0] if status == "entailed" else same)
            rows.append((form, status, sum(counts[other] for other in stronger), witness))
        verdicts = pd.DataFrame(rows, columns=["form", "status", "entailing", "witness"])
        held_out = sentences.assign(split=split, group=group)[group.notna()]
        parts.append(held_out[["split", "group", "sentence", "form"]].merge(verdicts, on="form"))
    return pd.concat(parts).drop(columns="form")

"""How faithful a space is to its world, and what to tell the user where it misleads."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from situspace.space.selection import distinct_situations, joint_probabilities
from situspace.space.vectors import Space
from situspace.space.witnesses import literals_of, with_all_witnesses
from situspace.world.formulas import Formula, from_smtlib
from situspace.world.model import World

NO_WEIGHT = 1e-6  # of one unit; the competitive layer's weights decay, but never reach 0
CURE = "Set `space: {kind: situations}`."
_EXAMINED = 20_000  # situations, before Z3 is asked


def fidelity_table(
    world: World,
    sentences: pd.DataFrame,
    spaces: Sequence[Space],
    situations: np.ndarray,
    weights: np.ndarray | None,
) -> pd.DataFrame:
    """A row for each space. In a space, m entails l if P(¬l | m) is 0, or if m has no weight."""
    counts = sentences.loc[sentences["consistent"], "formula"].value_counts()
    forms = {text: from_smtlib(text) for text in counts.index}
    evaluated = [forms[text] for text in sentences.dropna(subset="group")["formula"].unique()]
    literals = literals_of(world)
    wanted = np.ones((len(evaluated), len(literals)), bool)
    known = with_all_witnesses(world, evaluated, wanted, distinct_situations(situations, _EXAMINED))
    excluded = known.counts(wanted)[:, :-1] == 0
    joint, pairs = joint_probabilities(situations, weights), np.triu_indices(len(world.atoms), 1)
    rows = []
    for index, space in enumerate(spaces):
        meanings = np.reshape([space.vector(form) for form in evaluated], (-1, space.units))
        columns = np.transpose([space.vector(literal) for literal in literals[:-1]])
        mass = meanings.sum(axis=1, keepdims=True)
        unseen = (meanings @ columns <= NO_WEIGHT * mass) | (mass < NO_WEIGHT)
        read = joint_probabilities(columns[:, : len(world.atoms)])
        rows.append(
            {
                "space": index,
                "lost_sentences": sum(
                    n for text, n in counts.items() if is_lost(space, forms[text])
                ),
                "false_entailments": (unseen & ~excluded).sum(),
                "missed_entailments": (excluded & ~unseen).sum(),
                "atom_r": _correlation(read.diagonal(), joint.diagonal()),
                "pair_r": _correlation(read[pairs], joint[pairs]),
                "binary": space.binary,
            }
        )
    return pd.DataFrame(rows)


def _correlation(a: np.ndarray, b: np.ndarray) -> float:
    return float(np.corrcoef(a, b)[0, 1]) if len(a) > 1 and a.std() * b.std() > 0 else np.nan


def is_lost(space: Space, form: Formula) -> bool:
    return bool(space.vector(form).sum() < NO_WEIGHT)


def has_negation(form: Formula) -> bool:
    return not isinstance(form, str) and (
        form.operator == "not" or any(map(has_negation, form.parts))
    )


def negation_warnings(spaces: Iterable[Space], forms: Iterable[Formula]) -> list[str]:
    if all(space.binary for space in spaces) or not any(map(has_negation, forms)):
        return []
    return [f"Negation misleads in fuzzy vectors, where a ∧ ¬a is not 0. {CURE}"]


def table_warnings(
    table: pd.DataFrame, spaces: Sequence[Space], sentences: pd.DataFrame
) -> list[str]:
    forms = map(from_smtlib, sentences.loc[sentences["consistent"], "formula"].unique())
    warnings, lost = negation_warnings(spaces, forms), table["lost_sentences"]
    if most := lost.max():
        warnings.append(
            f"{'Up to ' if lost.min() < most else ''}{most:,} consistent "
            f"{'sentence has' if most == 1 else 'sentences have'} no weight in any unit of the "
            f"space, where that is the same as a contradiction. {CURE}"
        )
    return warnings

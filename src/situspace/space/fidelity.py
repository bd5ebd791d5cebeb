"""This module measures how faithful a space is to its world, and warns where it misleads."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from situspace.space.selection import distinct_situations, joint_probabilities
from situspace.space.vectors import Space
from situspace.space.witnesses import literals_of, with_all_witnesses
from situspace.world.formulas import Formula, from_smtlib
from situspace.world.model import World

# Less than this share of one unit counts as 0, since competitive weights decay but never reach 0.
NO_WEIGHT = 1e-6
CURE = "Set `space: {kind: situations}`."
_MAX_EXAMINED = 20_000  # this many situations are searched for witnesses before Z3 is asked


def fidelity_table(
    world: World,
    sentences: pd.DataFrame,
    spaces: Sequence[Space],
    situations: np.ndarray,
    weights: np.ndarray | None,
) -> pd.DataFrame:
    """Return a row for each space, which compares its logic and probabilities with the world's.

    In a space, a meaning m entails a literal l if P(¬l | m) is 0, or if m has no weight.
    """
    counts = sentences.loc[sentences["consistent"], "formula"].value_counts()
    forms = {text: from_smtlib(text) for text in counts.index}
    evaluated = [forms[text] for text in sentences.dropna(subset="group")["formula"].unique()]
    literals = literals_of(world)
    wanted = np.ones((len(evaluated), len(literals)), bool)
    witnessed = with_all_witnesses(
        world, evaluated, wanted, distinct_situations(situations, _MAX_EXAMINED)
    )
    excluded = witnessed.counts(wanted)[:, :-1] == 0
    joint = joint_probabilities(situations, weights)
    pairs = np.triu_indices(len(world.atoms), 1)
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
    """Tell whether the form has no weight in any unit, and so looks like a contradiction."""
    return bool(space.vector(form).sum() < NO_WEIGHT)


def has_negation(form: Formula) -> bool:
    return not isinstance(form, str) and (
        form.operator == "not" or any(map(has_negation, form.parts))
    )


def negation_warnings(spaces: Iterable[Space], forms: Iterable[Formula]) -> list[str]:
    """Return a warning if a form with negation would be read in a fuzzy space."""
    if all(space.binary for space in spaces) or not any(map(has_negation, forms)):
        return []
    return [f"Negation misleads in fuzzy vectors, where a ∧ ¬a is not 0. {CURE}"]


def table_warnings(
    table: pd.DataFrame, spaces: Sequence[Space], sentences: pd.DataFrame
) -> list[str]:
    """Return warnings about negation, and about the sentences that a fidelity table finds lost."""
    forms = map(from_smtlib, sentences.loc[sentences["consistent"], "formula"].unique())
    warnings = negation_warnings(spaces, forms)
    lost = table["lost_sentences"]
    if most := lost.max():
        warnings.append(
            f"{'Up to ' if lost.min() < most else ''}{most:,} consistent "
            f"{'sentence has' if most == 1 else 'sentences have'} no weight in any unit of the "
            f"space, where that is the same as a contradiction. {CURE}"
        )
    return warnings

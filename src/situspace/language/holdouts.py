"""These checks find hold-out patterns that test nothing or leave nothing to learn from."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from situspace.language.design import Design
from situspace.language.sentences import Language


def pattern_faults(corpus: pd.DataFrame, language: Language, design: Design) -> Iterator[str]:
    """Yield a fault for each hold-out pattern that matches no consistent sentence, or all."""
    consistent = corpus[corpus["consistent"]]
    for name, group in design.groups.items():
        tests = language.files.document("tests.yaml")
        for split, patterns in group.hold_out.items():
            # Every sentence that a pattern matches is held out, so only those need to be tried.
            held_out = consistent["sentence"][consistent[f"held_out_{split}"].notna()].tolist()
            for position, pattern in enumerate(patterns):
                place = tests.place("groups", name, "hold_out", split, position)
                which = f"pattern {position + 1}" if patterns[1:] else "the pattern"
                matches = partial(pattern.matches, language=language)
                if not any(map(matches, held_out)):
                    yield f"{place}: {which} matches no consistent sentence, and so tests nothing"
                elif len(held_out) == len(consistent) and all(map(matches, held_out)):
                    yield f"{place}: {which} matches every consistent sentence, and leaves none"


def overlap_notes(sentences: pd.DataFrame, design: Design) -> Iterator[str]:
    """Yield a note wherever sentences are scored for one group but held out by another."""
    scored = sentences.dropna(subset="group")
    for split in design.splits:
        holder = scored[f"held_out_{split}"]
        mixed = scored[holder.notna() & (holder != scored["group"])]
        for (group, other), overlap in mixed.groupby(["group", f"held_out_{split}"]):
            yield (
                f"In split {split}, {len(overlap):,} of the sentences that are scored for {group} "
                f'are held out by {other}, such as "{overlap["sentence"].iloc[0]}". They count as '
                f"held out for {group}; narrow the patterns in tests.yaml to keep the two "
                "apart."
            )

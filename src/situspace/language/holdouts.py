"""Hold-out patterns that test nothing, or leave nothing to learn from."""

from collections.abc import Iterator

import pandas as pd

from situspace.language.design import Design, Pattern
from situspace.language.sentences import Language


def pattern_faults(corpus: pd.DataFrame, language: Language, design: Design) -> Iterator[str]:
    consistent, signature = corpus[corpus["consistent"]], language.world.signature

    def matches(pattern: Pattern, sentences: list[str]) -> Iterator[bool]:
        for sentence in sentences:
            event = language.readings[sentence][0].event
            yield pattern.matches(set(sentence.split()), event, signature)

    for name, group in design.groups.items():
        tests = language.files.document("tests.yaml")
        for split, patterns in group.hold_out.items():
            # Whatever a pattern matches is held out, so the rest need not be tried.
            held_out = consistent["sentence"][consistent[f"held_out_{split}"].notna()].tolist()
            for position, pattern in enumerate(patterns):
                place = tests.place("groups", name, "hold_out", split, position)
                which = f"pattern {position + 1}" if patterns[1:] else "the pattern"
                if not any(matches(pattern, held_out)):
                    yield f"{place}: {which} matches no consistent sentence, and so tests nothing"
                elif len(held_out) == len(consistent) and all(matches(pattern, held_out)):
                    yield f"{place}: {which} matches every consistent sentence, and leaves none"


def overlap_notes(sentences: pd.DataFrame, design: Design) -> Iterator[str]:
    """For groups whose test is partly another group's."""
    scored = sentences.dropna(subset="group")
    for split in design.splits:
        holder = scored[f"held_out_{split}"]
        mixed = scored[holder.notna() & (holder != scored["group"])]
        for (group, other), own in mixed.groupby(["group", f"held_out_{split}"]):
            yield (
                f"In split {split}, {len(own):,} of the sentences that are scored for {group} are "
                f'held out by {other}, such as "{own["sentence"].iloc[0]}". They count as held out '
                f"for {group}; narrow the patterns in tests.yaml to keep the two apart."
            )

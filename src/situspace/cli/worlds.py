"""This module implements the subcommands `check`, `meaning` and `entails`."""

from situspace.api.microworld import open_world
from situspace.cli.spaces import open_source, show_warnings
from situspace.report.table import Table, aligned

_SHOWN = 6


def _some(names: list[str]) -> str:
    """Join the first few names, and say how many more there are."""
    more = f", and {len(names) - 2 * _SHOWN} more" if names[2 * _SHOWN :] else ""
    return ", ".join(names[: 2 * _SHOWN]) + more


def check(world: str) -> None:
    """Print a world's counts, and whatever looks wrong in its files."""
    found = open_world(world).check()
    count = "too many situations to enumerate (sampling will use block moves)"
    if found.situations is not None:
        count = f"{found.situations:,} situations"
    print(f"{found.atoms:,} atoms, {found.clauses:,} ground clauses, {count}")
    print(f"{found.sentences:,} sentences, {found.consistent:,} of them consistent\n")
    groups = found.groups.to_string(index=False)
    none = "No test groups are fixed: studies train on all of it, unless there are `drawn` groups."
    print(groups if len(found.groups) else none, end="\n\n")
    if len(stated := found.probabilities):
        where = "In the world" if found.situations else "In the samples"
        titled = stated.set_axis(["Stated probability", "Asked", where, "In the space"], axis=1)
        table = Table(titled.to_dict("records"), 1, default_format=".4f")
        print(*aligned(table.columns, table.cells(), table.numeric()), "", sep="\n")
    notes = [f"Warning: {note}" for note in found.notes]
    notes += [
        f"{what}: {_some(atoms)}"
        for what, atoms in (("Never true", found.never_true), ("Always true", found.always_true))
        if atoms
    ]
    for sentence, forms in list(found.ambiguous.items())[:_SHOWN]:
        notes.append(f'Ambiguous: "{sentence}" is read as {forms[0]}, but can also be {forms[1]}')
    if len(found.ambiguous) > _SHOWN:
        notes.append(f"Ambiguous: {len(found.ambiguous) - _SHOWN} more sentences")
    notes += [
        f"Empty test group: {group} in split {split} has no held-out sentence to score"
        for group, split in found.empty_groups
    ]
    notes += [
        f"Words that split {split} holds out and never trains on: {_some(words)}"
        for split, words in found.unseen_words.items()
    ]
    if found.unused_words:
        notes.append(
            f"Words in no sentence (do their features agree?): {_some(found.unused_words)}"
        )
    trained = found.groups.groupby("group")["evaluated_train"].sum()
    if untrained := trained.index[trained == 0].tolist():
        notes.append(
            f"No generalisation gap for {_some(untrained)}: all their sentences are held out. "
            "Add a split, or an `evaluate` pattern that also covers training sentences."
        )
    print("\n".join(notes) or "Nothing looks wrong.")


def meaning(words: list[str], **source: str | None) -> None:
    """Print a sentence's form, probability and competitors, and the atoms that it affects most."""
    found = open_source(**source).meaning(" ".join(words))
    if found.event != "event()":  # a λ-term needs none
        print(f"Event:        {found.event}")
    print(f"Form:         {found.form}")
    for form in found.other_forms:
        print(f"Other form:   {form}")
    if found.other_forms:
        print("The sentence is ambiguous. All that follows here uses the first form.")
    if not found.consistent:
        print("Probability:  0, for the hard constraints rule it out")
        return
    print(f"Probability:  {found.probability:.4g} ({'exact' if found.exact else 'sampled'})")
    print(f"Competitors:  {', '.join(found.competitors) or 'none'}")
    change = found.atoms["after"] - found.atoms["before"]
    for title, atoms in (
        ("More", found.atoms[change > 1e-6]),
        ("Less", found.atoms[change < -1e-6][::-1]),
    ):
        if len(atoms):
            print(f"{title} likely:")
        for row in atoms.head(_SHOWN).itertuples():
            print(f"  {row.before:.2f} -> {row.after:.2f}  {row.atom}")
    show_warnings(found.warnings)


def entails(premise: str, conclusion: str, **source: str | None) -> None:
    """Print whether the premise entails the conclusion, according to Z3 and to the vectors."""
    found = open_source(**source).entails(premise, conclusion)
    if not found.premise_possible:
        print("Z3:       entailed, but only because the premise can never be true")
        return
    verdict = "not entailed" if found.compatible else "not entailed: they contradict each other"
    print(f"Z3:       {'entailed' if found.entails else verdict}")
    if found.counter_example is not None:
        print(f"          true in a counter-example: {', '.join(found.counter_example) or 'none'}")
    print(
        f"Vectors:  score {found.score:+.2f}; probability {found.before:.2f} -> {found.after:.2f}"
    )
    show_warnings(found.warnings)

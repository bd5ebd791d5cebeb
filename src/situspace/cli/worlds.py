"""This module has the subcommands `check`, `meaning` and `entails`."""

from typing import Annotated

from typer import Argument, BadParameter, Option

import situspace
from situspace.errors import SituspaceError

_SHOWN = 6

World = Annotated[str | None, Option(help="default: that of workflow_config.yaml")]
Study = Annotated[str | None, Option(help="use the world and vectors of this finished study")]
Space = Annotated[str | None, Option(help="situations or competitive (default: as configured)")]


def chosen_world(world: World, study: Study, space: Space) -> "situspace.Microworld":
    """Open the world that the options `--world`, `--study` and `--space` select."""
    from situspace.study.config_merge import read_config

    if study and world:
        raise BadParameter("--world cannot be combined with --study, which has its own")
    if study and space:
        raise SituspaceError("--space cannot be combined with --study, which has its own")
    if study:
        return situspace.open_run(study).world
    name = world or str(read_config([], {})[0].data["world"])
    return situspace.open_world(name, space)


def _show_warnings(warnings: list[str]) -> None:
    for warning in warnings:
        print(f"Warning: {warning}")
    if any("kind: situations" in warning for warning in warnings):
        print("To inspect such a space, leave out --study and --space.")


def _some(names: list[str]) -> str:
    """Join the first few names, and say how many more there are."""
    more = f", and {len(names) - 2 * _SHOWN} more" if names[2 * _SHOWN :] else ""
    return ", ".join(names[: 2 * _SHOWN]) + more


def check(world: Annotated[str, Argument(help="a name or a folder")]) -> None:
    """Count a world, and list what looks wrong."""
    from situspace.report.table import Table

    found = situspace.open_world(world).check()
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
        print(Table(titled.to_dict("records"), 1, default_format=".4f"), end="\n\n")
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


def meaning(
    sentence: list[str], world: World = None, study: Study = None, space: Space = None
) -> None:
    """Show what a sentence means."""
    found = chosen_world(world, study, space).meaning(" ".join(sentence))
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
    _show_warnings(found.warnings)


def entails(
    premise: Annotated[str, Argument(help="a sentence, in quotes")],
    conclusion: Annotated[str, Argument(help="another")],
    world: World = None,
    study: Study = None,
    space: Space = None,
) -> None:
    """Ask Z3 and the vectors whether one sentence entails another."""
    found = chosen_world(world, study, space).entails(premise, conclusion)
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
    _show_warnings(found.warnings)

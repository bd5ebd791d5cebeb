"""The set-up, from the config, the world and the grammar: Tables 3 to 10."""

from typing import Any

import pandas as pd

from situspace.experiment.examples import vocabulary_of
from situspace.report.results import Results, select
from situspace.report.table import Table


def networks(results: Results) -> Table:
    from situspace.networks.build import count_parameters, with_width  # torch is slow to import

    settings, rows = results.settings, []
    words, units = (
        vocabulary_of(results.table("corpus")["sentence"]),
        len(results.table("space")),
    )
    for name in settings.architectures:
        network = with_width(settings.networks[name], words, units)
        width = network.width or 0
        attention = {
            "Heads": network.heads,
            "Head width": width // network.heads,
            "Feed-forward": network.feed_forward or 4 * width,
            "Positions": network.positions,
        }
        rows.append(
            {
                "Architecture": settings.label(name),
                "Width": width,
                "Layers": None if network.module else network.layers,
                **(attention if network.attends else dict.fromkeys(attention)),
                "Parameters without": count_parameters(network, words, units),
                "Parameters with": count_parameters(network, words, 2 * units),
            }
        )
    return Table(rows, keys=1)


def schedules(results: Results) -> Table:
    settings = results.settings
    rows = [
        {
            "Architecture": settings.label(name),
            "Peak rate": " or ".join(map(str, settings.networks[name].peak_rate)),
            "Warm-up epochs": settings.networks[name].warmup_epochs,
            "Patience": settings.networks[name].patience,
        }
        for name in settings.architectures
    ]
    lowest = min(settings.training_config(name).minimum_rate for name in settings.architectures)
    return Table(rows, keys=1, notes=[f"The rate never falls below {lowest}."])


def training(results: Results) -> Table:
    settings = results.settings
    regimes = [settings.training_config(name) for name in settings.architectures]

    def shared(key: str) -> object:
        values = list(dict.fromkeys(getattr(regime, key) for regime in regimes))
        return ", ".join(map(str, values)) if values[1:] else values[0]

    follow_ups = sum(settings.networks[model.architecture].follow_up for model in settings.models)
    values = {
        "Batch size": shared("batch_size"),
        "Epochs": shared("epochs"),
        "Weight decay": shared("weight_decay"),
        "Gradient norm": shared("clip_norm"),
        "Epoch chosen by": str(shared("validation")).replace("_", " "),
        "Seeds": settings.seeds,
        "Splits": len(settings.splits),
        "Main models": len(settings.models) - follow_ups,
        "Follow-up models": follow_ups,
        "All models": len(settings.models),
    }
    return Table([{"Setting": k, "Value": v} for k, v in values.items()], 1, default_format="g")


def datasets(results: Results) -> Table:
    corpus, rows = results.table("corpus"), []
    for phase in ("Train", "Test"):
        for split in results.settings.splits:
            own = corpus[corpus[f"held_out_{split}"].notna() == (phase == "Test")]
            repeats = own["repeats"][own["consistent"]]
            rows.append(
                {
                    "Phase": phase,
                    "Split": split,
                    "Sentences": len(own),
                    "Consistent": len(repeats),
                    "Repeated": int((repeats > 1).sum()),
                    "Others": int((repeats == 1).sum()),
                    "In an epoch": int(repeats.sum()) if phase == "Train" else None,
                }
            )
    return Table(rows, keys=2)


def _lexicon(results: Results) -> dict[str, Any]:
    """Each word's category, or None for a word that only stands in longer rules."""
    grammar = results.language[0].grammar
    single = [rule for rule in grammar.rules if len(rule.right) == 1]
    own = {rule.right[0]: rule.left for rule in reversed(single)}
    return {word: own.get(word) for word in grammar.words}


def vocabulary(results: Results) -> Table:
    lexicon = _lexicon(results)
    classes: dict[str, dict[object, list[str]]] = {}
    for word, category in sorted(lexicon.items(), key=lambda pair: pair[1] is None):
        meaning = category if category and any(value for _, value in category.features) else word
        classes.setdefault(category.name if category else "Other", {}).setdefault(
            meaning, []
        ).append(word)
    rows: list[dict[str, Any]] = [
        {
            "Category": name,
            "Words": ", ".join(map(" = ".join, meanings.values())),
            "Count": sum(map(len, meanings.values())),
        }
        for name, meanings in classes.items()
    ]
    return Table([*rows, {"Category": "Total", "Count": len(lexicon)}], keys=1)


def constructions(results: Results) -> Table:
    language, design = results.language
    signature, corpus = language.world.signature, results.table("corpus")
    stated = {role for group in design.groups.values() for role in group.modifiers}
    modifiers = [role for role in language.world.file.roles if role in stated]
    core = [role for role in language.world.file.roles if role not in stated]
    sorts = {
        name: " or ".join(dict.fromkeys(signature.sort_of[entity] for entity in entities))
        for name, entities in signature.denotations.items()
    }
    fillers = {role: corpus[f"role_{role}"].map(sorts).fillna("") for role in core + modifiers}
    frame = pd.DataFrame(fillers).assign(**{"": corpus["event"].fillna("any").astype(str)})
    rows = []
    for (event, *filled), own in frame.groupby(["", *core]):
        roles = ", ".join(
            f"{role}: {sort}" for role, sort in zip(core, filled, strict=True) if sort
        )
        allowed = {m.title(): ", ".join(sorted(set(own[m]) - {""})) or None for m in modifiers}
        rows.append({"Event": event, "Roles": roles, **allowed, "Sentences": len(own)})
    return Table(rows, keys=2)


def general_words(results: Results) -> Table:
    denotations, corpus = results.language[0].world.signature.denotations, results.table("corpus")
    roles = corpus.filter(like="role_")
    rows = []
    for word, category in _lexicon(results).items():
        for _, value in category.features if category else ():
            if isinstance(value, str) and denotations.get(value, ())[1:]:
                # A feature is the word's meaning only if it reaches a role; it might be agreement.
                using = [word in sentence.split() for sentence in corpus["sentence"]]
                if (roles[using] == value).any(axis=None):
                    rows.append({"Word": word, "Meaning": " ∨ ".join(denotations[value])})
    return Table(rows, keys=1)


def test_sentences(results: Results) -> Table:
    sentences, rows = results.table("sentences"), []
    parts = {label: [group] for group, label in results.groups.items()}
    for label, groups in [*parts.items(), ("Total", list(results.groups))]:
        own = select(sentences, pattern=groups)
        held_out = [own.dropna(subset=f"held_out_{split}") for split in results.settings.splits]
        canonical = len(select(held_out[0], modifiers="canonical"))
        evaluated = [int(part["group"].count()) for part in held_out]
        rows.append(
            {
                "Group": label,
                "Sentences": len(held_out[0]),
                "Canonical": canonical,
                "Modified": len(held_out[0]) - canonical,
                "Fewest evaluated": min(evaluated),
                "Most evaluated": max(evaluated),
            }
        )
    return Table(rows, keys=1)

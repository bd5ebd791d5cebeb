"""Tables 3 to 10 describe the set-up, which they read from the settings, world and grammar."""

from typing import Any

import pandas as pd

from situspace.experiment.examples import vocabulary_of
from situspace.report.report_item import Entry
from situspace.report.results import Results, select
from situspace.report.table import Table


@Entry(
    "table_networks",
    "Networks",
    "Each network's parameters are counted twice: without the outputs for entity vectors, and with "
    "them. They are not counted for a network whose size depends on its inputs, such as a reader. "
    "A pretrained network has the width and the hidden layers of its readout.",
    ["corpus", "space"],
    needs=["training"],
)
def networks(results: Results) -> Table:
    """Tabulate each network's dimensions and its number of parameters."""
    from situspace.networks.build import count_parameters, with_width  # torch is slow to import

    settings = results.settings
    words = vocabulary_of(results.table("corpus")["sentence"])
    units = len(results.table("space"))
    rows = []
    for name in settings.trained_architectures:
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
                "Width": width if network.layers else None,
                "Layers": None if network.module else network.layers,
                **(attention if network.attends else dict.fromkeys(attention)),
                **{
                    title: None
                    if network.model or network.retrieves or network.reads_situations
                    else count_parameters(network, words, outputs)
                    for title, outputs in (
                        ("Parameters without", units),
                        ("Parameters with", 2 * units),
                    )
                },
            }
        )
    return Table(rows, keys=1)


@Entry(
    "table_schedules",
    "Learning rates",
    "The learning rate rises to its peak during the warm-up epochs. The patience is how many "
    "epochs the loss must stay level, without improving, before the rate is lowered.",
    needs=["training"],
)
def schedules(results: Results) -> Table:
    """Tabulate each network's learning-rate schedule."""
    settings = results.settings
    rows = [
        {
            "Architecture": settings.label(name),
            "Peak rate": " or ".join(map(str, settings.networks[name].peak_rate)),
            "Warm-up epochs": settings.networks[name].warmup_epochs,
            "Patience": settings.networks[name].patience,
        }
        for name in settings.trained_architectures
    ]
    lowest = min(
        settings.training_config(name).minimum_rate for name in settings.trained_architectures
    )
    return Table(rows, keys=1, notes=[f"The rate never falls below {lowest}."])


@Entry(
    "table_training_settings",
    "Training",
    "These settings apply to all the networks. Where networks differ, every value is listed.",
    needs=["training"],
)
def training(results: Results) -> Table:
    """Tabulate the training settings, and the numbers of seeds, splits and models."""
    settings = results.settings
    configs = [settings.training_config(name) for name in settings.trained_architectures]

    def shared(key: str) -> object:
        values = list(dict.fromkeys(getattr(config, key) for config in configs))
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


@Entry(
    "table_splits",
    "Sentences in each split",
    "Only consistent sentences, which can be true, are used. A network that has the setting "
    "“fraction” is trained on only that share of the training sentences.",
    ["corpus"],
    needs=["held out"],
)
def datasets(results: Results) -> Table:
    """Tabulate how many training and held-out sentences each split has."""
    corpus = results.table("corpus")
    rows = []
    for phase in ("Train", "Test"):
        for split in results.settings.splits:
            sentences = corpus[corpus[f"held_out_{split}"].notna() == (phase == "Test")]
            repeats = sentences["repeats"][sentences["consistent"]]
            rows.append(
                {
                    "Phase": phase,
                    "Split": split,
                    "Sentences": len(sentences),
                    "Consistent": len(repeats),
                    "Repeated": int((repeats > 1).sum()),
                    "Others": int((repeats == 1).sum()),
                    "In an epoch": int(repeats.sum()) if phase == "Train" else None,
                }
            )
    return Table(rows, keys=2)


def _lexicon(results: Results) -> dict[str, Any]:
    """Return each word's category, or None for a word that occurs only in longer rules."""
    grammar = results.language[0].grammar
    single = [rule for rule in grammar.rules if len(rule.right) == 1]
    categories = {rule.right[0]: rule.left for rule in reversed(single)}
    return {word: categories.get(word) for word in grammar.words}


@Entry(
    "table_vocabulary",
    "Vocabulary",
    "The words are listed by their category in the grammar. Synonyms are joined by =.",
)
def vocabulary(results: Results) -> Table:
    """Tabulate the words by category, with synonyms joined by "="."""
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


@Entry(
    "table_constructions",
    "Modifiers by construction",
    "Each row is one construction, with the sorts of entity that may fill each of its modifiers.",
    ["corpus"],
)
def constructions(results: Results) -> Table:
    """Tabulate the sorts of entity that fill the roles and modifiers of each type of event."""
    language, design = results.language
    signature = language.world.signature
    corpus = results.table("corpus")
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
    for (event, *filled), sentences in frame.groupby(["", *core]):
        roles = ", ".join(
            f"{role}: {sort}" for role, sort in zip(core, filled, strict=True) if sort
        )
        allowed = {
            m.title(): ", ".join(sorted(set(sentences[m]) - {""})) or None for m in modifiers
        }
        rows.append({"Event": event, "Roles": roles, **allowed, "Sentences": len(sentences)})
    return Table(rows, keys=2)


@Entry(
    "table_general_words",
    "General words",
    "A general word stands for any one of the entities that are listed beside it.",
    ["corpus"],
)
def general_words(results: Results) -> Table:
    """Tabulate the words that denote several entities, with those entities."""
    denotations = results.language[0].world.signature.denotations
    corpus = results.table("corpus")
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


@Entry(
    "table_test_sentences",
    "Held-out test sentences",
    "The first three counts are of the sentences that the first split holds out, including those "
    "that can never be true. The last two are the fewest and the most held-out sentences that any "
    "split evaluates.",
    ["sentences"],
    needs=["fixed groups"],
)
def test_sentences(results: Results) -> Table:
    """Tabulate how many sentences each test group holds out, and how many are evaluated."""
    sentences = results.table("sentences")
    rows = []
    for label, groups in results.groups_and("Total"):
        matching = select(sentences, pattern=groups)
        held_out = [
            matching.dropna(subset=f"held_out_{split}") for split in results.settings.splits
        ]
        canonical = len(select(held_out[0], modifiers="canonical"))
        known = set(groups) <= set(results.modified_groups)
        evaluated = [int(part["group"].count()) for part in held_out]
        rows.append(
            {
                "Group": label,
                "Sentences": len(held_out[0]),
                "Canonical": canonical if known else None,
                "Modified": len(held_out[0]) - canonical if known else None,
                "Fewest evaluated": min(evaluated),
                "Most evaluated": max(evaluated),
            }
        )
    return Table(rows, keys=1)

"""This module writes what a study asked, what it found, and how far to trust it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from situspace.analysis.claims import FAILS, HOLDS, NO_VERDICT, UNDECIDED
from situspace.report.scores import IN_PLACE_OF_MCC, SHOWN
from situspace.report.wording import NO_VERDICT_NOTE, counted, listed, size_of
from situspace.study.claims import has_fuzzy_space
from situspace.study.definition import StudyDefinition
from situspace.study.paper_method import PaperMethod

Tables = Mapping[str, dict[str, Any]]
_HEADLINES = ("table_summary", "table_learning", "table_tests")
_CLAIMS = ("table_findings", "table_effects")
_MOST_NAMED = 5  # of the claims that do not hold
_VERDICT_PHRASES = {
    HOLDS: ("holds", "hold"),
    FAILS: ("does not", "do not"),
    UNDECIDED: ("is undecided", "are undecided"),
}


def asked(study: StudyDefinition) -> list[str]:
    """Say what the networks were taught and how they were tested."""
    settings = study.settings
    networks = listed(map(settings.label, settings.architectures))
    lines = [settings.question] if settings.question else []
    lines.append(
        f"Neural networks ({networks}) were taught to map sentences about the world "
        f"“{settings.world}” to their truth conditions: the situations in which each sentence is "
        "true. Each meaning is represented as a vector in a space that stands for the world."
    )
    if pretrained := [name for name in settings.architectures if settings.networks[name].model]:
        lines.append(
            f"In {listed(map(settings.label, pretrained))}, a language model is frozen, and only a "
            "small network that reads its embedding of each sentence is trained."
        )
    if "entities" in settings.conditions:
        lines.append(
            "Networks “with entities” were also taught a second vector, which represents the "
            "entities that each sentence is about."
        )
    if settings.tested_splits:
        lines.append("The networks were then tested on sentences that were held out of training.")
        lines += [score.meaning for score in SHOWN[study.headline]]
        lines.append(
            "For comparison, a “perfect interpreter” outputs the correct vector for every sentence."
        )
        descriptions = [
            f"The {group.get('label') or name} test is about {group['description'].rstrip('.')}."
            for name, group in study.groups.items()
            if group.get("description")
        ]
        if descriptions:
            lines += ["Each named group of held-out sentences is one test.", *descriptions]
    if study.items:
        lines.append(
            f"The networks read {counted(len(study.items), 'experimental sentence')} word by word. "
            "Online surprisal measures how unexpected a network's interpretation after a word is, "
            "given its interpretation before that word."
        )
    return lines


def _rows(table: dict[str, Any]) -> list[dict[str, str]]:
    return [dict(zip(table["columns"], cells, strict=True)) for cells in table["cells"]]


def _verdicts(table: dict[str, Any]) -> Counter[str]:
    """Count the values in a table's column "Verdict". A table without claims has none."""
    return Counter(row["Verdict"] for row in _rows(table) if "Verdict" in row)


def _failed(table: dict[str, Any]) -> list[str]:
    """Return the claims that do not hold, each with its networks if the table has several."""
    networks: dict[str, list[str]] = {}
    for row in _rows(table):
        if row.get("Verdict") == FAILS:
            claim = f"“{row['Claim']}”" + (f", by {row['Response']}" if "Response" in row else "")
            networks.setdefault(claim, []).extend(filter(None, [row.get("Network")]))
    return [
        claim + (f", for {listed(names)}" if names else "") for claim, names in networks.items()
    ]


def _judged_responses(tables: Tables) -> list[str]:
    rows = _rows(tables["table_findings"]) if "table_findings" in tables else []
    judged = (row for row in rows if "Response" in row and row["Verdict"] in _VERDICT_PHRASES)
    return list(dict.fromkeys(row["Response"] for row in judged))


def _no_verdict_notes(table: dict[str, Any]) -> list[str]:
    return [note for note in table["notes"] if note.startswith(NO_VERDICT_NOTE)]


def unjudged(tables: Tables) -> dict[str, str]:
    """Return, by name, a sentence to replace each table of claims in which no row has a verdict."""
    sentences = {}
    for name in _CLAIMS:
        verdicts = _verdicts(tables[name]) if name in tables else Counter()
        if not verdicts or verdicts.keys() & _VERDICT_PHRASES.keys():
            continue
        reasons = []
        if verdicts[NO_VERDICT]:
            reason = "this study cannot judge them"
            for note in _no_verdict_notes(tables[name]):
                reason += f" (it would need {note.removeprefix(NO_VERDICT_NOTE).removesuffix('.')})"
            reasons.append(reason)
        reasons += [f"their effects are {text}" for text in verdicts if text != NO_VERDICT]
        sentences[name] = (
            f"The claims get no verdict, because {' or '.join(reasons)}; they are listed with "
            f"their estimates in `tables/{name}.csv`."
        )
    return sentences


def found(tables: Tables) -> list[str]:
    """Return the notes of the headline tables, and then say how many claims hold."""
    lines = [note for name in _HEADLINES if name in tables for note in tables[name]["notes"]]
    verdicts = sum((_verdicts(tables[name]) for name in _CLAIMS if name in tables), Counter[str]())
    if judged := sum(verdicts[verdict] for verdict in _VERDICT_PHRASES):
        parts = [
            f"{verdicts[verdict]} {singular if verdicts[verdict] == 1 else plural}"
            for verdict, (singular, plural) in _VERDICT_PHRASES.items()
            if verdicts[verdict] or verdict == HOLDS
        ]
        lines.append(f"Of {counted(judged, 'claim')} that this study can judge, {listed(parts)}.")
        if responses := _judged_responses(tables):
            lines[-1] += f" The claims on held-out scores are judged by {listed(responses)}."
        failed = [claim for name in _CLAIMS if name in tables for claim in _failed(tables[name])]
        lines += [f"This does not hold: {claim}." for claim in failed[:_MOST_NAMED]]
        if verdicts[UNDECIDED]:
            lines.append("An undecided claim may be true or false: the study is too small to say.")
    return lines


def trust(study: StudyDefinition, tables: Tables) -> list[str]:
    """Say how large the study is, and what limits the conclusions that can be drawn from it."""
    settings = study.settings
    spaces = len(settings.used_spaces)
    training = [settings.training_config(name) for name in settings.trained_architectures]
    lines = [
        f"The study has {counted(len(settings.models), 'model')}. {size_of(settings)}",
        "A model is one trained network, and its objective is what it was taught. A seed is one "
        "random start of training, a split is one choice of sentences to hold out, and an epoch is "
        "one pass through the training sentences.",
    ]
    if settings.uses_released_models:
        lines.append(
            "The vectors, the trained networks and the training logs are those that the paper's "
            "authors released. Everything else is computed here."
        )
    if settings.seeds == 1:
        lines.append("With only one seed, nothing shows how much of a difference is due to chance.")
    elif spaces > 1:
        lines.append(
            f"The seeds use {spaces} different vector spaces, so the intervals also cover the "
            "variation between spaces."
        )
    if settings.draws and settings.seeds > 1:
        lines.append(
            "Each seed holds out other sentences, so the intervals also cover the choice of "
            "test items."
        )
    if study.headline == "all_right" and settings.tested_splits:
        lines.append(IN_PLACE_OF_MCC)
    lines += tables["table_left_out"]["notes"] if "table_left_out" in tables else []
    lines += _costs(study)
    lines += _departures(study)
    chosen = [settings.networks[name] for name in settings.architectures]
    if any(network.random_weights and network.weights_seed != "each" for network in chosen):
        lines.append(
            "All seeds of a control with random weights share those weights, so its interval does "
            "not cover their choice."
        )
    networks = {name: settings.networks[name] for name in settings.architectures}
    unknown = [
        n for n, it in networks.items() if (it.outputs or it.module) and it.recurrent is None
    ]
    # Only the paper's selection tries a random effect of recurrence.
    selects = settings.tested_splits and settings.statistics.selection
    if unknown and selects and any(it.is_recurrent for it in networks.values()):
        lines.append(
            f"The statistics count {listed(map(settings.label, unknown))} as not recurrent. If "
            "that is wrong, give the network the key `recurrent: true`."
        )
    if "table_conditions" in tables and any(c.targets_at == "last_word" for c in training):
        lines.append(
            "The networks were taught only at the last word of each sentence, so the measures at "
            "other words do not show learnt expectations. To teach every word, set "
            "`training: {targets_at: every_word}`."
        )
    # The sentence that replaces a table already says why its claims get no verdict.
    replaced = unjudged(tables)
    shown = [tables[name] for name in _CLAIMS if name in tables and name not in replaced]
    lines += dict.fromkeys(note for table in shown for note in _no_verdict_notes(table))
    return lines


def _costs(study: StudyDefinition) -> Iterator[str]:
    """Say what each of the 2026 paper's choices costs, if the study has made it."""
    settings, statistics = study.settings, study.settings.statistics
    regimes = {name: settings.training_config(name) for name in settings.trained_architectures}
    if chosen := [name for name, regime in regimes.items() if regime.validation == "held_out"]:
        whose = "" if len(chosen) == len(regimes) else f" of {listed(map(settings.label, chosen))}"
        yield (
            f"The best epoch{whose} is chosen on the same held-out sentences that are used for "
            "testing, which flatters the scores, and some networks' more than others'. In the "
            "2026 paper's world, it adds about 0.02 at most to a sentence's score. In a small "
            "world, it added 0.11 for RoPE and 0.01 for the GRU."
        )
    if has_fuzzy_space(study):
        yield (
            "The space is fuzzy, so a sentence's vector only approximates its truth conditions. It "
            "can lose a rare fact, and leave a negated one possible. In the 2026 paper's world, "
            "951 of 2,336 conjunctive sentences state a fact to which their vector gives a "
            "probability below 0.5."
        )
    if settings.seeds > 1 and len(settings.used_spaces) == 1:
        yield (
            "All seeds share one vector space, so the intervals do not show how much the results "
            "would change in another. On the 2026 paper's Word test, the GRU's advantage has an "
            "interval of ±0.032 in one space, but a standard deviation of 0.075 between spaces."
        )
    if not settings.tested_splits:
        return
    if study.headline == "advantage":
        yield (
            "The advantage asks whether an output lies among the situations in which a sentence is "
            "true, and never whether it covers them, so a wrong meaning can get a perfect score. "
            "It also leaves out every sentence that has no competitor."
        )
    papers_tests = settings.seeds > 1 and statistics.method == "paper"
    if papers_tests and settings.architectures[1:]:
        yield (
            "The contrasts between networks in the mixed models use Tukey's test, which assumes "
            "that all networks vary alike between seeds. At the variances of the 2026 paper's "
            "networks, it finds a difference that is not there 10% of the time, instead of 5%. The "
            "claims do not use it."
        )
    if papers_tests and statistics.selection:
        yield (
            "The effects of the mixed models are selected as in the 2026 paper, which can drop the "
            "term for how models differ in their generalisation gap. The gap model then found a "
            "difference between two identical networks in 5 of 12 trials."
        )


def _departures(study: StudyDefinition) -> Iterator[str]:
    """Say why the values of the world's paper are missing, for each reason once."""
    paper = PaperMethod(study)
    reasons: dict[str, list[str]] = {}
    for name, keys in paper.keys.items():
        if differing := [*paper.settings, *keys]:
            reason = listed(f"`{key}`" for key in differing)
            reasons.setdefault(reason, []).append(study.settings.label(name))
    for reason, labels in reasons.items():
        yield (
            f"The values of this world's paper are not shown beside {listed(labels)}, because this "
            f"study differs from it in {reason}."
        )

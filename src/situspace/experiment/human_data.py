"""This module reads people's responses, and matches each row to the items that it is about."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import pandas as pd

from situspace.errors import SituspaceError, suggestion
from situspace.experiment.human_files import read_cells
from situspace.experiment.human_rows import Rows
from situspace.experiment.human_settings import KEYS, HumanSettings
from situspace.experiment.items import Item, plain
from situspace.language.spelling import folded

MAX_PARTS = 2000
_SENTENCE = ["experiment", "item", "condition"]


@dataclass(frozen=True)
class HumanData:
    """These tables have the rows that match an item, indexed by their file and number.

    `keys` join a row to the measures. They are the items' `experiment` and `condition`, perhaps
    their `item`, and perhaps a word's `position` or its `offset` from the critical word.
    """

    keys: pd.DataFrame
    critical: pd.Series  # whether a row is about a critical word
    responses: pd.DataFrame  # a missing value is NaN, as it is in the covariates
    covariates: pd.DataFrame
    groups: pd.DataFrame  # the `subject`, the `stimulus`, and perhaps the `item` that was read
    parts: pd.DataFrame  # the columns of `by` and then the region, as ordered categories
    counts: pd.DataFrame  # how many rows each rule removed, and how many it left


def read_human_data(settings: HumanSettings, items: Sequence[Item], notes: list[str]) -> HumanData:
    columns = {key: (getattr(settings, key) or key).lower() for key in KEYS}
    columns |= {"word": settings.word.lower()} if settings.word else {}
    named = [*settings.response_columns.values(), *settings.covariates, *settings.by]
    named += [*settings.where, settings.subject or "", settings.repetition or ""]
    named += [name for key, name in columns.items() if getattr(settings, key) not in (None, "word")]
    required = [*dict.fromkeys(name.lower() for name in named if name)]
    rows = Rows(read_cells(settings.file, required, [*columns.values()], notes), settings)
    given = _given_keys(rows, columns, items)
    own = given.pop("item") if _has_own_items(given, items, settings) else None
    found = _matched(rows, given, items, notes)
    keys = found.drop(columns=["critical", "stimulus"])
    groups = found[["stimulus"]]
    if own is not None or "item" in keys:
        labels = keys["item"] if own is None else rows.labels(columns["item"])
        groups = groups.assign(item=(keys["experiment"] + ": ").replace(": ", "") + labels)
    if own is not None:
        groups["stimulus"] = groups.groupby(["item", keys["condition"], "stimulus"]).ngroup()
    if settings.subject:
        groups = groups.assign(subject=rows.labels(settings.subject))
    parts = pd.DataFrame({name: _ordered(rows.labels(name)) for name in settings.by}, keys.index)
    if settings.regions:
        names = {offset: name for name, offset in settings.regions.items()}
        ordered = pd.CategoricalDtype([names[offset] for offset in sorted(names)], ordered=True)
        parts.insert(len(settings.by), "region", keys["offset"].map(names).astype(ordered), True)
    if len(parts.drop_duplicates()) > MAX_PARTS and settings.by:
        raise SituspaceError(f"{settings.file}: `by` makes more than {MAX_PARTS:,} parts")
    apart = [rows.cells[settings.repetition.lower()]] if settings.repetition else []
    apart += [given["position"][keys.index]] if "position" in given else []
    _refuse_repeats(pd.concat([keys, groups, parts, *apart], axis=1), settings)
    responses = pd.DataFrame({name: rows.response(name) for name in settings.responses})
    covariates = pd.DataFrame({n: rows.covariate(n) for n in settings.covariates}, keys.index)
    for name, values in (*responses.items(), *covariates.items()):
        if not (left := int(values.count())):
            raise SituspaceError(f"{settings.file}: `{name}` has no value in the matching rows")
        if left < len(values):
            rows.counts.append((f"Has {name}, where that is needed", len(values) - left, left))
    counts = pd.DataFrame(rows.counts, columns=["rule", "removed", "left"])
    return HumanData(keys, found["critical"], responses, covariates, groups, parts, counts)


def _given_keys(rows: Rows, columns: dict[str, str], items: Sequence[Item]) -> pd.DataFrame:
    """Return the file's keys, spelt as the items and the study spell them."""
    settings = rows.settings
    given = pd.DataFrame({key: rows.cells[n] for key, n in columns.items() if n in rows.cells})
    known = {key: [*dict.fromkeys(getattr(item, key) for item in items)] for key in _SENTENCE}
    for name in (name for name in settings.conditions.values() if name not in known["condition"]):
        hint = suggestion(name, known["condition"])
        raise SituspaceError(f"human.conditions: the items have no condition '{name}'{hint}")
    by_region = (
        settings.regions and "region" in given and (settings.region or not settings.position)
    )
    unused = ["position" if by_region else "region"]
    for key, default in (("experiment", ""), ("condition", "all")):
        unused += [key] * (known[key] == [default] and key in given and given[key].nunique() == 1)
    given = given.drop(columns=unused, errors="ignore")
    if not {"item", "condition"} & {*given}:
        raise SituspaceError(
            f"{settings.file}: needs a column `item` or `condition`; if it has another name, give "
            "that under `human`, as in `item: ItemNum`"
        )
    if settings.regions and not {"region", "position"} & {*given}:
        raise SituspaceError(f"{settings.file}: `regions` need a column `region` or `position`")
    for key, names in (known | {"region": [*settings.regions]}).items():
        spelt = {plain(name): name for name in names}
        if key == "condition":
            spelt |= {plain(old): new for old, new in settings.conditions.items()}
        if key in given:
            given[key] = given[key].map({v: spelt.get(plain(v), v) for v in given[key].unique()})
    return given


def _has_own_items(given: pd.DataFrame, items: Sequence[Item], settings: HumanSettings) -> bool:
    """Tell whether people read other items than the networks did, and refuse a doubtful case."""
    if not {"item", "condition"} <= {*given} or settings.own_items is not None:
        return bool(settings.own_items) and "item" in given
    rows = given[given["condition"].isin({item.condition for item in items})]
    unknown = rows["item"][~rows["item"].isin({item.item for item in items})]
    if rows["condition"].nunique() < 2 or unknown.empty:
        return False
    # Labels such as item3 and 3 may be one item's.
    numbers = [
        {plain(n) for n in re.findall(r"\d+", " ".join(labels))}
        for labels in ({*unknown}, {item.item for item in items})
    ]
    if len(unknown) < len(rows) or numbers[0] & numbers[1]:
        raise SituspaceError(
            f"{unknown.index[0]}: the study has no item '{unknown.iloc[0]}', but some labels are "
            "like its own. Spell them alike; or under `human`, set `own_items: true` if people "
            "read their own items, or `own_items: false` to leave such rows out"
        )
    return True


def _matched(
    rows: Rows, given: pd.DataFrame, items: Sequence[Item], notes: list[str]
) -> pd.DataFrame:
    """Leave out the rows that match no item, and return the keys and the stimulus of the others."""
    settings, names = rows.settings, [key for key in _SENTENCE if key in given]
    fitting = defaultdict(list)
    for item in items:
        fitting[tuple(getattr(item, key) for key in names)].append(item)
    kinds = given.groupby([*given], sort=False).ngroup()
    first = given[~kinds.duplicated()]
    sentences = [fitting[key] for key in first[names].itertuples(index=False, name=None)]
    known = kinds.isin([kind for kind, own in enumerate(sentences) if own])
    if not known.all():
        _account_for(given.loc[~known, names], given[known], items, notes)
    rows.keep(known, "Matches an item", False)
    located = {
        kind: _locate(str(place), row, sentences[kind], settings)
        for kind, (place, row) in enumerate(first.to_dict("index").items())
        if sentences[kind]
    }
    table = pd.DataFrame.from_dict({k: row for k, row in located.items() if row}, "index")
    rule = "Lies in one of the regions" if settings.regions else "Lies within the item's words"
    rows.keep(kinds[known].isin(table.index), rule, bool(settings.regions))
    for name in (n for n, offset in settings.regions.items() if offset not in {*table["offset"]}):
        hint = suggestion(name, given["region"].unique()) if "region" in given else ""
        raise SituspaceError(f"{settings.file}: no trial is in the region '{name}'{hint}")
    table["stimulus"] = pd.factorize(table["stimulus"])[0]
    return table.loc[kinds[rows.cells.index]].set_axis(rows.cells.index)


def _account_for(
    unmatched: pd.DataFrame, matched: pd.DataFrame, items: Sequence[Item], notes: list[str]
) -> None:
    """Note the rows that match no item, or refuse them if their condition may be misnamed."""
    place, distinct = unmatched.index[0], unmatched.drop_duplicates().head(5).to_dict("records")
    shown = "; ".join(", ".join(f"{k} '{v}'" for k, v in row.items()) for row in distinct)
    if matched.empty:
        raise SituspaceError(f"{place}: no row matches an item ({shown})")
    cause = f"{place}: {len(unmatched):,} of the rows match no item ({shown})"
    remedy = "Under `human`, rename them by `conditions`, or leave them out by `where`"
    conditions = {item.condition for item in items}
    for label in (unknown := sorted({*unmatched.get("condition", ())} - conditions)):
        for close in get_close_matches(label.lower(), conditions, 1, 0.85):
            raise SituspaceError(f"{cause}, and '{label}' may be meant as '{close}'. {remedy}")
    if unknown:
        read = {*matched["condition"]}
        experiments = {item.experiment for item in items if item.condition in read}
        for item in (i for i in items if i.experiment in experiments and i.condition not in read):
            raise SituspaceError(f"{cause}, and none has '{item.condition}'. {remedy}")
    notes.append(f"{cause}, and are left out. {remedy}.")


def _locate(
    place: str, row: dict[str, str], fitting: list[Item], settings: HumanSettings
) -> dict[str, Any]:
    """Return the keys of a row that is about these sentences, or nothing if it is left out."""
    for key in ("experiment", "condition", *(["sentence"] if "item" in row else [])):
        if len({getattr(item, key) for item in fitting}) > 1:
            lacks = (
                "each needs its own label" if key == "sentence" else f"it needs a column `{key}`"
            )
            raise SituspaceError(f"{place}: this row fits several of the items' sentences; {lacks}")
    keys = {key: getattr(fitting[0], key) for key in _SENTENCE if key != "item" or key in row}
    position = None
    if "position" in row:
        if not re.fullmatch(r"[1-9]\d{0,5}", plain(row["position"])):
            raise SituspaceError(
                f"{place}: positions count from 1, and this one is '{row['position']}'"
            )
        position = int(plain(row["position"]))
        offsets = {position - min(max(position, i.critical[0]), i.critical[-1]) for i in fitting}
    elif "region" in row and row["region"] not in settings.regions:
        return {}
    else:
        offsets = {settings.regions[row["region"]] if "region" in row else 0}
    offset = min(offsets)
    if "item" in row:
        _check_word(place, row, fitting[0], [position] if position else _at(fitting[0], offset))
    if settings.regions and len(offsets) > 1:
        raise SituspaceError(f"{place}: the critical word's position varies, so name the `item`")
    if position and not settings.regions:
        beginnings = {tuple(i.words[:position]) for i in fitting if position <= len(i.words)}
        keys |= {"position": position}
    else:
        measured = 0 if settings.spillover else offset
        beginnings = {tuple(i.words[:end]) for i in fitting for end in _at(i, measured)}
        keys |= {"offset": offset} if settings.regions else {}
    if not beginnings or (settings.regions and offset not in settings.regions.values()):
        return {}
    # A beginning that several items share is one stimulus, as it has one measure.
    return keys | {"critical": offsets == {0}, "stimulus": frozenset(beginnings)}


def _at(item: Item, offset: int) -> list[int]:
    """Return the positions of the critical words, or of the word at this distance from them."""
    return [item.critical[-1 if offset > 0 else 0] + offset] if offset else item.critical


def _check_word(place: str, row: dict[str, str], item: Item, positions: Collection[int]) -> None:
    """Refuse a `word` that is not the item's. A region may have more words, or fewer."""
    expected = " ".join(word for n, word in enumerate(item.words, 1) if n in positions)
    read, own = (
        {*re.findall(r"[^\W_]+", folded(text))} for text in (row.get("word", ""), expected)
    )
    fits = read == own if "position" in row else read <= own or own <= read
    if row.get("word") and expected and not fits:
        raise SituspaceError(
            f"{place}: has '{row['word']}' where the item has '{expected}'. A `position` must "
            "count the item's words from 1. If people read other words, set `word: null` under "
            "`human`"
        )


def _ordered(labels: pd.Series) -> pd.Series:
    """Order labels such as -100..0 and 300-500 by their first number, and others by name."""

    def start(label: str) -> tuple[float, str]:
        number = re.match(r"-?\d+(\.\d+)?", label.replace("−", "-").replace(",", "."))
        return float(number[0] if number else "inf"), label

    return labels.astype(pd.CategoricalDtype(sorted(labels.unique(), key=start), ordered=True))


def _refuse_repeats(identities: pd.DataFrame, settings: HumanSettings) -> None:
    repeated = identities.set_axis(range(identities.shape[1]), axis=1).duplicated()
    if repeated.any():
        raise SituspaceError(
            f"{repeated.idxmax()}: an earlier row is about the same word of the same sentence"
            + (
                " and person. "
                if settings.subject
                else "; if the rows are trials, name `subject`. "
            )
            + "Under `human`, keep one kind of row by `where`, or say what tells them apart: "
            "`item`, `position`, `regions`, `by`, or `repetition` if the sentence was read again"
        )
